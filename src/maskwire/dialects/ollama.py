"""Ollama's own API."""

import re
from dataclasses import replace

from maskwire.dialects import chat
from maskwire.dialects.codec import Json, dig, dumps, objects
from maskwire.dialects.dialect import Channel, Delta, EventParts, Events, with_note
from maskwire.dialects.plain import EMBEDDINGS
from maskwire.dialects.shapes import ID, MEDIA, PROMPT, REASONING, TEXT, UNTOUCHED, Choice, Fields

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


def _error(_: int, message: str) -> Json:
    return {"error": message}


def _teach(body: Json) -> None:
    """A system prompt in the request replaces the Modelfile's, so without one the note follows the first words."""
    messages = objects(body.get("messages"))
    if messages and type(dig(messages[0], "content")) is str:
        messages[0]["content"] = with_note(messages[0]["content"])
    elif body.get("system"):
        body["system"] = with_note(body["system"])
    elif body.get("prompt") and not body.get("raw") and not body.get("suffix"):
        body["prompt"] = with_note(body["prompt"])


_GENERATE = {"prompt": TEXT, "system": TEXT, "suffix": TEXT, "images": MEDIA, "context": PROMPT}
OLLAMA = replace(
    chat.CHAT,
    name="ollama",
    path=re.compile(r"/api/chat\Z"),
    request=Fields({**chat.CHAT.request.fields, "messages": _OLLAMA_MESSAGE, **_GENERATE}),
    reply=Fields(
        {"model": ID, "message": _OLLAMA_MESSAGE, "response": TEXT, "thinking": REASONING, "context": UNTOUCHED}
    ),
    events=OllamaEvents,
    error=_error,
    system=("system",),
    reasons=lambda body: body.get("think"),
    wants_json=lambda body: body.get("format"),
    strict_schemas=lambda body: [body.get("format")],
    teach=_teach,
)
OLLAMA_GENERATE = replace(OLLAMA, path=re.compile(r"/api/generate\Z"), history="prompt")
OLLAMA_EMBEDDINGS = replace(EMBEDDINGS, path=re.compile(r"/api/embed(?:dings)?\Z"), error=_error)
