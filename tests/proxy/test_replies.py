"""Replies that are odd or broken. The provider needs no socket here, so respx stands in for it."""

import asyncio
import json
import zlib

import httpx
import pytest
import respx
import zstandard

from maskwire.proxy.pipeline import Pipeline
from maskwire.proxy.relay import Relay
from maskwire.proxy.upstream import Upstream, Upstreams
from maskwire.settings import Settings
from maskwire.stores.store import Store
from tests.support import wire
from tests.support.invented import MAIL

BODY, EVENTS = wire.reply("chat", "hi <EMAIL_1>", size=99)
WHOLE, STREAM = json.dumps(BODY).encode(), b"".join(map(wire.frame, EVENTS))
JSON, SSE = "application/json", "text/event-stream"


async def _chunks(parts):
    for part in parts:
        if isinstance(part, Exception):
            raise part
        yield part


def relayed(kind, *parts, path="/v1/chat/completions", copies=1, headers=(), request=None, **settings):
    """What clients get when the provider answers with these chunks. An exception among them is raised."""
    router = respx.Router()
    router.post().mock(
        side_effect=lambda _: httpx.Response(
            200, headers={"content-type": kind, **dict(headers)}, content=_chunks(parts)
        )
    )
    settings = Settings(store="memory", **settings)
    upstream = Upstream("", "http://provider.invalid", httpx.MockTransport(router.async_handler))
    relay = Relay(Pipeline(settings, Store(settings)), Upstreams(settings, only=upstream))

    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(relay), base_url="http://localhost") as client:
            options = request or {"json": wire.request("chat", [MAIL])}
            return await asyncio.gather(*(client.post(path, **options) for _ in range(copies)))

    replies = asyncio.run(ask())
    return replies if copies > 1 else replies[0]


@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        (JSON, [WHOLE.replace(b"hi", b"h\xe4\xbd")]),
        (SSE, [STREAM.replace(b"hi", b"h\xe4\xbd")]),
        ("text/plain", [STREAM]),
        (JSON, [b"da", STREAM[2:]]),
        ("text/html", [WHOLE]),
        ("application/octet-stream", [b"\n", b"\n ", WHOLE]),
        ("text/plain", [b"h\xc3", b"\xa9 <EMA", b"IL_1> <"]),
        (SSE, [b'data: ["<EMAIL_1>"]\n\n', STREAM]),
    ],
)
def test_a_reply_that_is_mislabelled_or_badly_encoded_is_restored(kind, parts):
    reply = relayed(kind, *parts)
    assert reply.status_code == 200 and MAIL in reply.text and "<EMAIL_1>" not in reply.text


@pytest.mark.parametrize(
    ("kind", "parts", "headers"),
    [
        (JSON, [WHOLE[:-9]], {}),
        (JSON, [WHOLE.decode().encode("utf-16")], {}),
        (JSON, [WHOLE], {"content-encoding": "br"}),
        ("application/msgpack", [b"\x81\xa4text\xa9<EMAIL_1>"], {}),
        (SSE, [b"data: plain <EMAIL_1>\n\n"], {}),
        (SSE, [WHOLE], {}),
    ],
)
def test_a_reply_that_cannot_be_restored_becomes_an_error(kind, parts, headers):
    reply = relayed(kind, *parts, headers=headers)
    assert "maskwire:" in reply.text and "<EMAIL_1>" not in reply.text


def test_audio_passes_as_it_is():
    assert (
        relayed("audio/mpeg", b"ID3\xff<_1>" * 3, b"\0", path="/v1/audio/speech").content == b"ID3\xff<_1>" * 3 + b"\0"
    )


def test_plain_text_has_the_rights_of_an_unlisted_tool():
    assert relayed("text/plain", b"to <EMAIL_1>", restore_tools="write").text == "to <EMAIL_1>"


def test_hanging_up_is_an_error_only_before_the_end():
    assert "maskwire:" not in relayed(SSE, STREAM, httpx.ReadError("")).text
    assert "broke off" in relayed(SSE, wire.frame(EVENTS[1]), httpx.ReadError("")).text
    assert relayed(JSON, WHOLE[:20], httpx.ReadError("")).status_code == 502


def test_large_replies_wait_for_their_turn(monkeypatch):
    monkeypatch.setattr("maskwire.proxy.work.MOST_WAITING", 1)
    large = json.dumps({"text": "<EMAIL_1> " + "x" * 1_100_000}).encode()
    assert all(MAIL in reply.text for reply in relayed(JSON, large, copies=6))


@pytest.mark.parametrize("with_ids", [False, True])
def test_calls_without_an_index_keep_their_own_rights_and_tails(with_ids):
    def event(name, arguments, finish=None):
        call = {"function": {"arguments": arguments} | ({"name": name} if name else {})}
        call |= {"id": name} if name and with_ids else {}
        return wire.frame({"choices": [{"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": finish}]})

    parts = [event("write", '{"a": "<EMA'), event("", 'IL_1>"}'), event("fetch", '{"a": "<EMAIL_1>"}', "tool_calls")]
    lines = relayed(SSE, *parts, restore_tools="write").text.split("\n\n")[:3]
    calls = [json.loads(line[6:])["choices"][0]["delta"]["tool_calls"][0] for line in lines]
    assert "".join(call["function"]["arguments"] for call in calls) == f'{{"a": "{MAIL}"}}{{"a": "<EMAIL_1>"}}'


@pytest.mark.parametrize(("encoding", "compress"), [("zstd", zstandard.compress), ("deflate", zlib.compress)])
def test_a_compressed_request_that_was_cut_short_is_refused(encoding, compress):
    content = compress(json.dumps(wire.request("chat", ["pad " * 200_000])).encode())[:-3]
    reply = relayed(JSON, WHOLE, request={"content": content, "headers": {"content-encoding": encoding}})
    assert reply.status_code == 400 and f"not valid {encoding}" in reply.text
