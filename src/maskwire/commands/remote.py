"""Commands that call a running proxy."""

import html
import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

from maskwire.commands.discovery import find_proxy, refuse_inside_run
from maskwire.errors import MaskwireError
from maskwire.files import state_folder, write_private

Reply = dict[str, Any]


def configure(parser: ArgumentParser, name: str) -> None:
    parser.add_argument("--url", help="the proxy to call (default: MASKWIRE_URL, or the one started last)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    if name in ("on", "off", "restore"):
        default = "the latest" if name == "restore" else "all"
        parser.add_argument("-c", "--conversation", metavar="ID", help=f"default: {default}")
    if name in ("on", "off"):
        parser.add_argument("--only", choices=["guardian"], help="switch the guardian alone")
    elif name == "restore":
        parser.add_argument(
            "text", nargs="?", help="text with placeholders, or - for standard input (default: the last reply)"
        )
    elif name == "forget":
        parser.add_argument("conversation", metavar="ID")
    elif name == "conversations":
        parser.add_argument("--limit", type=int, default=100)


def _open(arguments: Namespace, method: str, path: str, body: Reply | None = None) -> HTTPResponse:
    url, token, *_ = find_proxy(arguments.url)
    try:
        parts = urlsplit(url)
        connection = (HTTPSConnection if parts.scheme == "https" else HTTPConnection)(parts.netloc, timeout=60)
        connection.request(
            method, parts.path + path, json.dumps(body) if body else None, {"authorization": f"Bearer {token}"}
        )
        response = connection.getresponse()
        if response.status == 401:
            raise MaskwireError(f"the proxy at {url} has another admin token: set MASKWIRE_ADMIN_TOKEN")
        if response.status >= 300:
            raise MaskwireError(json.load(response)["error"]["message"])
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        raise MaskwireError(f"no maskwire answers at {url}: start one with `maskwire serve`, or give --url") from None
    return response


def _call(
    arguments: Namespace, method: str, path: str, describe: Callable[[Reply], str], body: Reply | None = None
) -> Reply:
    response = _open(arguments, method, path, body)
    try:
        reply: Reply = json.load(response)
        description = describe(reply)
    except (ValueError, LookupError, TypeError):
        raise MaskwireError("what answers there is not maskwire: check --url") from None
    print(json.dumps(reply) if arguments.json else description)
    return reply


def spell(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in sorted(counts.items())) or "nothing"


def _clock(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def status(arguments: Namespace) -> None:
    def describe(reply: Reply) -> str:
        masking = "OFF: requests are sent as they came" if not reply["enabled"] else "on"
        rows = {
            "masking": "MONITORING ONLY: requests are sent as they came" if reply["mode"] == "monitor" else masking,
            "OFF FOR": ", ".join(reply["conversations_off"]),
            "guardian": "on" if reply["guardian"] else "off",
            "restore": reply["restore"],
            "detectors": ", ".join(reply["detectors"]),
            "store": reply["store"] + ("" if reply["store_reachable"] else " (UNREACHABLE)"),
            "requests": f"{reply['requests']} since {_clock(reply['started'])}",
            "added": f"{reply['mean_added_ms']:.1f} ms a request",
            "masked": spell(reply["masked"]),
            "UNMASKED": reply["unmasked"] and spell(reply["unmasked"]),
        }
        return "\n".join(f"{name:10} {value}" for name, value in rows.items() if value)

    _call(arguments, "GET", "/mask/status", describe)


def verify(arguments: Namespace) -> int:
    def describe(reply: Reply) -> str:
        lines = [
            f"sent          {reply['before']}",
            f"provider saw  {reply['provider_saw']}",
            f"came back     {reply['checks'][0]['after']}",
            "",
        ]
        for check in reply["checks"]:
            lines.append(
                f"{check['name']:20}{'hidden' if check['hidden'] else 'NOT HIDDEN'}, "
                f"{'came back as set' if check['restored'] else 'CAME BACK WRONG'}"
            )
        cause = {"off": "masking is switched off", "monitor": "the proxy is only monitoring"}.get(
            reply["mode"], "see above"
        )
        return "\n".join([*lines, "", "ok" if reply["ok"] else f"FAILED: {cause}"])

    return 0 if _call(arguments, "POST", "/mask/verify", describe)["ok"] else 1


def _switch(arguments: Namespace, position: str) -> None:
    def describe(reply: Reply) -> str:
        return (
            f"{reply['switch']} is {'on' if reply['enabled'] else 'OFF'} for "
            f"{reply['conversation'] or 'all conversations'}"
        )

    _call(
        arguments,
        "POST",
        f"/mask/{position}",
        describe,
        {"conversation": arguments.conversation, "only": arguments.only},
    )


def on(arguments: Namespace) -> None:
    _switch(arguments, "on")


def off(arguments: Namespace) -> None:
    refuse_inside_run("off")
    arguments.url = find_proxy(arguments.url, must_be_sure=True).url
    _switch(arguments, "off")


def restore(arguments: Namespace) -> None:
    def describe(reply: Reply) -> str:
        print(f"restored {', '.join(reply['placeholders']) or 'no placeholder'}", file=sys.stderr)
        return str(reply["file"])

    refuse_inside_run("restore")
    try:
        text = sys.stdin.buffer.read().decode() if arguments.text == "-" else arguments.text
    except UnicodeDecodeError:
        raise MaskwireError("standard input is not UTF-8") from None
    _call(arguments, "POST", "/mask/restore", describe, {"conversation": arguments.conversation, "text": text})


def conversations(arguments: Namespace) -> None:
    def row(entry: Reply) -> str:
        state = "locked" if entry["locked"] else "on" if entry["enabled"] else "OFF"
        withheld = f"; withheld {spell(entry['withheld'])}" if entry["withheld"] else ""
        return f"{entry['id']}  {_clock(entry['last_used'])}  {state:6}  {spell(entry['counts'])}{withheld}"

    path = f"/mask/conversations?limit={arguments.limit}"
    _call(arguments, "GET", path, lambda reply: "\n".join(map(row, reply["conversations"])) or "no conversations")


def forget(arguments: Namespace) -> None:
    refuse_inside_run("forget")
    path = f"/mask/conversations/{quote(arguments.conversation, safe='')}"
    _call(arguments, "DELETE", path, lambda reply: f"forgot {reply['forgotten']}")


def events(arguments: Namespace) -> None:
    for line in _open(arguments, "GET", "/mask/events"):
        if line.startswith(b"data: "):
            event = json.loads(line[6:])
            what = (
                event.get("action")
                or f"{event['endpoint']} {event['status']} {event['mode']}: {spell(event['counts'])} {event['error']}"
            )
            print(
                json.dumps(event)
                if arguments.json
                else f"{_clock(event['time'])}  {event['conversation'] or '-':24}  {what}",
                flush=True,
            )


def metrics(arguments: Namespace) -> None:
    page = _open(arguments, "GET", "/metrics").read().decode()
    samples = (line.rsplit(" ", 1) for line in page.splitlines() if not line.startswith("#"))
    print(json.dumps({name: float(value) for name, value in samples}) if arguments.json else page.rstrip())


def token(arguments: Namespace) -> None:
    refuse_inside_run("token")
    found = find_proxy(arguments.url).token
    if not found:
        raise MaskwireError("there is no admin token yet: `maskwire serve` makes one")
    print(json.dumps({"token": found}) if arguments.json else found)


def dashboard(arguments: Namespace) -> None:
    import webbrowser

    refuse_inside_run("dashboard")
    _open(arguments, "GET", "/mask/status")
    url, found, *_ = find_proxy(arguments.url)
    link = f"{url}/mask/#token={quote(found, safe='')}"
    if arguments.json:
        print(json.dumps({"url": link}))
        return
    # Through a private file, since other users can read a browser's command line.
    page = state_folder() / "open-dashboard.html"
    write_private(page, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
    print(f"{'If no page opened, go to' if webbrowser.open(page.as_uri()) else 'Open'} {link}")
