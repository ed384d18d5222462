"""Gemini's Interactions, whose history may stay with the provider."""

import re
from collections.abc import Iterator

from maskwire.conversation.outline import Speaker
from maskwire.dialects.codec import Json, dig, objects
from maskwire.dialects.dialect import Channel, Delta, Dialect, EventParts, Events, sse, with_note
from maskwire.dialects.gemini import gemini_error
from maskwire.dialects.parts import INTERACTIONS_PARTS
from maskwire.dialects.shapes import (
    ARGUMENTS,
    CALL_DATA,
    CREDENTIAL,
    DATA,
    ID,
    MEDIA,
    REASONING,
    REFERENCE,
    REMOTE,
    RESULT,
    TEXT,
    THOUGHT_SIGNATURE,
    UNTOUCHED,
    Choice,
    Fields,
    Role,
    Shape,
    by_type,
    ids,
)

_IDS = {**ids("type", "id", "call_id", "name", "role"), "signature": THOUGHT_SIGNATURE}
_MEDIA = Fields({**ids("type", "mime_type"), "uri": MEDIA, "data": MEDIA}, stand_in=INTERACTIONS_PARTS)
_MEDIA_TYPES = ("image", "audio", "video", "document")


def _content(text: Role, rest: Role) -> Choice:
    return by_type(dict.fromkeys(_MEDIA_TYPES, _MEDIA), Fields({"type": ID, "text": text}, rest), text)


_REMOTE = Fields(_IDS, REMOTE)
_said: dict[str, Shape] = {**_IDS, "text": TEXT}
_SAID = Fields(_said)
_STEPS = {
    **dict.fromkeys(_MEDIA_TYPES, _MEDIA),
    "function_call": Fields({**_IDS, "arguments": CALL_DATA}, tool="name"),
    "function_result": Fields({**_IDS, "result": _content(RESULT, DATA)}),
    "thought": Fields({**_IDS, "summary": _content(REASONING, DATA)}),
}


def _pick_step(step: dict[str, Json]) -> Fields:
    kind = str(step.get("type"))
    return _STEPS.get(kind) or (_REMOTE if kind.endswith(("_call", "_result")) else _SAID)


STEP = _said["content"] = Choice(_pick_step, TEXT)
_SHARED: dict[str, Shape] = {
    **ids("model", "agent", "status"),
    "input": STEP,
    "system_instruction": TEXT,
    "tools": by_type({"mcp_server": Fields({**_IDS, "headers": CREDENTIAL})}, Fields(_IDS)),
    "continuation_token": THOUGHT_SIGNATURE,
    "labels": DATA,
}
_REPLY = Fields(
    {**_SHARED, "id": REFERENCE, "previous_interaction_id": ID, "steps": STEP, "outputs": STEP, "usage": UNTOUCHED}
)


def _speaker(step: Json) -> Speaker:
    kind = str(dig(step, "type"))
    if kind == "function_result":
        return Speaker.TOOL
    is_models = (
        dig(step, "role") == "model" or kind in ("model_output", "thought") or kind.endswith(("_call", "_result"))
    )
    return Speaker.ASSISTANT if is_models else Speaker.USER


def _strict_schemas(body: Json) -> Iterator[Json]:
    formats = objects(body.get("response_format")) or objects([body.get("response_format")])
    yield from (wanted.get("schema", wanted) for wanted in formats)
    yield from (tool.get("parameters") for tool in objects(body.get("tools")))


def _teach(body: Json) -> None:
    if "model" in body and not body.get("cached_content"):
        body["system_instruction"] = with_note(body.get("system_instruction"))


class InteractionEvents(Events):
    shape = Fields(
        {
            "interaction": _REPLY,
            "step": STEP,
            "delta": Fields({"signature": THOUGHT_SIGNATURE, "annotations": DATA}, UNTOUCHED),
        },
        UNTOUCHED,
    )

    def __init__(self) -> None:
        self._tools: dict[Json, str] = {}

    def read(self, event: dict[str, Json]) -> EventParts:
        kind, index, delta = event.get("event_type"), event.get("index"), event.get("delta") or {}
        if "text" in delta:
            return EventParts([Delta((index, "text"), delta, "text", TEXT)])
        if delta.get("type") == "arguments_delta" and index in self._tools:
            return EventParts([Delta((index, "arguments"), delta, "arguments", ARGUMENTS, self._tools[index])])
        if dig(delta, "content", "text"):
            return EventParts([Delta((index, "content"), delta["content"], "text", REASONING)])
        if dig(event, "step", "type") == "function_call":
            self._tools[index] = str(event["step"].get("name"))
        self.ended |= kind in ("interaction.completed", "error")
        return EventParts((), [()] if self.ended else [(index,)] if kind == "step.stop" else (), True)

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        piece = {"type": "text", "text": text} if channel[1] == "content" else text
        return sse({**latest, "delta": {**latest["delta"], channel[1]: piece}}, named=False)

    def fail(self, status: int, message: str) -> bytes:
        return sse({"event_type": "error", "error": {"code": str(status), "message": message}}, named=False)


INTERACTIONS = Dialect(
    "interactions",
    re.compile(r"/interactions(?:/[^/]+){0,2}\Z"),
    Fields({**_SHARED, "previous_interaction_id": REFERENCE, "cached_content": REFERENCE}),
    _REPLY,
    InteractionEvents,
    gemini_error,
    tools=("tools",),
    system=("system_instruction",),
    history="input",
    speaker=_speaker,
    person=(),
    continues=(("previous_interaction_id",), ("cached_content",)),
    wants_json=lambda body: body.get("response_format"),
    strict_schemas=_strict_schemas,
    teach=_teach,
    model_speaks=True,
    base_lacks_version=True,
    path_link=re.compile(r"/interactions/(?P<stored>[^/:]+)(?P<container>)"),
)
