"""`maskwire allow`, `hide` and `lists`: changing what is masked while the proxy runs."""

import re
import sys
from argparse import ArgumentParser, Namespace
from urllib.parse import quote

from maskwire.commands.client import Reply, add_client_options, call
from maskwire.commands.discovery import find_proxy, refuse_inside_run
from maskwire.commands.terminal import clock
from maskwire.encodings import decoded
from maskwire.masking.notation import PLAIN

_PLACEHOLDER = re.compile(rf"(?i:{PLAIN})|[A-Z][A-Z_]*_\d+")
_FROM_INPUT = "Quote it if it has spaces. - reads one from each line of standard input"


def configure(parser: ArgumentParser, name: str) -> None:
    add_client_options(parser)
    if name == "lists":
        parser.add_argument("--undo", metavar="ID", help="remove this entry")
    elif name == "hide":
        parser.add_argument("text", help=f"a word or a phrase. {_FROM_INPUT}")
    else:
        parser.add_argument("text", help=f"a value, '*@example.com' or '<EMAIL_1>'. {_FROM_INPUT}")
        parser.add_argument("-c", "--conversation", metavar="ID", help="the conversation of the placeholder")


def _texts(arguments: Namespace) -> list[str]:
    if arguments.text != "-":
        return [arguments.text.strip()]
    lines = decoded(sys.stdin.buffer.read(), "standard input").text.splitlines()
    return [line.strip() for line in lines if line.strip()] or [""]


def _how_to_undo(reply: Reply) -> str:
    return f"from the next message on. To undo it: maskwire lists --undo {reply['id']}"


def allow(arguments: Namespace) -> None:
    def describe(reply: Reply) -> str:
        what = f"The value of {reply['placeholder']} in {reply['conversation']}" if "placeholder" in reply else "It"
        return f"{what} is sent unmasked {_how_to_undo(reply)}"

    refuse_inside_run("allow")
    arguments.url = find_proxy(arguments.url, must_be_sure=True).url
    for text in _texts(arguments):
        is_placeholder = arguments.conversation or _PLACEHOLDER.fullmatch(text)
        body = {"placeholder": text, "conversation": arguments.conversation} if is_placeholder else {"text": text}
        call(arguments, "POST", "/mask/allow", describe, body)


def hide(arguments: Namespace) -> None:
    def describe(reply: Reply) -> str:
        return f"{reply.get('note', '')} It is masked {_how_to_undo(reply)}".strip()

    for text in _texts(arguments):
        call(arguments, "POST", "/mask/hide", describe, {"text": text})


def lists(arguments: Namespace) -> None:
    def describe(reply: Reply) -> str:
        rows = (
            f"{entry['id']}  {clock(entry['time'])}  {entry['kind']:7}  {entry['type']}" for entry in reply["entries"]
        )
        return "\n".join(rows) or "nothing has been allowed or hidden"

    if not arguments.undo:
        call(arguments, "GET", "/mask/lists", describe)
        return
    refuse_inside_run("lists --undo")
    path = f"/mask/lists/{quote(arguments.undo, safe='', errors='replace')}"
    call(arguments, "DELETE", path, lambda reply: f"undid {reply['undone']}")
