"""A built-in provider that says what it was sent, so that maskwire can be tried without a key."""

import re
from collections.abc import AsyncIterator, Iterator
from secrets import token_hex

import httpx

from maskwire.dialects import dialect_for
from maskwire.dialects.codec import Json, dig, dumps, loads
from maskwire.dialects.dialect import sse

# An invisible character inside the first copy's placeholders keeps them from being restored.
VEILED = "<\u2060"


def unveil(reply: bytes) -> bytes:
    return reply.replace(VEILED.encode(), b"<")


def _last_text(node: Json) -> str:
    while isinstance(node, (list, dict)):
        if isinstance(node, list):
            node = node[-1] if node else ""
        else:
            node = next(
                (node[key] for key in ("messages", "input", "prompt", "content", "text", "output") if node.get(key)), ""
            )
    return str(node)


def _pieces(text: str) -> list[str]:
    return re.findall(r"(?s).{1,5}\u2060?", text)


def _chat(text: str, stream: bool) -> Iterator[Json]:
    head = {"id": f"chatcmpl-{token_hex(8)}", "created": 0, "model": "echo"}
    if not stream:
        message = {"role": "assistant", "content": text}
        yield head | {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        }
        return
    for delta in [{"role": "assistant"}, *({"content": piece} for piece in _pieces(text)), {}]:
        choice = {"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}
        yield head | {"object": "chat.completion.chunk", "choices": [choice]}


def _messages(text: str, stream: bool) -> Iterator[Json]:
    usage = {"input_tokens": 0, "output_tokens": 0}
    head = {"id": f"msg_{token_hex(8)}", "type": "message", "role": "assistant", "model": "echo", "usage": usage}
    if not stream:
        yield head | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
        return
    yield {"type": "message_start", "message": head | {"content": []}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    for piece in _pieces(text):
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(text: str, stream: bool) -> Iterator[Json]:
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {
        "id": f"msg_{token_hex(8)}",
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [part],
    }
    response = {
        "id": f"resp_{token_hex(8)}",
        "object": "response",
        "created_at": 0,
        "model": "echo",
        "status": "completed",
        "output": [item],
    }
    if not stream:
        yield response
        return
    place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    yield {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}}
    yield {"type": "response.content_part.added", **place, "part": part | {"text": ""}}
    for piece in _pieces(text):
        yield {"type": "response.output_text.delta", **place, "delta": piece}
    yield {"type": "response.output_text.done", **place, "text": text}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": response}


_WRITERS = {"chat": _chat, "messages": _messages, "responses": _responses}


class _Chunks(httpx.AsyncByteStream):
    def __init__(self, chunks: list[bytes]) -> None:
        self._chunks = chunks

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self._chunks:
            yield chunk


def reply_with(chunks: list[bytes], stream: bool = False, status: int = 200) -> httpx.Response:
    kind = "text/event-stream" if stream else "application/json"
    return httpx.Response(status, headers={"content-type": kind}, stream=_Chunks(chunks))


class EchoTransport(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        path, dialect = request.url.path, dialect_for(request.url.path)
        if path.rstrip("/").endswith("/models"):
            return reply_with(
                [
                    dumps(
                        {
                            "object": "list",
                            "data": [{"id": "echo", "object": "model", "created": 0, "owned_by": "maskwire"}],
                        }
                    )
                ]
            )
        if dialect.name not in _WRITERS or request.method != "POST":
            return reply_with(
                [dumps(dialect.error(404, "echo answers chat completions, responses, messages and models"))], status=404
            )
        if path.endswith("_tokens"):
            return reply_with([dumps({"input_tokens": len(request.content) // 4})])
        body = loads(request.content or b"{}")
        seen, stream = _last_text(body), bool(dig(body, "stream"))
        events = list(_WRITERS[dialect.name](f"Provider saw: {seen.replace('<', VEILED)}\nRestored: {seen}", stream))
        if not stream:
            return reply_with([dumps(events[0])])
        return reply_with(
            [*(sse(event, "type" in event) for event in events), *[b"data: [DONE]\n\n"] * (dialect.name == "chat")],
            stream,
        )
