"""What a provider writes in each dialect, whole and streamed. The tests and the benchmarks share it."""

import json
from secrets import token_hex

PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}


GEMINI_PATH = "/v1beta/models/m:generateContent"


def dialect_of(path):
    if "enerateContent" in path:
        return "gemini"
    return next((name for name, end in PATHS.items() if path.partition("?")[0].endswith(end[3:])), None)


def request(dialect, turns, **fields):
    """`turns` alternate between the user and the assistant."""
    history = [{"role": ("user", "assistant")[place % 2], "content": turn} for place, turn in enumerate(turns)]
    limit = {"max_tokens": 64} if dialect == "messages" else {}
    return {"model": "m", "input" if dialect == "responses" else "messages": history, **limit, **fields}


def tool_turn(dialect, call_id, arguments, result):
    """A call to `act` and its result, as they stand in a history."""
    function = {"name": "act", "arguments": json.dumps(arguments)}
    if dialect == "chat":
        call = {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}
        return [call, {"role": "tool", "tool_call_id": call_id, "content": result}]
    if dialect == "gemini":
        return [
            {"role": "model", "parts": [{"functionCall": {"name": "act", "args": arguments}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "act", "response": {"output": result}}}]},
        ]
    if dialect == "responses":
        call = {"type": "function_call", "call_id": call_id, **function}
        return [call, {"type": "function_call_output", "call_id": call_id, "output": result}]
    return [
        {"role": "assistant", "content": [{"type": "tool_use", "id": call_id, "name": "act", "input": arguments}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": result}]},
    ]


def frame(event):
    if event == "[DONE]":
        return b"data: [DONE]\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def _cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def _chat(text, call, thought, size):
    head = {"id": "chatcmpl-1", "created": 1, "model": "m"}
    message, deltas = {"role": "assistant", "content": text}, [{"role": "assistant"}]
    if thought:
        message["reasoning_content"] = thought[0]
        deltas += [{"reasoning_content": piece} for piece in _cut(thought[0], size)]
    deltas += [{"content": piece} for piece in _cut(text or "", size)]
    if call:
        named = {"id": f"call_{token_hex(6)}", "type": "function"}
        message["tool_calls"] = [named | {"function": {"name": call[0], "arguments": call[1]}}]
        deltas.append({"tool_calls": [named | {"index": 0, "function": {"name": call[0], "arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in _cut(call[1], size)]
    reason = "tool_calls" if call else "stop"
    choices = [{"index": 0, "delta": delta, "finish_reason": None if delta else reason} for delta in [*deltas, {}]]
    events = [head | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return head | {"object": "chat.completion", "choices": [choice], "usage": usage}, [*events, "[DONE]"]


def _messages(text, call, thought, size):
    blocks = []  # (whole, as it starts, deltas)
    if thought:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _cut(thought[0], size)]
        deltas.append({"type": "signature_delta", "signature": thought[1]})
        block = {"type": "thinking", "thinking": thought[0], "signature": thought[1]}
        blocks.append((block, block | {"thinking": "", "signature": ""}, deltas))
    if text:
        deltas = [{"type": "text_delta", "text": piece} for piece in _cut(text, size)]
        blocks.append(({"type": "text", "text": text}, {"type": "text", "text": ""}, deltas))
    if call:
        block = {"type": "tool_use", "id": f"toolu_{token_hex(6)}", "name": call[0], "input": json.loads(call[1])}
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _cut(call[1], size)]
        blocks.append((block, block | {"input": {}}, deltas))
    usage, stop = {"input_tokens": 1, "output_tokens": 1}, {"stop_reason": "tool_use" if call else "end_turn"}
    head = {"id": f"msg_{token_hex(6)}", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    events = [{"type": "message_start", "message": head | {"content": []}}, {"type": "ping"}]
    for index, (_, start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return head | stop | {"content": [block for block, _, _ in blocks]}, events


def _responses(text, call, thought, size):
    items, events = [], []

    def add(item, empty, stem=None, key=None, whole="", part=None):
        item |= {"id": f"item_{token_hex(6)}", "status": "completed"}
        place = {"item_id": item["id"], "output_index": len(items), "content_index": 0}
        events.append({"type": "response.output_item.added", "output_index": len(items), "item": item | empty})
        if part:
            events.append({"type": "response.content_part.added", **place, "part": part | {"text": ""}})
        if stem:
            events.extend({"type": f"response.{stem}.delta", **place, "delta": piece} for piece in _cut(whole, size))
            events.append({"type": f"response.{stem}.done", **place, key: whole})
        if part:
            events.append({"type": "response.content_part.done", **place, "part": part})
        events.append({"type": "response.output_item.done", "output_index": len(items), "item": item})
        items.append(item)

    if thought:
        add({"type": "reasoning", "summary": [], "encrypted_content": thought[1]}, {})
    if text:
        part = {"type": "output_text", "text": text, "annotations": []}
        add(
            {"type": "message", "role": "assistant", "content": [part]},
            {"content": []},
            "output_text",
            "text",
            text,
            part,
        )
    if call:
        kinds = ("function_call", "arguments") if call[1].startswith("{") else ("custom_tool_call", "input")
        item = {"type": kinds[0], "call_id": f"call_{token_hex(6)}", "name": call[0], kinds[1]: call[1]}
        add(item, {kinds[1]: ""}, "_".join(kinds), kinds[1], call[1])
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    body = {"id": f"resp_{token_hex(8)}", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    body |= {"output": items, "usage": usage}
    created = {"type": "response.created", "response": body | {"status": "in_progress", "output": []}}
    return body, [created, *events, {"type": "response.completed", "response": body}]


def _gemini(text, call, thought, size):
    def chunk(parts, **more):
        return {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **more}]}

    signature = {"thoughtSignature": thought[1]} if thought else {}
    last = (
        [{"functionCall": {"name": call[0], "args": json.loads(call[1])}, **signature}]
        if call
        else [{"text": "", **signature}]
    )
    events = [*(chunk([{"text": piece}]) for piece in _cut(text or "", size)), chunk(last, finishReason="STOP")]
    return chunk([{"text": text}] * bool(text) + last, finishReason="STOP"), events


def reply(dialect, text=None, call=None, thought=None, size=3):
    """A reply as one body and as events. `call` is (tool, input), and `thought` is (text, signature)."""
    return {"chat": _chat, "messages": _messages, "responses": _responses, "gemini": _gemini}[dialect](
        text, call, thought, size
    )
