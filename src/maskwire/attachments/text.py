"""Files that have no signature: text, or else nothing that can be read."""

import re

from maskwire.attachments.content import UnreadableError
from maskwire.encodings import decoded
from maskwire.errors import MaskwireError

NOT_READABLE = "it is no text, picture, PDF, Office file or mail"
_BINARY = re.compile(r"[\x01-\x06\x0e-\x19]")
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[A-Za-z][\w-]*:.*\n(?:[ \t].*\n)*+)++")
_ONLY_IN_MAIL = re.compile(rb"(?im)^(?:MIME-Version|Content-Transfer-Encoding):")
_OFTEN_IN_MAIL = re.compile(rb"(?im)^(?:Received|Message-ID):")
_SENDER = re.compile(rb"(?im)^From:")


def is_mail(data: bytes) -> bool:
    headers = found[0] if (found := _HEADERS.match(data[:65536])) else b""
    return bool(_ONLY_IN_MAIL.search(headers) or (_OFTEN_IN_MAIL.search(headers) and _SENDER.search(headers)))


def text_in(data: bytes) -> str:
    try:
        text = decoded(data, "it").text
    except MaskwireError:
        raise UnreadableError(NOT_READABLE) from None
    if len(_BINARY.findall(text, 0, 4096)) * 50 > min(len(text), 4096):
        raise UnreadableError(NOT_READABLE)
    return text
