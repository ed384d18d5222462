"""Reading a request and writing a reply over bare ASGI, which the relay uses for speed."""

import asyncio
import gzip
import io
import zlib
from collections.abc import Iterable

import zstandard
from starlette.types import Receive, Scope, Send

from maskwire.dialects.codec import Json, dumps
from maskwire.errors import RefusedError

Headers = list[tuple[bytes, bytes]]


class ClientLeftError(Exception):
    pass


def header_map(scope: Scope) -> dict[bytes, bytes]:
    return dict(scope["headers"])


def _too_large(limit: int) -> RefusedError:
    return RefusedError(f"the body is larger than {limit >> 20} MB (MASKWIRE_MAX_BODY_MB)", 413)


async def read_body(headers: dict[bytes, bytes], receive: Receive, limit: int) -> bytes:
    if int(headers.get(b"content-length", 0)) > limit:
        raise _too_large(limit)
    chunks, size = [], 0
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientLeftError
        chunks.append(message.get("body", b""))
        size += len(chunks[-1])
        if size > limit:
            raise _too_large(limit)
        if not message.get("more_body"):
            return b"".join(chunks)


def _from_zstd(body: bytes, limit: int) -> bytes:
    decompressor = zstandard.ZstdDecompressor()
    inflated = decompressor.stream_reader(body, read_across_frames=True).read(limit + 1)
    # The reader takes a body that was cut short for a shorter one. This tells, but only the reader has a limit.
    while body and len(inflated) <= limit:
        frame = decompressor.decompressobj()
        frame.decompress(body)
        if not frame.eof:
            raise EOFError
        body = frame.unused_data
    return inflated


def _inflate(body: bytes, encoding: bytes, limit: int) -> bytes:
    try:
        if encoding in (b"gzip", b"x-gzip"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
        elif encoding == b"zstd":
            body = _from_zstd(body, limit)
        elif encoding == b"deflate":
            inflater = zlib.decompressobj()
            body = inflater.decompress(body, limit + 1)
            if not inflater.eof and len(body) <= limit:
                raise EOFError
        else:
            raise RefusedError("the Content-Encoding cannot be read: send gzip, zstd, deflate or none")
    except (OSError, EOFError, zlib.error, zstandard.ZstdError):
        raise RefusedError(f"the body is not valid {encoding.decode()}") from None
    if len(body) > limit:
        raise _too_large(limit)
    return body


async def decompress(body: bytes, headers: dict[bytes, bytes], limit: int) -> bytes:
    encoding = headers.get(b"content-encoding", b"identity").strip().lower()
    return body if encoding == b"identity" or not body else await asyncio.to_thread(_inflate, body, encoding, limit)


async def respond(send: Send, status: int, headers: Iterable[tuple[bytes, bytes]], body: bytes) -> None:
    length = [] if status in (204, 304) else [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": [*headers, *length]})
    await send({"type": "http.response.body", "body": body})


async def respond_json(send: Send, status: int, body: Json, headers: Iterable[tuple[bytes, bytes]] = ()) -> None:
    await respond(send, status, [(b"content-type", b"application/json"), *headers], dumps(body))
