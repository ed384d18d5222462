"""Delivering a provider's reply: whole, as a stream of events, or as bytes that no dialect describes."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Callable
from time import perf_counter
from typing import NamedTuple, cast

import httpx
from starlette.types import Send

from maskwire.conversation.outline import LinkKind
from maskwire.detect.files import type_of_file
from maskwire.dialects.array_stream import ArrayStream
from maskwire.dialects.codec import dumps, loads
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.shapes import SCRIPT
from maskwire.dialects.stream import Stream
from maskwire.errors import MaskwireError, ProviderError
from maskwire.masking import placeholders
from maskwire.masking.restoring import StreamRestorer
from maskwire.proxy.asgi import Headers, respond
from maskwire.proxy.envelope import HOP_BY_HOP
from maskwire.proxy.pipeline import LARGE, LARGE_REPLY, Pipeline, Turn
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.upstream import TRANSPORT_ERRORS, Upstream
from maskwire.proxy.watchdog import Watchdog

_DECODED_ENCODINGS = (b"identity", b"gzip", b"deflate", b"zstd")
_BEGINS = rb"(?:\xef\xbb\xbf)?\s*"
_LIKE_EVENTS = re.compile(_BEGINS + rb"(?:data|event|id|retry|):")
_LIKE_JSON = re.compile(_BEGINS + rb'[\[{"]')
_RESULTS_URL = re.compile(rb'("results_url": ?")https?://[^"]*?(?=/v1/messages/batches/)')
_BINARY_FRAMING = re.compile(rb"amazon\.eventstream|grpc|protobuf|\+proto")
_FILE_CONTENT = re.compile(r"/files/[^/]+/content\Z")
_ENOUGH_TO_TELL = 9
# A batch of embeddings is far larger than its request.
_REPLY_TO_REQUEST_LIMIT = 4


class Exchange(NamedTuple):
    """A request that the provider has begun to answer."""

    pipeline: Pipeline
    turn: Turn
    dialect: Dialect
    upstream: Upstream
    response: httpx.Response
    watchdog: Watchdog
    receipt: Receipt
    send: Send
    path: str
    own_base: Callable[[], bytes]

    @property
    def limit(self) -> int:
        return self.pipeline.settings.max_body_mb << 20


class Delivery(ABC):
    def __init__(self, exchange: Exchange, headers: Headers, chunks: AsyncIterable[bytes]) -> None:
        self._exchange, self._headers, self._chunks = exchange, headers, chunks
        self._reply = exchange.turn.reply
        self.has_started = self._is_writing = self._is_recorded = False

    @abstractmethod
    async def relay(self) -> None:
        """Read all of the provider's reply."""

    async def finish(self) -> None:
        await self._write(b"", more=False)

    async def record(self) -> None:
        """Store what the reply leaves behind, however far it came. Only the first call counts."""
        if not self._is_recorded:
            self._is_recorded = True
            await self._exchange.pipeline.record_reply(self._exchange.turn, self._exchange.dialect.model_speaks)
        if self._reply.restorer:
            self._exchange.receipt.unknown_placeholders = len(self._reply.restorer.unknown)

    async def break_off(self, error: MaskwireError) -> None:
        """End a reply that has started. Here it is left unfinished, and the server cuts the connection."""
        if self._is_writing:
            self._exchange.receipt.error = "the client stopped reading"

    async def _start(self) -> None:
        status = self._exchange.response.status_code
        await self._exchange.send({"type": "http.response.start", "status": status, "headers": self._headers})
        self.has_started = True

    async def _write(self, body: bytes, more: bool = True) -> None:
        if not self.has_started:
            await self._start()
        self._is_writing = True
        await self._exchange.send({"type": "http.response.body", "body": body, "more_body": more})
        self._is_writing = False


class WholeReply(Delivery):
    """One JSON document, or the provider's error, which passes as it is."""

    _body = b""

    async def relay(self) -> None:
        exchange = self._exchange
        self._body = await self._collect()
        if exchange.response.status_code < 400 and self._body:
            began = perf_counter()
            self._body = await exchange.pipeline.work.finish(len(self._body) > LARGE_REPLY, self._restored)
            await self.record()
            exchange.receipt.added_ms += (perf_counter() - began) * 1e3

    async def _collect(self) -> bytes:
        parts, size = [], 0
        async for chunk in self._chunks:
            self._exchange.watchdog.note_progress()
            parts.append(chunk)
            size += len(chunk)
            if size > _REPLY_TO_REQUEST_LIMIT * self._exchange.limit:
                raise ProviderError("the provider's reply is more than four times MASKWIRE_MAX_BODY_MB")
        return b"".join(parts)

    def _restored(self) -> bytes:
        body, dialect = self._body, self._exchange.dialect
        if not dialect.model_speaks and not placeholders.json_may_hold_placeholder(body):
            return body
        try:
            parsed = loads(body, "replace")
        except (ValueError, RecursionError):
            if self._exchange.turn.has_values:
                raise ProviderError("the provider's reply is not valid JSON, so it cannot be restored") from None
            return body
        restored = self._reply.restore(parsed, dialect.reply)
        return dumps(restored.body) if restored.is_changed else body

    async def finish(self) -> None:
        exchange = self._exchange
        body = exchange.upstream.touch_up(self._body) if exchange.upstream.touch_up else self._body
        if exchange.dialect.line_stream:  # the SDK follows this address, and would get the results unrestored
            body = _RESULTS_URL.sub(lambda url: url[1] + exchange.own_base(), body)
        await respond(exchange.send, exchange.response.status_code, self._headers, body)


class StreamedReply(Delivery):
    """Server-sent events or JSON lines."""

    def __init__(self, exchange: Exchange, headers: Headers, chunks: AsyncIterable[bytes], stream: Stream) -> None:
        super().__init__(exchange, headers, chunks)
        self._stream = stream
        self._recorded_at = -1

    async def relay(self) -> None:
        stream = self._stream
        await self._start()
        try:
            await self._relay_events()
        except TRANSPORT_ERRORS:
            if not stream.ended:  # some providers just hang up after their last event
                raise
        if rest := stream.finish():
            await self._write(rest)
        if stream.failure:
            self._exchange.receipt.error = str(stream.failure)

    async def _relay_events(self) -> None:
        stream, links, exchange = self._stream, self._reply.links, self._exchange
        note_progress, touch_up = exchange.watchdog.note_progress, exchange.upstream.touch_up
        links_seen = 0
        async for chunk in self._chunks:
            note_progress()
            restored = stream.feed(chunk)
            # The client may act on a link, or on the end of the reply, the moment it sees it.
            if stream.ended:
                await self.record()
            elif len(links) > links_seen:
                new, links_seen = links[links_seen:], len(links)
                if any(link.kind is not LinkKind.ITEM for link in new):
                    await exchange.pipeline.record_reply(exchange.turn, with_words=False)
            if restored:
                await self._write(touch_up(restored) if touch_up else restored)
            if stream.failure:
                break

    async def record(self) -> None:
        # More may come after what looked like the end: another choice, or a signature.
        progress = self._stream.text_length + len(self._reply.links)
        if progress != self._recorded_at:
            self._recorded_at, self._is_recorded = progress, False
            self._stream.hand_over_texts()
        await super().record()

    async def break_off(self, error: MaskwireError) -> None:
        await super().break_off(error)
        if not self._is_writing:
            await self._write(b"" if self._stream.ended else self._stream.fail(error), more=False)


class OpaqueReply(Delivery):
    """Audio, a picture or a file. It passes as it comes, unless a placeholder shows in it."""

    async def relay(self) -> None:
        tail = b""
        async for chunk in self._chunks:
            self._exchange.watchdog.note_progress()
            if self._exchange.turn.has_values:
                self._reply.refuse_unread(tail + chunk)
                tail = (tail + chunk)[-placeholders.LONGEST :]
            await self._write(chunk)


class TextReply(Delivery):
    """Plain text. Nothing says where it will go, so it has the rights of a tool that no setting names."""

    async def relay(self) -> None:
        restorer, destination = self._reply.restorer, self._reply.destination(SCRIPT, "")
        assert restorer and destination
        piecewise = StreamRestorer(restorer, destination)
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        async for chunk in self._chunks:
            self._exchange.watchdog.note_progress()
            await self._write(piecewise.feed(decoder.decode(chunk)).encode(errors="surrogateescape"))
        rest = piecewise.feed(decoder.decode(b"", final=True)) + piecewise.flush()
        await self._write(rest.encode(errors="surrogateescape"))


async def delivery_for(exchange: Exchange, accept: bytes, already_sent: int | None) -> Delivery:
    """`accept` is the client's header, and `already_sent` the last event that it has of a resumed stream."""
    response = exchange.response
    raw = [(name.lower(), value) for name, value in response.headers.raw]
    by_name = dict(raw)
    if 300 <= response.status_code < 400 and b"location" in by_name:
        # The client would follow it, and send its request there unmasked.
        raise ProviderError(
            f"the provider answered with a redirect ({response.status_code}); set the upstream to the final address"
        )
    chunks = _decoded(response, by_name.get(b"content-encoding"))
    headers = [header for header in raw if header[0] not in HOP_BY_HOP] + exchange.receipt.headers()
    exchange.receipt.status = response.status_code
    if response.status_code >= 400:
        return WholeReply(exchange, headers, chunks)
    # The ChatGPT backend streams without saying so.
    kind = by_name.get(b"content-type", accept if b"event-stream" in accept else b"").lower()
    dialect = exchange.dialect
    if _FILE_CONTENT.search(exchange.path):
        start, chunks = await _peek(chunks, exchange.watchdog)
        is_restored = exchange.turn.has_values and not type_of_file(start)
        return (TextReply if is_restored else OpaqueReply)(exchange, headers, chunks)
    if _BINARY_FRAMING.search(kind):
        raise ProviderError(
            "the provider answered in a binary framing, in which values cannot be restored: ask for JSON or events"
        )
    json_lines = (
        b"ndjson" in kind or b"jsonl" in kind or bool(dialect.line_stream and dialect.line_stream.search(exchange.path))
    )
    if not json_lines and b"event-stream" not in kind:
        if not (exchange.turn.has_values or exchange.dialect.model_speaks or b"json" in kind):
            return OpaqueReply(exchange, headers, chunks)
        # Gateways mislabel replies, so the first bytes decide.
        start, chunks = await _peek(chunks, exchange.watchdog)
        if dialect.array_stream and dialect.array_stream.search(exchange.path) and start.lstrip().startswith(b"["):
            return StreamedReply(
                exchange, headers, chunks, ArrayStream(dialect.events(), exchange.turn.reply, exchange.limit)
            )
        if not _LIKE_EVENTS.match(start):
            return _unstreamed(exchange, kind, start)(exchange, headers, chunks)
    stream = Stream(exchange.dialect.events(), exchange.turn.reply, exchange.limit, json_lines)
    stream.already_sent = already_sent
    return StreamedReply(exchange, headers, chunks, stream)


def _unstreamed(exchange: Exchange, kind: bytes, start: bytes) -> type[WholeReply | TextReply | OpaqueReply]:
    is_text = kind.startswith(b"text/")
    if b"json" in kind or not start or (_LIKE_JSON.match(start) and (exchange.dialect.model_speaks or not is_text)):
        return WholeReply
    return TextReply if is_text and exchange.turn.has_values else OpaqueReply


def _decoded(response: httpx.Response, encoding: bytes | None) -> AsyncIterable[bytes]:
    if encoding is None:
        return cast(AsyncIterable[bytes], response.stream)
    if not all(layer.strip() in _DECODED_ENCODINGS for layer in encoding.lower().split(b",") if layer):
        raise ProviderError(
            f"the provider answered {response.status_code} in a Content-Encoding that was not asked for and cannot "
            "be read"
        )
    return response.aiter_bytes()


async def _peek(chunks: AsyncIterable[bytes], watchdog: Watchdog) -> tuple[bytes, AsyncIterable[bytes]]:
    """The first bytes, and the whole reply still to be read."""
    rest, start = aiter(chunks), b""
    # White space alone is a keep-alive, which some gateways send while the model works.
    while len(start.lstrip()) < _ENOUGH_TO_TELL and len(start) < LARGE:
        if (chunk := await anext(rest, None)) is None:
            break
        watchdog.note_progress()
        start += chunk

    async def again() -> AsyncIterator[bytes]:
        yield start
        async for chunk in rest:
            yield chunk

    return start, again()
