"""Laying out a request that was sent, for the dashboard and `maskwire last`. It is read from the very bytes."""

import base64
import re
from collections.abc import Iterator

import msgspec

from maskwire.admin.bodies import Reply
from maskwire.attachments.content import UnreadableError
from maskwire.attachments.text import text_in
from maskwire.conversation.outline import Owner, Section, Speaker
from maskwire.detect.files import type_of_file
from maskwire.dialects.attachments import Attachment
from maskwire.dialects.codec import dumps, loads
from maskwire.dialects.request import Request
from maskwire.dialects.seen_tools import Parsed
from maskwire.dialects.walker import Site, write
from maskwire.masking.digests import Digests
from maskwire.masking.notation import PLAIN
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.snapshots import Snapshot, place_of

CREDENTIAL = "[a credential, sent as it came and not shown]"
_PLACEHOLDER = re.compile(PLAIN)
_SHOWN_AS_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_NOBODY = Owner(Digests(b""), "", "")
_DEEP_ENOUGH = 1000


def view_without_body(receipt: Receipt) -> Reply:
    if not receipt.size:
        cause = "It was refused, so nothing was sent." if receipt.error else "It had no body that was read."
    elif receipt.mode != "enforce":
        cause = "It went unmasked, so it was not kept."
    else:
        cause = "It is not kept: it did not fit in `inspect_mb`, newer ones took its place, or it was forgotten."
    empty: Reply = {name: [] for name in ("parts", "findings", "restored", "withheld")}
    return msgspec.structs.asdict(receipt) | empty | {"sent": None, "not_kept": cause}


def view_of(snapshot: Snapshot) -> Reply:
    request = Request(Parsed(loads(snapshot.body)), snapshot.dialect, (), _NOBODY, (), False, _DEEP_ENOUGH)
    write([(site, CREDENTIAL) for site in request.credentials])
    parts = [part for section in request.sections if (part := _part(section, snapshot))["pieces"]]
    # A picture shows its placeholders only as pixels, so those that the request carried are listed too.
    written = _PLACEHOLDER.findall(snapshot.target + dumps(request.body).decode(errors="replace"))
    rules = {**snapshot.rules, **snapshot.stable_rules}
    findings = [
        {"placeholder": name, "rule": rules.get(name) or "not recorded", "is_stable": name in snapshot.stable_rules}
        for name in dict.fromkeys([*written, *sorted(snapshot.carried), *snapshot.stable_rules])
        if name in snapshot.carried or name in snapshot.stable_rules
    ]
    return msgspec.structs.asdict(snapshot.receipt) | {
        "target": snapshot.target,
        "sent": request.body,
        "parts": parts,
        "findings": findings,
        "restored": [
            {"tool": tool, "placeholder": name}
            for tool, names in list(snapshot.given_to.items())
            for name in list(names)
        ],
        "withheld": list(dict.fromkeys(snapshot.withheld)),
    }


def _part(section: Section, snapshot: Snapshot) -> Reply:
    is_new = section.speaker is not Speaker.NOBODY and place_of(section) in snapshot.new_places
    pieces = [piece for site in section.passages if isinstance(site, Site) for piece in _pieces(site)]
    return {"speaker": section.speaker.value or "other", "is_new": is_new, "pieces": pieces}


def _pieces(site: Site) -> Iterator[Reply]:
    if isinstance(site, Attachment):
        yield _file(site)
    elif not site.is_key or _PLACEHOLDER.search(site.text):
        yield {"label": " ".join(filter(None, (site.tool, site.label))), "text": site.text}


def _file(attachment: Attachment) -> Reply:
    try:
        data = attachment.load()
        if (kind := type_of_file(data)) in _SHOWN_AS_PICTURES:
            return {"label": "picture", "picture": f"data:{kind};base64,{base64.b64encode(data).decode()}"}
        return {"label": "file", "text": f"[{kind}, {len(data):,} bytes]" if kind else text_in(data)}
    except UnreadableError:
        return {"label": "file", "text": "[it cannot be shown]"}
