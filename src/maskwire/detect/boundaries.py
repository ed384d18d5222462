"""Whether a known value stands in a text on its own, or is only a part of a word or of an identifier."""

import re

from maskwire.detect.patterns import regex

_AFTER_ESCAPE = regex(r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\[\d\dm)|(?<=;\d\dm)|(?<=\[\dm)")
_IN_CODE_BEFORE = regex(r"(?<=[_/$])|(?<=\w\.)|(?<=::)")
_IN_CODE_AFTER = regex(r"[_/(]|\.[A-Za-z_]|::", re.ASCII)


def _joins(left: str, right: str) -> bool:
    """Whether two characters belong to one word. Chinese and Japanese put no spaces between words."""
    return left.isalnum() and right.isalnum() and left < "\u2e80" and right < "\u2e80"


def stands_alone(text: str, start: int, end: int) -> bool:
    if start and _joins(text[start - 1], text[start]) and not _AFTER_ESCAPE.match(text, start):
        return False
    return not _joins(text[end - 1], text[end : end + 1])


def is_in_identifier(text: str, start: int, end: int) -> bool:
    """Or in a path."""
    return bool(_IN_CODE_BEFORE.match(text, start) or _IN_CODE_AFTER.match(text, end))
