"""Gemini's own API: generating content, counting tokens and cached content. Its keys come in camel or snake case."""

import re
from collections.abc import Iterator
from dataclasses import replace

from maskwire.conversation.outline import Memory, Speaker
from maskwire.dialects.codec import Json, dig, dumps, objects
from maskwire.dialects.dialect import NOTE, Channel, Delta, Dialect, EventParts, Events, sse
from maskwire.dialects.parts import GEMINI_PARTS, GEMINI_RESULT_PARTS
from maskwire.dialects.shapes import (
    CALL_DATA,
    DATA,
    ID,
    MEDIA,
    REASONING,
    REFERENCE,
    REMOTE,
    TEXT,
    THOUGHT_SIGNATURE,
    UNTOUCHED,
    Choice,
    Fields,
    Role,
    Shape,
    ids,
)


def _snake(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def _both(**fields: Shape) -> dict[str, Shape]:
    return {spelling: shape for key, shape in fields.items() for spelling in (key, _snake(key))}


def _get(node: Json, *keys: str) -> Json:
    for key in keys:
        node = dig(node, key) or dig(node, _snake(key))
    return node


_MEDIA = Fields(_both(mimeType=ID, data=MEDIA, fileUri=MEDIA))
_MEDIA_FIELDS = _both(inlineData=_MEDIA, fileData=_MEDIA, thoughtSignature=THOUGHT_SIGNATURE)
_ATTACHMENT = Fields(_MEDIA_FIELDS, stand_in=GEMINI_PARTS)
# Vertex AI can stream a call's arguments in parts. They are not joined, so they keep their placeholders.
_CALL = Fields({**ids("id", "name"), "args": CALL_DATA}, REMOTE, tool="name")
_RESULT = Fields({**ids("id", "name"), "response": DATA, "parts": Fields(_MEDIA_FIELDS, stand_in=GEMINI_RESULT_PARTS)})
_PROVIDERS_TOOLS = _both(executableCode=REMOTE, codeExecutionResult=REMOTE, toolCall=REMOTE, toolResponse=REMOTE)


def _part(text: Role) -> Fields:
    fields = _both(text=text, thought=UNTOUCHED, functionCall=_CALL, functionResponse=_RESULT)
    return Fields({**_MEDIA_FIELDS, **_PROVIDERS_TOOLS, **fields})


_SAID, _THOUGHT, _STREAMED = _part(TEXT), _part(REASONING), _part(UNTOUCHED)


def _pick_part(part: dict[str, Json]) -> Fields:
    if not part.keys().isdisjoint(("inlineData", "inline_data", "fileData", "file_data")):
        return _ATTACHMENT
    return _THOUGHT if part.get("thought") else _SAID


CONTENT = Fields({"role": ID, "parts": Choice(_pick_part, TEXT)}, text=TEXT)
_TOOL = Fields(_both(functionDeclarations=Fields({"name": ID})))
_request = _both(
    model=ID,
    contents=CONTENT,
    systemInstruction=CONTENT,
    tools=_TOOL,
    toolConfig=Fields(_both(functionCallingConfig=Fields(_both(mode=ID, allowedFunctionNames=ID)))),
    cachedContent=REFERENCE,
    continuationToken=THOUGHT_SIGNATURE,
    safetySettings=UNTOUCHED,
    labels=DATA,
)
_REQUEST = Fields(_request)
_request |= _both(generateContentRequest=_REQUEST)


def _reply(content: Shape) -> Fields:
    candidate = Fields(
        _both(content=content, finishReason=ID, logprobsResult=UNTOUCHED, continuationToken=THOUGHT_SIGNATURE)
    )
    # `name` is that of cached content.
    return Fields(
        _both(
            candidates=candidate,
            name=REFERENCE,
            usageMetadata=UNTOUCHED,
            responseId=ID,
            modelVersion=ID,
            error=UNTOUCHED,
        )
    )


_STATUSES = {404: "NOT_FOUND", 502: "UNAVAILABLE", 503: "UNAVAILABLE", 504: "DEADLINE_EXCEEDED"}


def gemini_error(status: int, message: str) -> Json:
    name = _STATUSES.get(status, "INVALID_ARGUMENT" if status < 500 else "INTERNAL")
    return {"error": {"code": status, "message": message, "status": name}}


def _speaker(content: Json) -> Speaker:
    if dig(content, "role") == "model":
        return Speaker.ASSISTANT
    parts = objects(dig(content, "parts"))
    return Speaker.TOOL if parts and all(_get(part, "functionResponse") for part in parts) else Speaker.USER


def _strict_schemas(body: Json) -> Iterator[Json]:
    yield from (_get(body, "generationConfig", key) for key in ("responseSchema", "responseJsonSchema"))
    declared = (
        function for tool in objects(body.get("tools")) for function in objects(_get(tool, "functionDeclarations"))
    )
    yield from (function.get("parameters") or _get(function, "parametersJsonSchema") for function in declared)


def _teach(body: Json) -> None:
    # The API takes no instruction beside cached content.
    if _get(body, "cachedContent") or "contents" not in body:
        return
    key = "system_instruction" if "system_instruction" in body else "systemInstruction"
    instruction = body.get(key) or {}
    instruction = {"parts": [{"text": instruction}]} if type(instruction) is str else instruction
    if type(instruction) is not dict:
        return
    parts = instruction.get("parts") or []
    body[key] = {**instruction, "parts": [*(parts if type(parts) is list else [parts]), {"text": NOTE}]}


class GeminiEvents(Events):
    """A channel is the candidate's index and whether its text is a thought. Calls come whole."""

    shape = _reply(Fields({"role": ID, "parts": _STREAMED}))

    def __init__(self) -> None:
        self._open: set[Json] = set()

    def read(self, event: dict[str, Json]) -> EventParts:
        deltas: list[Delta] = []
        closed: list[Channel] = []
        has_more = False
        for candidate in event.get("candidates") or ():
            index = candidate.get("index", 0)
            for part in dig(candidate, "content", "parts") or ():
                if "text" in part:
                    is_thought = bool(part.get("thought"))
                    deltas.append(Delta((index, is_thought), part, "text", REASONING if is_thought else TEXT))
                has_more |= not part.keys() <= {"text", "thought"}
            has_more |= not candidate.keys() <= {"index", "content"}
            if candidate.get("finishReason"):
                closed.append((index,))
                self._open.discard(index)
            else:
                self._open.add(index)
            self.ended = not self._open
        return EventParts(deltas, closed, has_more)

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        part = {"text": text} | ({"thought": True} if channel[1] else {})
        return sse({"candidates": [{"index": channel[0], "content": {"role": "model", "parts": [part]}}]}, named=False)

    def fail(self, status: int, message: str) -> bytes:
        # Not as an event: this is how the API does it, and the only form in which its JavaScript SDK sees an error.
        return dumps(gemini_error(status, message)) + b"\n\n"


GEMINI = Dialect(
    "gemini",
    re.compile(r":(?:generateContent|streamGenerateContent)\Z|/cachedContents(?:/[^/]+)?\Z"),
    _REQUEST,
    _reply(CONTENT),
    GeminiEvents,
    gemini_error,
    tools=("tools",),
    system=("systemInstruction", "system_instruction"),
    history="contents",
    speaker=_speaker,
    person=(),
    continues=(("cachedContent",), ("cached_content",)),
    reasons=lambda body: _get(body, "generationConfig", "thinkingConfig"),
    wants_json=lambda body: _get(body, "generationConfig", "responseMimeType") == "application/json",
    strict_schemas=_strict_schemas,
    teach=_teach,
    model_speaks=True,
    base_lacks_version=True,
    array_stream=re.compile(r":streamGenerateContent\Z"),
)
# Counting takes `contents` alone, and so no note.
GEMINI_TOKENS = replace(GEMINI, path=re.compile(r":countTokens\Z"), teach=None, model_speaks=False)

_embedding = _both(model=ID, content=CONTENT, taskType=ID)
_embedding["requests"] = Fields(_embedding)
GEMINI_EMBEDDINGS = Dialect(
    "embeddings",
    re.compile(r":(?:embedContent|batchEmbedContents)\Z"),
    Fields(_embedding),
    error=gemini_error,
    base_lacks_version=True,
    memory=Memory.VECTORS,
)
