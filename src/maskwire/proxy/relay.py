"""The ASGI app that stands between a client and its provider."""

import logging
import re
import traceback
import weakref
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from time import perf_counter
from typing import Protocol
from urllib.parse import unquote

from starlette.types import Receive, Scope, Send

from maskwire.dialects import dialect_for
from maskwire.dialects.dialect import Dialect
from maskwire.errors import MaskwireError, RefusedError
from maskwire.masking.values import Value
from maskwire.proxy.asgi import ClientLeftError, decompress, header_map, read_body, respond_json
from maskwire.proxy.envelope import Envelope, decoded_path
from maskwire.proxy.guards import Guards
from maskwire.proxy.pipeline import Pipeline, Turn
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.replies import Delivery, Exchange, delivery_for
from maskwire.proxy.snapshots import Snapshot
from maskwire.proxy.upstream import TRANSPORT_ERRORS, Upstreams, provider_error
from maskwire.proxy.watchdog import Watchdog

log = logging.getLogger("maskwire")
CLIENT_LEFT = 499
_UPLOADS = re.compile(r"/files/?\Z")
_dialect_for = lru_cache(maxsize=256)(dialect_for)


def log_fault(error: Exception) -> MaskwireError:
    """An exception's message may quote a value, so only its type and its frames are logged."""
    log.error("internal error: %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return MaskwireError(f"internal error ({type(error).__name__})")


class Observer(Protocol):
    def keep(self, snapshot: Snapshot) -> None:
        """A masked request is about to leave."""

    def report(self, event: Receipt, values: Collection[Value]) -> None:
        """A request has ended, one way or another. `values` are those that it held."""


class Relay:
    def __init__(self, pipeline: Pipeline, upstreams: Upstreams, observer: Observer | None = None) -> None:
        self.pipeline, self.upstreams, self.observer = pipeline, upstreams, observer
        self.guards = Guards(pipeline.settings)
        self.limit = pipeline.settings.max_body_mb << 20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await Call(self, scope, receive, send).run()


class Call:
    """One request and its reply."""

    def __init__(self, relay: Relay, scope: Scope, receive: Receive, send: Send) -> None:
        self._relay, self._pipeline = relay, relay.pipeline
        self._scope, self._receive, self._send = scope, receive, send
        self._headers = header_map(scope)
        self._upstream, self._path = relay.upstreams.route(
            decoded_path(raw) if b"%" in (raw := scope.get("raw_path", b"")) else scope["path"]
        )
        self._dialect: Dialect = _dialect_for(self._path, b"anthropic-version" in self._headers)
        self._receipt = Receipt(self._dialect.name)
        self._delivery: Delivery | None = None
        self._turn: Turn | None = None
        self._snapshot: weakref.ref[Snapshot] | None = None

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
            self._report()

    def _note_sending(self, turn: Turn, path: str) -> None:
        self._turn, self._receipt.size = turn, len(turn.body)
        if turn.snapshot and self._relay.observer:
            turn.snapshot.target = f"{self._scope['method']} {unquote(path)}"
            self._relay.observer.keep(turn.snapshot)
            # From here on only the observer decides how long the body stays in memory.
            self._snapshot, turn.snapshot = weakref.ref(turn.snapshot), None

    def _report(self) -> None:
        turn, snapshot = self._turn, self._snapshot and self._snapshot()
        was_delivered = not self._receipt.error or (self._delivery and self._delivery.has_started)
        if turn and turn.reply.restorer and snapshot and was_delivered:
            snapshot.given_to = turn.reply.restorer.given_to
        if self._relay.observer:
            self._relay.observer.report(self._receipt, turn.values if turn else ())

    def _own_base(self) -> bytes:
        """The address at which the client reaches this upstream through the proxy."""
        name = self._upstream.name if self._upstream else ""
        host = re.sub(rb"[^\w.:\[\]-]", b"", self._headers.get(b"host", b""))
        return b"%s://%s" % (self._scope["scheme"].encode(), host) + f"/{name}".encode() * bool(name)

    async def _fail(self, error: MaskwireError) -> None:
        self._receipt.error = str(error)
        if self._delivery and self._delivery.has_started:
            await self._delivery.break_off(error)
            return
        self._receipt.status = error.status
        body = self._dialect.error(error.status, f"maskwire: {error}")
        await respond_json(self._send, error.status, body, self._receipt.headers())

    def _check_readable(self, is_form: bool) -> None:
        if is_form and not _UPLOADS.search(self._path):
            raise RefusedError(
                "a form is read only as an upload to /files, so this one cannot be checked for private data. "
                "MASKWIRE_PASSTHROUGH lists paths that may go unread"
            )
        if (
            self._headers.get(b"authorization", b"").startswith(b"AWS4-")
            or b"X-Amz-Signature=" in self._scope["query_string"]
        ):
            raise RefusedError(
                "the request is signed for AWS, and the signature covers the host and the body, so it cannot be "
                "masked. Use a Bedrock API key with its OpenAI or Anthropic endpoint"
            )

    async def _prepare_upload(self, form: bytes, envelope: Envelope, provider: str) -> Turn:
        from maskwire.dialects import uploads

        work, content_type = self._pipeline.work, self._headers[b"content-type"]
        body = await work.begin(True, partial(uploads.form_as_json, form, content_type))
        turn = await self._pipeline.prepare(
            body, uploads.upload_dialect(self._dialect), envelope, provider, self._receipt
        )
        if self._receipt.mode == "enforce":
            boundary = uploads.boundary_for(turn.body)
            turn.body = await work.finish(True, partial(uploads.json_as_form, turn.body, boundary))
            envelope.set_content_type(f"multipart/form-data; boundary={boundary}")
        else:
            turn.body = form
            envelope.set_content_type(content_type.decode("latin-1"))
        return turn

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
        is_form = not unread and headers.get(b"content-type", b"").lower().startswith(b"multipart/")
        if not unread:
            self._check_readable(is_form)
        body = await read_body(headers, self._receive, relay.limit)
        began = perf_counter()
        body = await decompress(body, headers, relay.limit)
        envelope = Envelope(
            self._path, scope["query_string"], scope["headers"], headers, is_json=bool(body) and not unread
        )
        if is_form:
            turn = await self._prepare_upload(body, envelope, upstream.base)
        else:
            turn = await self._pipeline.prepare(
                b"" if unread else body, self._dialect, envelope, upstream.base, self._receipt
            )
        # A placeholder may straddle the point where a stream was cut, so it is read again from its start.
        already_sent = envelope.take_count(self._dialect.resumes_after) if self._dialect.resumes_after else None
        path, query = envelope.target()
        self._note_sending(turn, path)
        body, turn.body = body if unread else turn.body, b""
        url = upstream.url(path, query, self._dialect.base_lacks_version or b"anthropic-version" in headers)
        self._receipt.added_ms = (perf_counter() - began) * 1e3
        with Watchdog(self._receive, settings.timeout_seconds) as watchdog:
            response = await upstream.send(scope["method"], url, envelope.headers(), body)
            watchdog.note_progress()
            del body
            exchange = Exchange(
                self._pipeline,
                turn,
                self._dialect,
                upstream,
                response,
                watchdog,
                self._receipt,
                self._send,
                self._path,
                self._own_base,
            )
            try:
                self._delivery = await delivery_for(exchange, headers.get(b"accept", b""), already_sent)
                await self._delivery.relay()
            except TRANSPORT_ERRORS as error:
                raise provider_error(error, "broke off its reply") from None
            finally:
                with suppress(*TRANSPORT_ERRORS):
                    await response.aclose()
                if self._delivery:
                    await self._delivery.record()
        # The watchdog is off for the last write, since it would take the end for a client leaving.
        await self._delivery.finish()
