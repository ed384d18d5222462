"""Chat Completions, with what DeepSeek, OpenRouter, vLLM and Gemini add to it, and legacy Completions."""

import re
from collections.abc import Iterable, Iterator

from maskwire.conversation.outline import Speaker
from maskwire.dialects.codec import Json, dig, objects
from maskwire.dialects.dialect import NOTE, Channel, Delta, Dialect, EventParts, Events, leading, sse, with_note
from maskwire.dialects.parts import CHAT_PARTS
from maskwire.dialects.shapes import (
    ARGUMENTS,
    DATA,
    ENCRYPTED,
    END_USER,
    ID,
    MEDIA,
    PROMPT,
    REASONING,
    REMOTE,
    RESULT,
    SCRIPT,
    SIGNATURE,
    SIGNED_TEXT,
    SPEAKER,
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


def content(text: Role) -> Choice:
    def media(key: str, **fields: Shape) -> Fields:
        return Fields({"type": ID, key: Fields(fields, text=MEDIA)}, stand_in=CHAT_PARTS)

    parts = {
        "image_url": media("image_url", url=MEDIA),
        "video_url": media("video_url", url=MEDIA),
        "audio_url": media("audio_url", url=MEDIA),
        "input_audio": media("input_audio", data=MEDIA),
        "file": media("file", file_data=MEDIA, file_id=ID, filename=UNKNOWN),
    }
    return by_type(parts, Fields({"type": ID, "text": text, "refusal": text}), text)


GEMINI = Fields({"google": Fields({"thought_signature": ENCRYPTED})})
FUNCTION = Fields({"name": ID, "arguments": ARGUMENTS}, tool="name")
CUSTOM = Fields({"name": ID, "input": SCRIPT}, tool="name")
TOOL_CALL = Fields({**ids("id", "type"), "function": FUNCTION, "custom": CUSTOM, "extra_content": GEMINI})

# OpenRouter's signature comes after the text that it signs, so none of this is ever restored.
_SIGNED_DETAIL = Fields(
    {
        **ids("id", "type", "format"),
        "text": SIGNED_TEXT,
        "thinking": SIGNED_TEXT,
        "signature": SIGNATURE,
        "data": ENCRYPTED,
    },
    REMOTE,
)
_UNSIGNED_DETAIL = Fields({**ids("id", "type", "format"), "data": ENCRYPTED}, REMOTE)
REASONING_DETAIL = Choice(lambda detail: _SIGNED_DETAIL if detail.get("signature") else _UNSIGNED_DETAIL)

_BESIDE_TEXT: dict[str, Shape] = {
    **ids("role", "tool_call_id"),
    "reasoning_details": REASONING_DETAIL,
    "thinking_blocks": REASONING_DETAIL,
    "extra_content": GEMINI,
}
_SPOKEN = Fields(
    {
        **_BESIDE_TEXT,
        "content": content(TEXT),
        "name": SPEAKER,
        "refusal": TEXT,
        "reasoning": REASONING,
        "reasoning_content": REASONING,
        "tool_calls": TOOL_CALL,
        "function_call": FUNCTION,
        "audio": Fields({"id": ID, "data": UNTOUCHED, "transcript": TEXT}),
    }
)
_TOOL_RESULT = Fields({**ids("role", "tool_call_id", "name"), "content": content(RESULT)})
MESSAGE = Choice(lambda message: _TOOL_RESULT if message.get("role") in ("tool", "function") else _SPOKEN, TEXT)

END_USERS: dict[str, Shape] = dict.fromkeys(["user", "safety_identifier", "prompt_cache_key"], END_USER)
_DEFINITION = Fields({"name": ID})
_TOOL = Fields({"type": ID, "function": _DEFINITION, "custom": _DEFINITION})
_REPLY_IDS = ids("id", "object", "model", "system_fingerprint")


_SPEAKERS = {
    **dict.fromkeys(["system", "developer"], Speaker.SYSTEM),
    **dict.fromkeys(["tool", "function"], Speaker.TOOL),
    "assistant": Speaker.ASSISTANT,
}


def _speaker(message: Json) -> Speaker:
    return _SPEAKERS.get(str(message.get("role")), Speaker.USER) if type(message) is dict else Speaker.USER


def _strict_schemas(body: Json) -> Iterator[Json]:
    yield dig(body, "response_format", "json_schema", "schema")
    yield body.get("guided_json") or dig(body, "structured_outputs", "json")
    yield from (
        dig(tool, "function", "parameters") for tool in objects(body.get("tools")) if dig(tool, "function", "strict")
    )


def _teach(body: Json) -> None:
    messages = body.get("messages")
    if not isinstance(messages, list):
        return
    if count := leading(messages, _speaker):
        messages[count - 1]["content"] = with_note(messages[count - 1].get("content"))
    else:
        messages.insert(0, {"role": "system", "content": NOTE})


_PART, _STREAMED_PART = content(TEXT), Fields({}, UNTOUCHED)
_STREAMED_CALL = Fields({"extra_content": GEMINI}, UNTOUCHED)


def _has_object(call: Json) -> bool:
    """Some servers send a call's arguments whole and parsed."""
    return type(dig(call, "function", "arguments")) is dict


def _is_whole_call(call: Json) -> bool:
    return "extra_content" in call or _has_object(call)


def _is_piece(delta: Delta) -> bool:
    return type(delta.holder) is dict and type(delta.holder.get(delta.key)) is not dict


class ChatEvents(Events):
    """A channel is the choice's index followed by the path to the text within its delta."""

    must_end = True
    shape = Fields(
        {
            **_REPLY_IDS,
            "error": UNTOUCHED,
            "choices": Fields(
                {
                    "delta": Fields(
                        {
                            **_BESIDE_TEXT,
                            "annotations": UNKNOWN,
                            "content": Choice(
                                lambda part: _STREAMED_PART if "text" in part else _PART.pick(part), UNTOUCHED
                            ),
                            "tool_calls": Choice(lambda call: TOOL_CALL if _has_object(call) else _STREAMED_CALL),
                        },
                        UNTOUCHED,
                    ),
                    "message": MESSAGE,
                },
                UNTOUCHED,
            ),
        }
    )

    def __init__(self) -> None:
        self._open: set[Json] = set()
        # For each choice, the ids of the calls that came without an index.
        self._unnumbered: dict[Json, list[Json]] = {}

    def read(self, event: dict[str, Json]) -> EventParts:
        deltas: list[Delta] = []
        closed: list[Channel] = []
        choices = event.get("choices")
        has_more = not choices
        if has_more and "error" in event:
            self.ended = True
        for choice in choices or ():
            index, delta = choice.get("index", 0), choice.get("delta")
            if delta is not None:
                has_more |= self._read_delta(index, delta, deltas) or "message" in choice
            else:
                has_more = True
                if type(choice.get("text")) is str:
                    deltas.append(Delta((index,), choice, "text", TEXT))
            if choice.get("finish_reason"):
                closed.append((index,))
                self._open.discard(index)
                self.ended = not self._open
            elif deltas:
                self._open.add(index)
                self.ended = False
        return EventParts(deltas, closed, has_more)

    def _read_delta(self, index: int, delta: dict[str, Json], deltas: list[Delta]) -> bool:
        """Adds to `deltas`, and says whether there is other text."""
        has_more = False
        for key, value in delta.items():
            if type(value) is str:
                if key != "role":
                    deltas.append(Delta((index, key), delta, key, TEXT if key in ("content", "refusal") else REASONING))
            elif value:
                has_more |= key != "tool_calls" or any(map(_is_whole_call, value))
                deltas += [nested for nested in self._nested(index, key, value) if _is_piece(nested)]
        return has_more

    def _nested(self, index: int, key: str, value: Json) -> Iterator[Delta]:
        if key == "tool_calls":
            for call in objects(value):
                part, name, role = (
                    ("custom", "input", SCRIPT) if "custom" in call else ("function", "arguments", ARGUMENTS)
                )
                tool = dig(call, part, "name") or ""
                channel = (index, key, self._number(index, call, tool), part, name)
                yield Delta(channel, call.get(part), name, role, tool)  # type: ignore[arg-type]
        elif key == "function_call":
            yield Delta((index, key, "arguments"), value, "arguments", ARGUMENTS, dig(value, "name") or "")
        elif key == "content":
            yield from (Delta((index, key), part, "text", TEXT) for part in objects(value) if "text" in part)
        elif key == "audio":
            yield Delta((index, key, "transcript"), value, "transcript", TEXT)

    def _number(self, choice: int, call: dict[str, Json], tool: str) -> int:
        """The call's index. Where there is none, it is a negative one, and a new id or name begins a new call."""
        if type(number := call.get("index")) is int:
            return number
        earlier, call_id = self._unnumbered.setdefault(choice, []), call.get("id")
        if call_id and call_id in earlier:
            return -1 - earlier.index(call_id)
        if call_id or tool or not earlier:
            earlier.append(call_id)
        return -len(earlier)

    def citations(self, event: dict[str, Json]) -> Iterable[tuple[Channel, Json]]:
        return [
            ((choice.get("index", 0), "content"), dig(choice, "delta", "annotations"))
            for choice in objects(event.get("choices"))
        ]

    def _call_header(self, choice: int, number: int) -> dict[str, Json]:
        if number >= 0:
            return {"index": number}
        call_id = self._unnumbered[choice][-1 - number]
        return {"id": call_id} if call_id else {}

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        index, *path = channel
        piece: Json = text
        for step in reversed(path):
            piece = {step: piece} if isinstance(step, str) else [self._call_header(index, step) | piece]
        choice = {"index": index, "delta" if path else "text": piece, "finish_reason": None}
        return sse(
            {
                **{key: latest[key] for key in ("id", "object", "created", "model") if key in latest},
                "choices": [choice],
            },
            named=False,
        )


_CHOICE = Fields({"message": MESSAGE, "text": TEXT, "logprobs": UNTOUCHED, "finish_reason": ID})
_REPLY = Fields({**_REPLY_IDS, "choices": _CHOICE, "usage": UNTOUCHED})

CHAT = Dialect(
    "chat",
    re.compile(r"/chat/completions\Z"),
    Fields(
        {
            "model": ID,
            "messages": MESSAGE,
            "tools": _TOOL,
            "tool_choice": Fields({**_TOOL.fields, "allowed_tools": Fields({"mode": ID, "tools": _TOOL})}),
            "functions": _DEFINITION,
            "function_call": _DEFINITION,
            "response_format": Fields({"type": ID, "json_schema": _DEFINITION}),
            "metadata": DATA,
            **END_USERS,
        }
    ),
    _REPLY,
    ChatEvents,
    tools=("tools", "functions"),
    history="messages",
    speaker=_speaker,
    reasons=lambda body: (
        body.get("reasoning_effort") not in (None, "none")
        or body.get("reasoning")
        or dig(body, "thinking", "type") not in (None, "disabled")
    ),
    wants_json=lambda body: dig(body, "response_format", "type") in ("json_object", "json_schema"),
    strict_schemas=_strict_schemas,
    teach=_teach,
    model_speaks=True,
)

COMPLETIONS = Dialect(
    "completions",
    re.compile(r"/completions\Z"),
    Fields({"model": ID, "prompt": PROMPT, "suffix": TEXT, **END_USERS}),
    _REPLY,
    ChatEvents,
    model_speaks=True,
)
