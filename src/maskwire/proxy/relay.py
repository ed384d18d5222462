"""The ASGI app that stands between a client and its provider."""

import logging
import traceback
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from time import perf_counter
from typing import cast

import httpx
from starlette.types import Receive, Scope, Send

from maskwire.dialects import dialect_for
from maskwire.dialects.codec import dumps, loads
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.stream import Stream
from maskwire.errors import MaskwireError, ProviderError, RefusedError
from maskwire.masking.placeholders import IN_BYTES
from maskwire.proxy.asgi import ClientLeftError, Headers, decompress, header_map, read_body, respond, respond_json
from maskwire.proxy.envelope import HOP_BY_HOP, Envelope
from maskwire.proxy.guards import Guards
from maskwire.proxy.pipeline import LARGE, Pipeline, Prepared
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.upstream import TRANSPORT_ERRORS, Upstream, Upstreams, provider_error
from maskwire.proxy.watchdog import Watchdog

log = logging.getLogger("maskwire")
CLIENT_LEFT = 499
_dialect_for = lru_cache(maxsize=256)(dialect_for)


def log_fault(error: Exception) -> MaskwireError:
    """An exception's message may quote a value, so only its type and its frames are logged."""
    log.error("internal error: %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return MaskwireError(f"internal error ({type(error).__name__})")


class Relay:
    def __init__(self, pipeline: Pipeline, upstreams: Upstreams, report: Callable[[Receipt], None]) -> None:
        self.pipeline, self.upstreams, self.report = pipeline, upstreams, report
        self.guards = Guards(pipeline.settings)
        self.limit = pipeline.settings.max_body_mb << 20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await Call(self, scope, receive, send).run()


class Call:
    """One request and its reply."""

    def __init__(self, relay: Relay, scope: Scope, receive: Receive, send: Send) -> None:
        self._relay, self._pipeline, self._scope, self._receive, self._send = (
            relay,
            relay.pipeline,
            scope,
            receive,
            send,
        )
        self._headers = header_map(scope)
        self._upstream, self._path = relay.upstreams.route(scope["path"])
        self._dialect: Dialect = _dialect_for(self._path, b"anthropic-version" in self._headers)
        self._receipt = Receipt(self._dialect.name)
        self._stream: Stream | None = None
        self._started = self._writing = False
        self._already_sent: int | None = None

    async def run(self) -> None:
        receipt = self._receipt
        try:
            await self._relay_request()
        except ClientLeftError:
            receipt.status = receipt.status or CLIENT_LEFT
        except Exception as error:
            await self._fail(error if isinstance(error, MaskwireError) else log_fault(error))
        finally:
            receipt.added_ms = round(receipt.added_ms, 3)
            self._relay.report(receipt)

    async def _fail(self, error: MaskwireError) -> None:
        self._receipt.error = "the client stopped reading" if self._writing else str(error)
        if not self._started:
            self._receipt.status = error.status
            await respond_json(
                self._send,
                error.status,
                self._dialect.error(error.status, f"maskwire: {error}"),
                self._receipt.headers(),
            )
        elif self._stream and not self._writing:
            await self._send({"type": "http.response.body", "body": self._stream.fail(error)})
        # Otherwise the reply is left unfinished, and the server cuts the connection.

    async def _relay_request(self) -> None:
        relay, scope, headers, upstream = self._relay, self._scope, self._headers, self._upstream
        settings = self._pipeline.settings
        relay.guards.check(headers)
        if upstream is None:
            raise RefusedError(
                f"no provider at this path: use /NAME/v1 with one of {', '.join(relay.upstreams.named)}", 404
            )
        unread = any(
            fnmatchcase(path, pattern) for pattern in settings.passthrough for path in (self._path, scope["path"])
        )
        if not unread and headers.get(b"content-type", b"").lower().startswith(b"multipart/"):
            raise RefusedError(
                "uploads cannot be checked for private data. MASKWIRE_PASSTHROUGH lists paths that may go unread"
            )
        body = await read_body(headers, self._receive, relay.limit)
        began = perf_counter()
        body = await decompress(body, headers, relay.limit)
        envelope = Envelope(
            self._path, scope["query_string"], scope["headers"], headers, is_json=bool(body) and not unread
        )
        prepared = await self._pipeline.prepare(
            b"" if unread else body, self._dialect, envelope, upstream.base, self._receipt
        )
        body, prepared.body = body if unread else prepared.body, b""
        if self._dialect.resumes_after:
            # A placeholder may straddle the point where a stream was cut, so it is read again from its start.
            self._already_sent = envelope.take_count(self._dialect.resumes_after)
        url = upstream.url(*envelope.target(), self._dialect.name == "messages" or b"anthropic-version" in headers)
        self._receipt.added_ms = (perf_counter() - began) * 1e3
        with Watchdog(self._receive, settings.timeout_seconds) as watchdog:
            response = await upstream.send(scope["method"], url, envelope.headers(), body)
            del body
            try:
                finish = await self._relay_reply(response, upstream, prepared, watchdog)
            except TRANSPORT_ERRORS as error:
                raise provider_error(error, "broke off its reply") from None
            finally:
                with suppress(*TRANSPORT_ERRORS):
                    await response.aclose()
                if prepared.reply.restorer:
                    self._receipt.unknown_placeholders = len(prepared.reply.restorer.unknown)
                if prepared.reply.links:  # of a stream that was cut short
                    await self._pipeline.remember(prepared, None)
        await finish()

    async def _relay_reply(
        self, response: httpx.Response, upstream: Upstream, prepared: Prepared, watchdog: Watchdog
    ) -> Callable[[], Awaitable[None]]:
        """Returns the last write, to be made with the watchdog off: it would take the end for a client leaving."""
        status = response.status_code
        raw = [(name.lower(), value) for name, value in response.headers.raw]
        by_name = dict(raw)
        if 300 <= status < 400 and b"location" in by_name:
            # The client would follow it, and send its request there unmasked.
            raise ProviderError(
                f"the provider answered with a redirect ({status}); set the upstream to the final address"
            )
        headers = [header for header in raw if header[0] not in HOP_BY_HOP] + self._receipt.headers()
        self._receipt.status = status
        chunks = (
            response.aiter_bytes() if b"content-encoding" in by_name else cast(AsyncIterable[bytes], response.stream)
        )
        kind = by_name.get(b"content-type", b"").lower()
        json_lines = b"ndjson" in kind
        # The ChatGPT backend streams without saying so.
        streams = (
            b"event-stream" in kind or json_lines or (not kind and b"event-stream" in self._headers.get(b"accept", b""))
        )
        if status < 400 and streams:
            self._stream = Stream(self._dialect.events(), prepared.reply, self._relay.limit, json_lines)
            self._stream.already_sent = self._already_sent
        elif status >= 400 or b"json" in kind or not kind or self._dialect.name != "other":
            body = await self._collect(chunks, watchdog)
            if status < 400:
                body = await self._restore_whole(body, prepared)
            return partial(respond, self._send, status, headers, upstream.touch_up(body) if upstream.touch_up else body)
        await self._forward(chunks, headers, upstream, prepared, watchdog)
        return partial(self._send, {"type": "http.response.body", "body": b""})

    async def _collect(self, chunks: AsyncIterable[bytes], watchdog: Watchdog) -> bytes:
        parts, size = [], 0
        async for chunk in chunks:
            parts.append(chunk)
            size += len(chunk)
            watchdog.last_progress = watchdog.clock()
            if size > 4 * self._relay.limit:  # a batch of embeddings is far larger than its request
                raise ProviderError("the provider's reply is more than four times MASKWIRE_MAX_BODY_MB")
        return b"".join(parts)

    async def _restore_whole(self, body: bytes, prepared: Prepared) -> bytes:
        def restore() -> bytes:
            if not self._dialect.history and self._dialect.name != "completions" and not IN_BYTES.search(body):
                return body
            try:
                parsed = loads(body)
            except ValueError:
                return body
            restored, changed = prepared.reply.restore(parsed, self._dialect.reply)
            return dumps(restored) if changed else body

        began = perf_counter()
        body = await self._pipeline.run(len(body) > LARGE, restore)
        await self._pipeline.remember(prepared, prepared.reply.last_text())
        self._receipt.added_ms += (perf_counter() - began) * 1e3
        return body

    async def _forward(
        self, chunks: AsyncIterable[bytes], headers: Headers, upstream: Upstream, prepared: Prepared, watchdog: Watchdog
    ) -> None:
        send, stream, links, clock = self._send, self._stream, prepared.reply.links, watchdog.clock
        await send({"type": "http.response.start", "status": self._receipt.status, "headers": headers})
        self._started = True
        linked = saved = False
        async for chunk in chunks:
            watchdog.last_progress = clock()
            if stream:
                chunk = stream.feed(chunk)
                # The client may act on a response's id, or on the end of the reply, the moment it sees it.
                if stream.ended and not saved:
                    saved = True
                    await self._remember_stream(stream, prepared)
                elif links and not linked and links[0][0] == "reference":
                    linked = True
                    await self._pipeline.remember(prepared, None)
                if upstream.touch_up:
                    chunk = upstream.touch_up(chunk)
            if chunk:
                self._writing = True
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                self._writing = False
            if stream and stream.failure:
                break
        if stream:
            if rest := stream.finish():
                await send({"type": "http.response.body", "body": rest, "more_body": True})
            if stream.failure:
                self._receipt.error = str(stream.failure)
            elif not saved:
                await self._remember_stream(stream, prepared)

    async def _remember_stream(self, stream: Stream, prepared: Prepared) -> None:
        stream.hand_over_texts()
        await self._pipeline.remember(prepared, prepared.reply.last_text())
