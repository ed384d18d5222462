"""A fast provider and a lean client for the timed runs. Everything stays on loopback."""

import asyncio
import json
import multiprocessing
import re
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
import uvloop

from tests.support import scripted, wire

DOMAIN = "@heronworks.com"
# The provider says what stands between these marks, as many times as asked, as text or in a tool call.
ORDER = re.compile(rb"\[\[(text|call|paced|endless|silence) (\d+) (.*?) \]\]")


def order(text, kind="text", times=1):
    return f"[[{kind} {times} {text} ]]"


async def _answer(reader, writer):
    head = (await reader.readuntil(b"\r\n\r\n")).decode()
    body = await reader.readexactly(int(re.search(r"(?i)content-length: (\d+)", head)[1]))
    kind, times, said = ORDER.search(body, body.rfind(b"[[")).groups()
    text = json.loads(b'"%s"' % said) * int(times) + " LEAKED" * (DOMAIN.encode() in body)
    parts = {"call": ("act", json.dumps({"text": text}))} if kind == b"call" else {"text": text}
    whole, events = wire.reply(wire.dialect_of(head.split()[1]), size=4, **parts)
    if kind == b"silence":
        await reader.read()
    elif not re.search(rb'"stream": ?true', body[-200:]):
        raw = json.dumps(whole).encode()
        writer.write(
            b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (len(raw), raw)
        )
    else:
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")
        frames = list(map(wire.frame, events))
        frames = frames[1:-4] * 10**4 if kind == b"endless" else frames if kind == b"paced" else [b"".join(frames)]
        for frame in [*frames, b""]:
            writer.write(b"%x\r\n%s\r\n" % (len(frame), frame))
            await writer.drain()
            if kind == b"paced":
                await asyncio.sleep(0.01)


def _serve(port):
    async def connection(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError, RuntimeError):
            while True:
                await _answer(reader, writer)
        writer.close()

    async def main():
        await (await asyncio.start_server(connection, "127.0.0.1", port, limit=1 << 24, backlog=4096)).serve_forever()

    uvloop.run(main())


@contextmanager
def provider(port=None):
    port = port or scripted.free_port()
    process = multiprocessing.Process(target=_serve, args=[port], daemon=True)
    process.start()
    time.sleep(0.5)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()


def session(**options):
    headers = {"authorization": "Bearer sk-demo", "content-type": "application/json"}
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), headers=headers, **options)


def text_of(raw):
    """What a client would assemble from a reply in any dialect: its deltas, or else the whole body."""
    events = [json.loads(line[6:]) for line in raw.split(b"\n") if line.startswith(b"data: {")]
    pieces = []
    for delta in ((event.get("choices") or [event])[0].get("delta", "") for event in events):
        calls = (
            []
            if isinstance(delta, str)
            else [call["function"].get("arguments", "") for call in delta.get("tool_calls", ())]
        )
        pieces += (
            [delta]
            if isinstance(delta, str)
            else [*calls, *(delta.get(key) or "" for key in ("content", "text", "partial_json"))]
        )
    return "".join(pieces) or raw.decode()


def _family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(descendant for child in children for descendant in _family(child))]


def memory_mb(pid, field="VmRSS"):
    return (
        sum(int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{each}/status").read_text())[1]) for each in _family(pid))
        / 1024
    )


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))
