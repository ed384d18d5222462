"""Telling what people and programmers write from what a generator makes."""

import re

from maskwire.detect.patterns import regex

_WORD = regex(
    r"[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}(?![a-z])"
    r"|(?<![A-Za-z0-9])[a-z]{1,2}(?=[A-Z][a-z]{2}|[_.-]|$)|(?:To|Of|Is|In|On|Id|By|As|At|Or|If|No|Db)(?![a-z])"
)
_UNSPEAKABLE = regex(r"(?i:[^aeiouy]{6}|\A[^aeiouy]{5,}\Z|q[^ul]|[jv][bcdfghjkmnqvwxz]{2})|\A[A-Z][^aeiouyA-Z]{2,}\Z")
_DIGIT_RUN = regex(r"[0-9]+")
_TECHNICAL_NUMBER = regex(
    r"(?<=[A-Za-z])(?:8|16|32|64|128|256|512|2048|25519)(?![0-9a-z])|(?<=[a-z])2(?=[A-Z]+[a-z]{3})"
)
_TOKEN = regex(r"[\w+/=.~:|$%!@#*^-]+", re.ASCII)
_UUID = regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_CASE_CHANGE = regex(r"[a-z][A-Z]")


def reads_as_words(value: str, share: float = 0.7) -> bool:
    """Whether at least this share of a string's letters make up words, as in an identifier."""
    letters = sum(map(str.isalpha, value))
    spoken = sum(len(word) for word in _WORD.findall(value) if not _UNSPEAKABLE.search(word))
    if not spoken >= share * letters > 0:
        return False
    return len(_DIGIT_RUN.findall(_TECHNICAL_NUMBER.sub("", value))) <= 1 + len(value) // 24


def looks_generated(value: str, shortest: int) -> bool:
    value = value.replace("%3D", "=")
    if len(value) < shortest or not _TOKEN.fullmatch(value) or len(set(value)) < 7:
        return False
    if _UUID.search(value):
        return True
    pieces = re.split(r"[-_./:|+]", value)
    longest = max(pieces, key=len)
    if longest.isdigit() or (reads_as_words(longest, 0.8) if len(longest) >= 16 else reads_as_words(value)):
        return False
    uneven = _DIGIT_RUN.search(value) or len(_CASE_CHANGE.findall(value)) >= 2 or len(longest) >= 16
    return bool(uneven) and (len(longest) >= 8 or len(pieces) >= 3)
