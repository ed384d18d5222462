"""Embeddings, moderations, credentials for the provider, and every JSON endpoint that no dialect knows."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from maskwire.conversation.outline import Memory
from maskwire.dialects import chat
from maskwire.dialects.codec import Json, dig
from maskwire.dialects.dialect import Channel, Delta, Dialect, EventParts, Events, sse
from maskwire.dialects.gemini import gemini_error
from maskwire.dialects.messages import anthropic_error
from maskwire.dialects.shapes import CREDENTIAL, END_USER, ID, MEDIA, OPEN, PROMPT, UNSURE, Fields

_UNFINISHED = re.compile(r"<[A-Z_]{0,40}[0-9]{0,9}\Z")
_PIECES = ("text", "delta", "content", "partial_json", "arguments", "thinking", "transcript", "completion")
_NUMBERS_ITS_PART = ("type", "index", "output_index", "content_index", "item_id")
_DEEPEST = 8


def _strings(node: Json, path: Channel) -> Iterator[tuple[Channel, dict[str, Json]]]:
    """The path to each string in an object, and that object."""
    children = node.items() if type(node) is dict else enumerate(node) if type(node) is list else ()
    for key, child in children if len(path) < _DEEPEST else ():
        if type(child) is not str:
            yield from _strings(child, (*path, key))
        elif type(node) is dict:
            yield (*path, key), node


class UnknownEvents(Events):
    """A string is a piece of a longer text if it stands in a delta, or once it has ended inside a placeholder."""

    shape = UNSURE

    def __init__(self) -> None:
        self._channels: set[Channel] = set()

    def read(self, event: dict[str, Json]) -> EventParts:
        part, deltas = str([event.get(key) for key in _NUMBERS_ITS_PART]), []
        is_delta = "delta" in str(event.get("type"))
        for path, holder in _strings(event, ()):
            channel, key = (part, *path), path[-1]
            is_piece = key in _PIECES and (is_delta or "delta" in path)
            if is_piece or channel in self._channels or _UNFINISHED.search(holder[key][-60:]):
                self._channels.add(channel)
                deltas.append(Delta(channel, holder, key, UNSURE))
        return EventParts(deltas, () if deltas or event.get("type") == "ping" else [()], True)

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        event = deepcopy(latest)
        for path, holder in _strings(event, ()):
            if (channel[0], *path) in self._channels:
                holder[path[-1]] = text if path == channel[1:] else ""
        return sse(event, named=type(dig(event, "type")) is str)


_IMAGE = Fields({"image_url": MEDIA}, OPEN, OPEN)
OTHER = Dialect(
    "other",
    re.compile(""),
    Fields({"model": ID, "images": _IMAGE, "mask": _IMAGE}, OPEN),
    UNSURE,
    UnknownEvents,
    memory=Memory.CALLER,
)
OTHER_ANTHROPIC = replace(OTHER, error=anthropic_error, base_lacks_version=True)
OTHER_GEMINI = replace(OTHER, error=gemini_error, base_lacks_version=True)

_CREDENTIALS = (
    "assertion",
    "subject_token",
    "refresh_token",
    "code",
    "code_verifier",
    "client_id",
    "client_secret",
    "auth",
)
CREDENTIALS = replace(
    OTHER_ANTHROPIC,
    path=re.compile(r"/oauth/token\Z|/vaults/[^/]+/credentials(?:/[^/]+)?\Z"),
    request=Fields(dict.fromkeys(_CREDENTIALS, CREDENTIAL), OPEN),
)

EMBEDDINGS = Dialect(
    "embeddings",
    re.compile(r"/(?:embeddings|embed)\Z"),
    Fields({"model": ID, "input": PROMPT, "prompt": PROMPT, "user": END_USER}),
    memory=Memory.VECTORS,
)
MODERATIONS = Dialect(
    "moderations",
    re.compile(r"/moderations\Z"),
    Fields({"model": ID, "input": chat.content(PROMPT)}),
    memory=Memory.NONE,
)
