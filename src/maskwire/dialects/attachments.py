"""Attachments: text is decoded and masked, and what cannot be read gives way to a note."""

import base64
import binascii
import re
from urllib.parse import unquote_to_bytes

from maskwire.dialects.codec import Json
from maskwire.dialects.shapes import MEDIA, RESULT, UNTYPED_PART
from maskwire.dialects.walker import Site
from maskwire.errors import RefusedError

NOTE = (
    "[An attachment was withheld by maskwire, which cannot check it for private data. MASKWIRE_ATTACHMENTS=pass "
    "sends such attachments.]"
)
DATA_URL = re.compile(r"data:(?P<type>[\w.+-]+/[\w.+-]+)?(?:;[\w.=-]+)*?(?P<base64>;base64)?,", re.IGNORECASE)
_TYPE_KEYS = ("media_type", "mimeType", "mime_type")
_TEXT_TYPE = re.compile(
    r"text/.*|.*[/+](?:json|xml)|application/(?:x-)?(?:ya?ml|toml|sql|sh|javascript|ndjson|jsonl|csv|typescript)",
    re.IGNORECASE,
)
_TEXT_FILE = re.compile(
    r".*\.(?:txt|md|csv|tsv|json|jsonl|xml|html?|ya?ml|toml|ini|env|log|sql|py|js|ts|sh)", re.IGNORECASE
)


def is_remote(site: Site) -> bool:
    return site.text[:8].lower().startswith(("http://", "https://", "gs://", "files/"))


class Attachment(Site):
    """The decoded text of an attachment."""

    head = ""

    def encode(self, text: str) -> str:
        return self.head + base64.b64encode(text.encode()).decode()


def _from_base64(payload: str) -> bytes:
    """Strictly: whatever a lenient decoder skipped would leave unread."""
    payload = "".join(payload.split()).rstrip("=")
    return base64.b64decode(
        payload + "=" * (-len(payload) % 4), b"-_" if "-" in payload or "_" in payload else None, validate=True
    )


def decode(site: Site) -> Attachment | None:
    """The text of an attachment, or None when it is not text."""
    url = DATA_URL.match(site.text)
    siblings = site.holder if isinstance(site.holder, dict) else {}
    declared = (url and (url["type"] or "text/plain")) or str(next(filter(None, map(siblings.get, _TYPE_KEYS)), ""))
    if not _TEXT_TYPE.fullmatch(declared) and not _TEXT_FILE.fullmatch(str(siblings.get("filename"))):
        return None
    payload = site.text[url.end() :] if url else site.text
    try:
        text = (unquote_to_bytes(payload) if url and not url["base64"] else _from_base64(payload)).decode()
    except (binascii.Error, ValueError):
        return None
    if "\0" in text:  # UTF-16, which no rule could read
        return None
    attachment = Attachment(site.holder, site.key, text, RESULT)
    attachment.head = (url[0] if url["base64"] else url[0][:-1] + ";base64,") if url else ""
    return attachment


def withhold(site: Site) -> None:
    if site.part:
        part, text_type = site.part
        note: Json = {"type": text_type, "text": NOTE} | {key: part[key] for key in part.keys() & {"cache_control"}}
        if text_type == UNTYPED_PART:
            note = {"text": NOTE} | {key: part[key] for key in part.keys() & {"thoughtSignature", "thought_signature"}}
        part.clear()
        part.update(note)
    elif site.role is not MEDIA:
        site.holder[site.key] = NOTE
    else:
        raise RefusedError(
            "the request holds an image that cannot be checked or left out; MASKWIRE_ATTACHMENTS=pass sends it"
        )
