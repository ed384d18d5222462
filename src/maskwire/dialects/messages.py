"""Anthropic's Messages and count_tokens."""

import re
from collections.abc import Iterator

from maskwire.conversation.outline import Memory, Speaker
from maskwire.dialects.codec import Json, dig, objects
from maskwire.dialects.dialect import Channel, Delta, Dialect, EventParts, Events, sse, with_note
from maskwire.dialects.parts import MESSAGES_PARTS
from maskwire.dialects.shapes import (
    ARGUMENTS,
    CALL_DATA,
    CREDENTIAL,
    DATA,
    ENCRYPTED,
    END_USER,
    ID,
    ITEM_ID,
    MEDIA,
    REASONING,
    REFERENCE,
    REMOTE,
    RESULT,
    SIGNATURE,
    SIGNED_TEXT,
    SUMMARY,
    TEXT,
    UNKNOWN,
    UNTOUCHED,
    Choice,
    Fields,
    Role,
    Shape,
    by_type,
    ids,
)

_IDS = ids("type", "id", "tool_use_id", "file_id")
_CITATION = Fields({**_IDS, "encrypted_index": UNTOUCHED})
_TOOL = Fields({**ids("type", "name", "mcp_server_name"), "input_examples": DATA})
_TOOL_CHANGE = Fields({**_TOOL.fields, "definition": _TOOL})

_SIGNED_THINKING = Fields({"type": ID, "thinking": SIGNED_TEXT, "signature": SIGNATURE})
_UNSIGNED_THINKING = Fields({"type": ID, "thinking": REASONING})

# Results of tools that the provider ran: its own text, with encrypted parts at any depth of `content`.
_remote_fields: dict[str, Shape] = {**_IDS, "name": ID, "encrypted_content": UNTOUCHED, "encrypted_stdout": UNTOUCHED}
_REMOTE = Fields(_remote_fields, REMOTE, REMOTE)
_remote_fields["content"] = _REMOTE
_remote_fields["source"] = by_type({"base64": Fields({"type": ID, "data": UNTOUCHED}, REMOTE)}, _REMOTE, REMOTE)


def _blocks(text: Role, results: Shape | None) -> Choice:
    """Content whose text has this role. `results` is the shape of a tool result's own content."""
    variants: dict[str, Fields] = {}
    plain = Fields({**_IDS, "text": text, "citations": _CITATION})

    def pick(block: dict[str, Json]) -> Fields:
        kind = block.get("type")
        if type(kind) is not str:
            return plain
        if kind == "thinking":
            return _SIGNED_THINKING if block.get("signature") else _UNSIGNED_THINKING
        return variants.get(kind) or (_REMOTE if kind.endswith(("_tool_use", "_tool_result")) else plain)

    blocks = Choice(pick, text)
    inner = results or blocks
    sources = {
        "text": Fields({**ids("type", "media_type"), "data": RESULT}),
        "content": Fields({"type": ID, "content": inner}),
    }
    source = by_type(sources, Fields({**_IDS, "media_type": ID, "data": MEDIA, "url": MEDIA}))
    variants |= {
        "image": Fields({"type": ID, "source": source}, stand_in=MESSAGES_PARTS),
        "document": Fields({"type": ID, "source": source}, stand_in=MESSAGES_PARTS),
        "search_result": Fields({"type": ID, "content": inner}),
        "tool_use": Fields(
            {**_IDS, "name": ID, "input": CALL_DATA, "caller": Fields(ids("type", "tool_id"))}, tool="name"
        ),
        "tool_result": Fields({**_IDS, "content": inner}),
        "tool_reference": Fields(ids("type", "tool_name")),
        "redacted_thinking": Fields({"type": ID, "data": SIGNATURE}),
        "compaction": Fields(
            {"type": ID, "content": SUMMARY, "signature": ENCRYPTED, "encrypted_content": ENCRYPTED}, UNTOUCHED
        ),
        **dict.fromkeys(["tool_addition", "tool_removal"], Fields({"type": ID, "tool": _TOOL_CHANGE})),
    }
    return blocks


BLOCK = _blocks(TEXT, _blocks(RESULT, None))
_STATE: dict[str, Shape] = {
    "container": Fields({"id": ID, "skills": Fields(ids("type", "skill_id", "version"))}, text=ID),
    "resumption": Fields({"token": ENCRYPTED}),
    "stop_details": Fields({"resumption": Fields({"token": ENCRYPTED})}),
    "fallback_credit_token": CREDENTIAL,
}
_REPLY = Fields(
    {**ids("type", "role", "model", "stop_reason"), **_STATE, "id": ITEM_ID, "content": BLOCK, "usage": UNTOUCHED}
)
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    504: "timeout_error",
}


def anthropic_error(status: int, message: str) -> Json:
    kind = _ERROR_TYPES.get(status, "invalid_request_error" if status < 500 else "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def _speaker(message: Json) -> Speaker:
    role = dig(message, "role")
    if role in ("system", "assistant"):
        return Speaker.SYSTEM if role == "system" else Speaker.ASSISTANT
    for block in objects(dig(message, "content")) or [{}]:
        if block.get("type") != "tool_result":
            return Speaker.USER
    return Speaker.TOOL


def _strict_schemas(body: Json) -> Iterator[Json]:
    yield dig(body, "output_config", "format", "schema") or dig(body, "output_format", "schema")
    notices = [message for message in objects(body.get("messages")) if message.get("role") == "system"]
    added = [dig(block, "tool", "definition") for notice in notices for block in objects(notice.get("content"))]
    yield from (tool.get("input_schema") for tool in objects(body.get("tools")) + objects(added) if tool.get("strict"))


def _documents(body: Json) -> list[str]:
    blocks = [block for message in objects(body.get("messages")) for block in objects(message.get("content"))]
    nested = (inner for block in blocks for inner in (block, *objects(block.get("content"))))
    return [str(dig(block, "source", "data")) for block in nested if block.get("type") == "document"]


def _teach(body: Json) -> None:
    body["system"] = with_note(body.get("system"))


class MessageEvents(Events):
    must_end = True
    shape = Fields(
        {
            "message": _REPLY,
            "content_block": BLOCK,
            "delta": Fields(
                {
                    **_STATE,
                    "signature": SIGNATURE,
                    "encrypted_content": ENCRYPTED,
                    "content": SUMMARY,
                    "citation": _CITATION,
                    "stop_sequence": UNKNOWN,
                },
                UNTOUCHED,
            ),
        },
        UNTOUCHED,
    )

    def __init__(self) -> None:
        self._tools: dict[Json, str] = {}  # open blocks of tools that the client runs

    def read(self, event: dict[str, Json]) -> EventParts:
        kind, index = event.get("type"), event.get("index")
        if kind == "content_block_delta":
            delta = event["delta"]
            if "text" in delta:
                return EventParts([Delta((index, "text"), delta, "text", TEXT)])
            if "partial_json" in delta and index in self._tools:
                return EventParts(
                    [Delta((index, "partial_json"), delta, "partial_json", ARGUMENTS, self._tools[index])]
                )
            if "thinking" in delta:  # whether it is signed shows only at its end
                return EventParts(
                    [Delta((index, "thinking"), delta, "thinking", SIGNED_TEXT)], (), "signature" in delta
                )
            return EventParts(has_other_text=True)
        if kind == "content_block_start" and dig(event, "content_block", "type") == "tool_use":
            self._tools[index] = str(event["content_block"].get("name"))
        elif kind == "content_block_stop":
            self._tools.pop(index, None)
            return EventParts(closes=[(index,)])
        elif kind in ("message_stop", "error"):
            self.ended = True
        return EventParts((), [()] if kind in ("message_delta", "message_stop") else (), True)

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        return sse({**latest, "delta": {**latest["delta"], channel[1]: text}})

    def fail(self, status: int, message: str) -> bytes:
        return sse(anthropic_error(status, message))


MESSAGES = Dialect(
    "messages",
    re.compile(
        r"(?:^|/v1|/anthropic)/messages(?:/count_tokens)?\Z|/publishers/anthropic/models/[^/]+:(?:r|streamR)awPredict\Z"
    ),
    Fields(
        {
            "model": ID,
            "system": BLOCK,
            "messages": Fields({"role": ID, "content": BLOCK}),
            "tools": _TOOL,
            "tool_choice": _TOOL,
            "mcp_servers": Fields({**ids("type", "name"), "authorization_token": CREDENTIAL}),
            "metadata": Fields({"user_id": END_USER}),
            "thread": Fields({"type": ID, "previous_message_id": REFERENCE}),
            **_STATE,
        }
    ),
    _REPLY,
    MessageEvents,
    anthropic_error,
    tools=("tools",),
    system=("system",),
    history="messages",
    speaker=_speaker,
    continues=(("thread", "previous_message_id"),),
    person=(("metadata", "user_id"),),
    reasons=lambda body: dig(body, "thinking", "type") not in (None, "disabled"),
    wants_json=lambda body: dig(body, "output_config", "format") or body.get("output_format"),
    strict_schemas=_strict_schemas,
    teach=_teach,
    model_speaks=True,
    base_lacks_version=True,
    documents=_documents,
)


class BatchResults(Events):
    shape = Fields({"custom_id": ID, "result": Fields({"type": ID, "message": _REPLY})})


def _each_request(body: Json) -> list[dict[str, Json]]:
    return objects([request.get("params") for request in objects(body.get("requests"))])


def _teach_each(body: Json) -> None:
    for request in _each_request(body):
        _teach(request)


BATCHES = Dialect(
    "batches",
    re.compile(r"/messages/batches(?:/[^/]+){0,2}\Z"),
    Fields({"requests": Fields({"custom_id": ID, "params": MESSAGES.request})}),
    events=BatchResults,
    error=anthropic_error,
    reasons=_each_request,
    strict_schemas=lambda body: (schema for request in _each_request(body) for schema in _strict_schemas(request)),
    teach=_teach_each,
    base_lacks_version=True,
    memory=Memory.CALLER,
    line_stream=re.compile(r"/results\Z"),
)
