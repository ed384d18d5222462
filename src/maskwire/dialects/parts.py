"""How each API spells a text and a picture among the parts of a message."""

import base64
from collections.abc import Callable
from typing import NamedTuple

from maskwire.attachments.content import MaskedPicture
from maskwire.dialects.codec import Json

Part = dict[str, Json]


class PartSpelling(NamedTuple):
    text: Callable[[str], Part]
    picture: Callable[[MaskedPicture], Part]


def _text(text: str) -> Part:
    return {"type": "text", "text": text}


def _url(picture: MaskedPicture) -> str:
    return f"data:{picture.media_type};base64,{picture.base64}"


def _source(picture: MaskedPicture) -> Part:
    return {"type": "base64", "media_type": picture.media_type, "data": picture.base64}


def _inline_picture(picture: MaskedPicture) -> Part:
    return {"inlineData": {"mimeType": picture.media_type, "data": picture.base64}}


def _inline_text(text: str) -> Part:
    return {"inlineData": {"mimeType": "text/plain", "data": base64.b64encode(text.encode()).decode()}}


CHAT_PARTS = PartSpelling(_text, lambda picture: {"type": "image_url", "image_url": {"url": _url(picture)}})
MESSAGES_PARTS = PartSpelling(_text, lambda picture: {"type": "image", "source": _source(picture)})
RESPONSES_PARTS = PartSpelling(
    lambda text: {"type": "input_text", "text": text},
    lambda picture: {"type": "input_image", "image_url": _url(picture), "detail": "auto"},
)
GEMINI_PARTS = PartSpelling(lambda text: {"text": text}, _inline_picture)
# A function's result has no parts for text.
GEMINI_RESULT_PARTS = PartSpelling(_inline_text, _inline_picture)
INTERACTIONS_PARTS = PartSpelling(
    _text, lambda picture: {"type": "image", "mime_type": picture.media_type, "data": picture.base64}
)
