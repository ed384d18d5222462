"""`maskwire last`: a request as the provider got it."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from maskwire.commands.client import Reply, add_client_options, fetch
from maskwire.commands.terminal import clock, harmless, spell
from maskwire.errors import MaskwireError
from maskwire.masking import notation

MOST_LISTED = 12
_TITLES = {"tools": "tool definitions", "tool": "tool result", "other": "other fields"}
_MARKED = re.compile(rf"{notation.PLAIN}|\[WITHHELD:\w+\]")
_BOLD, _REVERSED, _PLAIN = "\x1b[1m", "\x1b[7m", "\x1b[0m"


def configure(parser: ArgumentParser, _: str) -> None:
    add_client_options(parser)
    parser.add_argument("request", nargs="?", metavar="ID", help="an X-Mask-Request-Id (default: the latest request)")
    parser.add_argument("-c", "--conversation", metavar="ID", help="the latest request of this conversation")
    parser.add_argument("--raw", action="store_true", help="print only the body, as JSON")


def last(arguments: Namespace) -> None:
    request = arguments.request or _latest(arguments)
    view = fetch(arguments, "GET", f"/mask/requests/{quote(request, safe='', errors='replace')}")
    if arguments.raw and view["sent"] is None:
        raise MaskwireError(view["not_kept"])
    if arguments.json or arguments.raw:
        print(json.dumps(view["sent"], indent=2) if arguments.raw else json.dumps(view))
        return
    # A terminal shows the end of what was printed, and a pager or `head` the start.
    is_terminal = sys.stdout.isatty()
    has_colour = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    fields = [part for part in view["parts"] if part["speaker"] == "other"]
    parts = [*fields, *(part for part in view["parts"] if part["speaker"] != "other")]
    blocks = [_block(part, number, len(parts), has_colour) for number, part in enumerate(parts, 1)]
    summary = harmless("\n".join(_summary(view)))
    print("\n\n".join([*blocks, summary] if is_terminal else [summary, *reversed(blocks)]))


def _latest(arguments: Namespace) -> str:
    """Agents also list models and the like, which shows nothing."""
    for receipt in fetch(arguments, "GET", "/mask/requests?limit=500")["requests"]:
        if (receipt["size"] or receipt["error"]) and arguments.conversation in (None, receipt["conversation"]):
            return str(receipt["id"])
    raise MaskwireError(f"this proxy has no recent request{' of that conversation' * bool(arguments.conversation)}")


def _block(part: Reply, number: int, count: int, has_colour: bool) -> str:
    title = f"── {number}/{count} {_TITLES.get(part['speaker'], part['speaker'])}{' (new)' * part['is_new']}"
    text = harmless("\n".join(map(_line, part["pieces"])))
    if not has_colour:
        return f"{title}\n{text}"
    return f"{_BOLD}{title}{_PLAIN}\n" + _MARKED.sub(lambda marked: _REVERSED + marked[0] + _PLAIN, text)


def _line(piece: Reply) -> str:
    text = piece.get("text", "[`maskwire dashboard` shows it]")
    return f"{piece['label']}: {text}" if piece["label"] else text


def _some(names: list[str]) -> str:
    return " ".join(names[:MOST_LISTED]) + f" and {len(names) - MOST_LISTED} more" * (len(names) > MOST_LISTED)


def _grouped(entries: list[Reply], key: str) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry[key]].append(entry["placeholder"])
    return groups


def _summary(view: Reply) -> Iterator[str]:
    status = f"status {view['status']}" if view["status"] else "no answer yet"
    yield f"request {view['id']}  {clock(view['time'])}  {view.get('target', view['endpoint'])}  {status}"
    if view["conversation"]:
        did = "masked" if view["mode"] == "enforce" else "SENT UNMASKED:"
        yield f"conversation {view['conversation']}" + f"  {did} {spell(view['counts'])}" * bool(view["size"])
    for rule, placeholders in _grouped(view["findings"], "rule").items():
        yield f"  {_some(placeholders)}  found by {rule}"
    for tool, placeholders in _grouped(view["restored"], "tool").items():
        yield f"tool {tool} got {_some(placeholders)}"
    yield from view["withheld"]
    if view["error"]:
        yield f"STOPPED: {view['error']}"
    if view["sent"] is None:
        yield view["not_kept"]
    elif any(not finding["is_stable"] for finding in view["findings"]):
        yield f"A false alarm? maskwire allow PLACEHOLDER -c {view['conversation']}"
