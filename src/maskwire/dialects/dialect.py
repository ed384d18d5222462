"""What a dialect has to say about its API."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from maskwire.conversation.outline import Memory, Speaker
from maskwire.dialects.codec import Json, dumps
from maskwire.dialects.shapes import UNKNOWN, Fields, Role, Shape

NOTE = (
    "Private values in this conversation appear as placeholders of the form <TYPE_N>. Each stands for one real "
    "value and is swapped back before anyone or any tool sees your output. Use them exactly as written, angle "
    "brackets included, wherever the value belongs, in tool calls too. Do not invent, alter or remark on them."
)

# One stream of text within a reply, such as a choice's content or one tool call's arguments.
Channel = tuple[Any, ...]


class Delta(msgspec.Struct, gc=False):
    """A piece of a channel's text, which is `holder[key]` in its event."""

    channel: Channel
    holder: dict[str, Json]
    key: str
    role: Role
    tool: str = ""


class EventParts(msgspec.Struct, gc=False):
    deltas: Sequence[Delta] = ()
    # Prefixes of the channels that the event closes.
    closes: Sequence[Channel] = ()
    has_other_text: bool = False


def openai_error(status: int, message: str) -> Json:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": "maskwire"}}


def sse(event: Json, named: bool = True) -> bytes:
    name = b"event: %s\n" % event["type"].encode() if named else b""
    return b"%sdata: %s\n\n" % (name, dumps(event))


class Events:
    """Reads the events of one stream. This base restores each event whole and knows of no deltas."""

    # The shape of an event, without its deltas.
    shape: Shape = UNKNOWN
    # Whether the stream has come to its proper end, and whether a stream must.
    ended = False
    must_end = False

    def read(self, event: dict[str, Json]) -> EventParts:
        return EventParts(has_other_text=True)

    def citations(self, event: dict[str, Json]) -> Iterable[tuple[Channel, Json]]:
        """Annotations whose offsets point into a channel's text."""
        return ()

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        """An event that delivers a held tail. `latest` is the channel's last event."""
        return b""

    def fail(self, status: int, message: str) -> bytes:
        return sse(openai_error(status, message), named=False)


def _nothing(_: Json) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str
    path: re.Pattern[str]
    request: Fields
    reply: Shape = UNKNOWN
    events: Callable[[], Events] = Events
    error: Callable[[int, str], Json] = openai_error
    # Top-level keys, in the order in which the model reads them.
    tools: tuple[str, ...] = ()
    system: tuple[str, ...] = ()
    history: str = ""
    speaker: Callable[[Json], Speaker] = lambda _: Speaker.USER
    # Where the application names the person, as a path of keys.
    person: tuple[tuple[str, ...], ...] = (("user",), ("safety_identifier",))
    # Where a request says that its history is with the provider, so that all of its messages are new.
    continues: tuple[tuple[str, ...], ...] = ()
    reasons: Callable[[Json], object] = _nothing
    wants_json: Callable[[Json], object] = _nothing
    strict_schemas: Callable[[Json], Iterable[Json]] = lambda _: ()
    teach: Callable[[Json], None] | None = None
    # Whether a reply holds the model's words, which are then recorded even if they hold no placeholder.
    model_speaks: bool = False
    # Whether its clients leave /v1 out of their base URL.
    base_lacks_version: bool = False
    # Ids of stored state that the path names, in a group called `stored` or `container`.
    path_link: re.Pattern[str] | None = None
    # The query parameter that resumes a stream after the event with that `sequence_number`.
    resumes_after: str = ""
    memory: Memory = Memory.CONVERSATION
    # Paths whose stream, unless it comes as events, is one JSON array.
    array_stream: re.Pattern[str] | None = None
    # Paths whose reply is JSON lines, whatever it is called.
    line_stream: re.Pattern[str] | None = None
    # The texts of the request's documents, in the order in which citations count them.
    documents: Callable[[Json], Sequence[str]] = lambda _: ()


def with_note(content: Json, text_type: str = "text") -> Json:
    """A system prompt with the note last."""
    if isinstance(content, list):
        return [*content, {"type": text_type, "text": NOTE}]
    return f"{content}\n\n{NOTE}" if content else NOTE


def leading(items: Json, speaker: Callable[[Json], Speaker]) -> int:
    """How many items at the start of a history belong to the system prompt."""
    return next((index for index, item in enumerate(items) if speaker(item).is_message), len(items))
