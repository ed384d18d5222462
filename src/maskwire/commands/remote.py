"""Commands that call a running proxy."""

import html
import json
import sys
from argparse import ArgumentParser, Namespace
from urllib.parse import quote, urlencode

from maskwire.commands.client import Reply, add_client_options, call, open_route
from maskwire.commands.discovery import find_proxy, refuse_inside_run
from maskwire.commands.terminal import clock, harmless, spell
from maskwire.errors import MaskwireError
from maskwire.files import state_folder, write_private


def configure(parser: ArgumentParser, name: str) -> None:
    add_client_options(parser)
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
        parser.add_argument("search", nargs="*", help="words of the id, the client or the opening")
        parser.add_argument("--limit", type=int, default=100)


def status(arguments: Namespace) -> None:
    def describe(reply: Reply) -> str:
        masking = "OFF: requests are sent as they came" if not reply["enabled"] else "on"
        rows = {
            "masking": "MONITORING ONLY: requests are sent as they came" if reply["mode"] == "monitor" else masking,
            "OFF FOR": ", ".join(reply["conversations_off"]),
            "guardian": "on" if reply["guardian"] else "off",
            "restore": reply["restore"],
            "detectors": ", ".join(reply["detectors"]),
            "blocked": ", ".join(reply["blocked"]),
            "store": reply["store"] + ("" if reply["store_reachable"] else f" (UNREACHABLE: {reply['store_error']})"),
            "DAMAGED": reply["damaged"]
            and f"{', '.join(reply['damaged'])} (`maskwire forget ID` drops a conversation)",
            "NOT RELOADED": reply["reload_error"],
            "requests": f"{reply['requests']} since {clock(reply['started'])}",
            "added": f"{reply['mean_added_ms']:.1f} ms a request",
            "masked": spell(reply["masked"]),
            "UNMASKED": reply["unmasked"] and spell(reply["unmasked"]),
        }
        return "\n".join(f"{name:10} {value}" for name, value in rows.items() if value)

    call(arguments, "GET", "/mask/status", describe)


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

    return 0 if call(arguments, "POST", "/mask/verify", describe)["ok"] else 1


def _switch(arguments: Namespace, position: str) -> None:
    def describe(reply: Reply) -> str:
        return (
            f"{reply['switch']} is {'on' if reply['enabled'] else 'OFF'} for "
            f"{reply['conversation'] or 'all conversations'}"
        )

    call(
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
    call(arguments, "POST", "/mask/restore", describe, {"conversation": arguments.conversation, "text": text})


def conversations(arguments: Namespace) -> None:
    def row(entry: Reply) -> str:
        state = "locked" if entry["locked"] else "on" if entry["enabled"] else "OFF"
        state = "MONITOR" if entry["mode"] == "monitor" else state
        withheld = f"; withheld {spell(entry['withheld'])}" if entry["withheld"] else ""
        caption = "".join(f"  {text}" for text in (entry["client"], entry["opening"]) if text)
        return f"{entry['id']}  {clock(entry['last_used'])}  {state:7}  {spell(entry['counts'])}{withheld}{caption}"

    def describe(reply: Reply) -> str:
        rows = [*map(row, reply["conversations"]), *(f"{name}  DAMAGED" for name in reply.get("damaged", ()))]
        if reply["total"] > len(rows):
            print(f"{len(rows)} of {reply['total']}; --limit lists more", file=sys.stderr)
        return "\n".join(rows) or "no conversations"

    query = urlencode({"limit": arguments.limit, "search": " ".join(arguments.search)}, errors="replace")
    call(arguments, "GET", f"/mask/conversations?{query}", describe)


def forget(arguments: Namespace) -> None:
    refuse_inside_run("forget")
    path = f"/mask/conversations/{quote(arguments.conversation, safe='')}"
    call(arguments, "DELETE", path, lambda reply: f"forgot {reply['forgotten']}")


def events(arguments: Namespace) -> None:
    for line in open_route(arguments, "GET", "/mask/events"):
        if line.startswith(b"data: "):
            event = json.loads(line[6:])
            what = (
                event.get("action")
                or f"{event['endpoint']} {event['status']} {event['mode']}: {spell(event['counts'])} {event['error']}"
            )
            print(
                json.dumps(event)
                if arguments.json
                else f"{clock(event['time'])}  {event['conversation'] or '-':24}  {harmless(what)}",
                flush=True,
            )


def metrics(arguments: Namespace) -> None:
    page = open_route(arguments, "GET", "/metrics").read().decode()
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
    open_route(arguments, "GET", "/mask/status")
    url, found, *_ = find_proxy(arguments.url)
    link = f"{url}/mask/#token={quote(found, safe='')}"
    if arguments.json:
        print(json.dumps({"url": link}))
        return
    # Through a private file, since other users can read a browser's command line.
    page = state_folder() / "open-dashboard.html"
    write_private(page, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
    print(f"{'If no page opened, go to' if webbrowser.open(page.as_uri()) else 'Open'} {link}")
