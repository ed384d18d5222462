"""OpenAI's Responses, with stored responses, conversations and compaction."""

import re
from collections.abc import Iterable, Iterator

from maskwire.conversation.outline import Speaker
from maskwire.dialects.chat import END_USERS
from maskwire.dialects.codec import Json, dig, objects
from maskwire.dialects.dialect import (
    NOTE,
    Channel,
    Delta,
    Dialect,
    EventParts,
    Events,
    leading,
    openai_error,
    sse,
    with_note,
)
from maskwire.dialects.parts import RESPONSES_PARTS
from maskwire.dialects.shapes import (
    ARGUMENTS,
    CALL_DATA,
    CONTAINER,
    CREDENTIAL,
    DATA,
    ENCRYPTED,
    ID,
    ITEM_ID,
    MEDIA,
    REASONING,
    REFERENCE,
    REMOTE,
    RESULT,
    SCRIPT,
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

_IDS = {**ids("type", "role", "call_id", "status", "phase", "container_id", "approval_request_id"), "id": ITEM_ID}
_NAMED = {**_IDS, **ids("name", "namespace")}
_MEDIA: dict[str, Shape] = {**ids("type", "file_id"), "image_url": MEDIA, "file_data": MEDIA, "file_url": MEDIA}


def _parts(text: Role) -> Choice:
    media = Fields({**_MEDIA, "input_audio": Fields({"data": MEDIA})}, stand_in=RESPONSES_PARTS)
    parts = dict.fromkeys(["input_image", "input_file", "input_audio"], media)
    parts["computer_screenshot"] = Fields(_MEDIA)
    parts["encrypted_content"] = Fields({"type": ID, "encrypted_content": ENCRYPTED})
    citation = Fields(ids("type", "file_id", "container_id"))
    return by_type(
        parts, Fields({"type": ID, "text": text, "refusal": text, "annotations": citation, "logprobs": UNTOUCHED}), text
    )


_tool_fields: dict[str, Shape] = {
    **ids("type", "name", "server_label", "connector_id", "vector_store_ids"),
    "container": Fields(
        {**ids("type", "file_ids"), "network_policy": Fields({"domain_secrets": Fields({"value": CREDENTIAL})})},
        text=ID,
    ),
}
_tool_fields["environment"] = _tool_fields["container"]
_MCP_TOOL = Fields({**_tool_fields, "authorization": CREDENTIAL, "headers": CREDENTIAL})
TOOL = by_type({"mcp": _MCP_TOOL}, Fields(_tool_fields))
_tool_fields["tools"] = TOOL  # a namespace

_REMOTE = Fields({**_NAMED, "server_label": ID, "fingerprint": UNTOUCHED, "encrypted_content": ENCRYPTED}, REMOTE)
_ACTION = Fields({"type": ID}, CALL_DATA)
_LOCAL = Fields(
    {**_IDS, "action": _ACTION, "actions": _ACTION, "operation": _ACTION, "arguments": ARGUMENTS}, tool="type"
)
_OUTPUT = Fields({**_NAMED, "output": _parts(RESULT)})
_TOOL_LIST = Fields({**_IDS, "tools": TOOL})


def _runs_remotely(item: Json) -> bool:
    return str(dig(item, "environment", "type")).startswith("container") or dig(item, "execution") == "server"


_EITHER = Choice(lambda item: _REMOTE if _runs_remotely(item) else _LOCAL)
_REFERENCE = Fields({"type": ID, "id": REFERENCE})
_SAID = _parts(TEXT)
_MESSAGE = Fields({**_OUTPUT.fields, "name": UNKNOWN, "namespace": UNKNOWN, "content": _SAID})  # and unknown items
_REASONING = Fields(
    {**_IDS, "encrypted_content": ENCRYPTED, "summary": _parts(REASONING), "content": _parts(REASONING)}
)
_STORED_REASONING = Fields({**_REASONING.fields, "id": REFERENCE})
_ITEMS = by_type(
    {
        "function_call": Fields({**_NAMED, "arguments": ARGUMENTS}, tool="name"),
        "custom_tool_call": Fields({**_NAMED, "input": SCRIPT}, tool="name"),
        **dict.fromkeys(["local_shell_call", "apply_patch_call", "computer_call"], _LOCAL),
        **dict.fromkeys(["shell_call", "tool_search_call"], _EITHER),
        **dict.fromkeys(
            [
                "function_call_output",
                "custom_tool_call_output",
                "local_shell_call_output",
                "apply_patch_call_output",
                "shell_call_output",
                "computer_call_output",
            ],
            _OUTPUT,
        ),
        **dict.fromkeys(["additional_tools", "tool_search_output", "configuration_update"], _TOOL_LIST),
        **dict.fromkeys(
            [
                "web_search_call",
                "file_search_call",
                "code_interpreter_call",
                "program",
                "program_output",
                "compaction",
                "compaction_summary",
            ],
            _REMOTE,
        ),
        **dict.fromkeys(["mcp_call", "mcp_list_tools", "mcp_approval_request"], _REMOTE),
        "image_generation_call": Fields({**_IDS, "result": UNTOUCHED}, REMOTE),
        "reasoning": Choice(
            lambda item: _REASONING if item.get("encrypted_content") or item.get("content") else _STORED_REASONING
        ),
        "item_reference": _REFERENCE,
    },
    _MESSAGE,
)
ITEM = Choice(lambda item: _REFERENCE if len(item) == 1 and "id" in item else _ITEMS.pick(item), TEXT)


def _variables(variables: dict[str, Json]) -> Fields:
    files = [name for name, value in variables.items() if dig(value, "type") in ("input_image", "input_file")]
    return Fields(dict.fromkeys(filter(str.isidentifier, files), _SAID), DATA)


_SHARED: dict[str, Shape] = {
    "model": ID,
    "instructions": Choice(ITEM.pick, RESULT),
    "tools": TOOL,
    "tool_choice": TOOL,
    "text": Fields({"format": Fields(ids("type", "name"))}),
    "prompt": Fields({**ids("id", "version"), "variables": Choice(_variables)}),
    "conversation": Fields({"id": CONTAINER}, text=CONTAINER),
    "metadata": DATA,
    **END_USERS,
}
_RESPONSE = Fields(
    {
        **_SHARED,
        **ids("object", "status", "previous_response_id", "first_id", "last_id"),
        "id": REFERENCE,
        "output": ITEM,
        "data": ITEM,
        "usage": UNTOUCHED,
    }
)
# One stored item can be fetched on its own.
REPLY = Choice(lambda reply: ITEM.pick(reply) if "type" in reply else _RESPONSE)


def _speaker(item: Json) -> Speaker:
    role, kind = dig(item, "role"), str(dig(item, "type"))
    if kind == "additional_tools":
        return Speaker.TOOLS
    if role in ("system", "developer"):
        return Speaker.SYSTEM
    if role or isinstance(item, str):
        return Speaker.ASSISTANT if role == "assistant" else Speaker.USER
    return Speaker.TOOL if kind.endswith(("_output", "_response")) else Speaker.ASSISTANT


def _strict_schemas(body: Json) -> Iterator[Json]:
    yield dig(body, "text", "format", "schema")
    tools = objects(body.get("tools"))
    tools += [tool for item in objects(body.get("input")) if "tools" in item for tool in objects(item["tools"])]
    tools += [tool for namespace in tools for tool in objects(namespace.get("tools"))]
    # A function here is strict unless it says otherwise.
    yield from (tool.get("parameters") for tool in tools if tool.get("strict") is not False)


def _teach(body: Json) -> None:
    items = body.get("input")
    count = leading(items, _speaker) if isinstance(items, list) else 0
    if count and not body.get("instructions") and not body.get("previous_response_id") and not body.get("conversation"):
        items.insert(count, {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": NOTE}]})
    elif (
        "items" not in body
        and not (body.get("prompt") and not body.get("instructions"))
        and ("input" in body or "model" in body)
    ):
        body["instructions"] = with_note(body.get("instructions"))


# The stem of each kind of delta event: its role, and the key that numbers its parts.
_STREAMS = {
    "response.output_text": (TEXT, "content_index"),
    "response.refusal": (TEXT, "content_index"),
    "response.reasoning_text": (REASONING, "content_index"),
    "response.reasoning_summary_text": (REASONING, "summary_index"),
    "response.function_call_arguments": (ARGUMENTS, ""),
    "response.custom_tool_call_input": (SCRIPT, ""),
    "response.shell_call_command": (SCRIPT, "command_index"),
    "response.apply_patch_call_operation_diff": (SCRIPT, ""),
    "response.audio.transcript": (TEXT, ""),
}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed", "error")


class ResponseEvents(Events):
    must_end = True

    def __init__(self) -> None:
        self._items: dict[Json, Json] = {}
        self._response: Json = {}
        self._current: Json = {}
        self.shape = Choice(self._shape_of)

    def _role(self, stem: str, index: Json) -> Role:
        return UNTOUCHED if stem not in _STREAMS or _runs_remotely(self._items.get(index)) else _STREAMS[stem][0]

    def _tool(self, index: Json) -> str:
        return str(dig(self._items.get(index), "name") or dig(self._items.get(index), "type"))

    def _shape_of(self, event: dict[str, Json]) -> Fields:
        """Whole texts are repeated in `.done` events, in finished parts and items, and in the response."""
        role = self._role(str(event.get("type")).rpartition(".")[0], event.get("output_index"))
        copies = dict.fromkeys(["text", "refusal", "arguments", "input", "command", "diff"], role)
        return Fields({**copies, "item": ITEM, "part": _SAID, "response": _RESPONSE, "annotation": DATA}, UNTOUCHED)

    def read(self, event: dict[str, Json]) -> EventParts:
        kind, index = event.get("type", ""), event.get("output_index")
        self._current = event
        stem, _, stage = kind.rpartition(".")
        if stem in _STREAMS:
            role, numbered = _STREAMS[stem]
            channel = (index, stem, event.get(numbered))
            if stage == "done":
                return EventParts((), [channel], True)
            if stage == "delta" and not role.is_call:
                return EventParts([Delta(channel, event, "delta", role)])
            if stage == "delta" and self._role(stem, index) is role:
                return EventParts([Delta(channel, event, "delta", role, self._tool(index))])
        elif kind == "response.output_item.added":
            self._items[index] = event.get("item")
        elif kind == "response.output_item.done":
            return EventParts((), [(index,)], True)
        elif kind == "response.created":
            self._response = event.get("response")
        elif kind in _ENDINGS:
            self.ended = True
            return EventParts((), [()], True)
        return EventParts(has_other_text=stage != "delta")

    def citations(self, event: dict[str, Json]) -> Iterable[tuple[Channel, Json]]:
        return [
            ((event.get("output_index"), "response.output_text", event.get("content_index")), [event.get("annotation")])
        ]

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        # Numbered as the event that it precedes, so that a client resuming after it is not sent it again.
        number = {key: self._current[key] for key in self._current.keys() & {"sequence_number"}}
        return sse({**latest, **number, "delta": text})

    def fail(self, status: int, message: str) -> bytes:
        # Codex reports the first of these, and the SDKs raise on the second.
        error = openai_error(status, message)["error"]
        code = "invalid_prompt" if status < 500 else "server_error"
        response = {
            "id": dig(self._response, "id"),
            "object": "response",
            "status": "failed",
            "output": [],
            "error": {"code": code, "message": message},
        }
        return sse({"type": "response.failed", "response": response}) + sse({**error, "type": "error", "error": error})


RESPONSES = Dialect(
    "responses",
    re.compile(r"/responses(?:/[^/]+){0,2}\Z|/conversations(?:/[^/]+){0,3}\Z"),
    Fields({**_SHARED, "input": ITEM, "items": ITEM, "previous_response_id": REFERENCE}),
    REPLY,
    ResponseEvents,
    tools=("tools",),
    system=("instructions",),
    history="input",
    speaker=_speaker,
    continues=(("previous_response_id",), ("conversation",)),
    reasons=lambda body: body.get("reasoning") and dig(body, "reasoning", "effort") != "none",
    wants_json=lambda body: dig(body, "text", "format", "type") in ("json_object", "json_schema"),
    strict_schemas=_strict_schemas,
    teach=_teach,
    model_speaks=True,
    resumes_after="starting_after",
    path_link=re.compile(
        r"/responses/(?!compact\b|input_tokens\b)(?P<stored>[^/]+)|/conversations/(?P<container>[^/]+)"
    ),
)
