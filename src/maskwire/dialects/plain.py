"""Embeddings, Ollama's own API, and every other JSON endpoint."""

import re
from dataclasses import replace

from maskwire.dialects import chat
from maskwire.dialects.codec import Json, dumps
from maskwire.dialects.dialect import Channel, Delta, Dialect, EventParts, Events
from maskwire.dialects.messages import MESSAGES, anthropic_error
from maskwire.dialects.shapes import DATA, ID, MEDIA, PROMPT, REASONING, TEXT, UNTOUCHED, Choice, Fields

_IMAGE = Fields({"image_url": MEDIA}, DATA, DATA)
OTHER = Dialect("other", re.compile(""), Fields({"model": ID, "images": _IMAGE, "mask": _IMAGE}, DATA), DATA)
_BATCH = Fields({"params": MESSAGES.request}, DATA, DATA)
OTHER_ANTHROPIC = replace(
    OTHER, request=Fields({"model": ID, "requests": _BATCH}, DATA), error=anthropic_error, base_lacks_version=True
)

EMBEDDINGS = Dialect(
    "embeddings", re.compile(r"/(?:embeddings|embed)\Z"), Fields({"model": ID, "input": PROMPT, "prompt": PROMPT})
)
MODERATIONS = Dialect(
    "moderations", re.compile(r"/moderations\Z"), Fields({"model": ID, "input": chat.content(PROMPT)})
)

_OLLAMA_MESSAGE = Choice(
    lambda message: Fields({**chat.MESSAGE.pick(message).fields, "images": MEDIA, "tool_name": ID})
)


class OllamaEvents(Events):
    """One JSON object a line. Tool calls come whole."""

    must_end = True
    shape = Fields({"message": Fields({"tool_calls": chat.TOOL_CALL}, UNTOUCHED)}, UNTOUCHED)

    def read(self, event: dict[str, Json]) -> EventParts:
        self.ended = bool(event.get("done") or "error" in event)
        holder = event.get("message", event)
        roles = {"content": TEXT, "response": TEXT, "thinking": REASONING}
        deltas = [Delta((key,), holder, key, role) for key, role in roles.items() if key in holder]
        return EventParts(deltas, [()] if self.ended else (), "tool_calls" in holder)

    def carry(self, channel: Channel, latest: dict[str, Json], text: str) -> bytes:
        piece = (
            {"message": {"role": "assistant", "content": "", channel[0]: text}}
            if "message" in latest
            else {"response": "", channel[0]: text}
        )
        return dumps({**latest, **piece}) + b"\n"

    def fail(self, status: int, message: str) -> bytes:
        return dumps({"error": message}) + b"\n"


OLLAMA = replace(
    chat.CHAT,
    name="ollama",
    path=re.compile(r"/api/(?:chat|generate)\Z"),
    request=Fields(
        {**chat.CHAT.request.fields, "messages": _OLLAMA_MESSAGE, "prompt": TEXT, "images": MEDIA, "context": PROMPT}
    ),
    reply=Fields({"message": _OLLAMA_MESSAGE, "response": TEXT}),
    events=OllamaEvents,
    error=lambda _, message: {"error": message},
)
