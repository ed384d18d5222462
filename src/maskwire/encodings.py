"""Turning the bytes of a user's file into text."""

from typing import NamedTuple

from maskwire.errors import MaskwireError

_WITHOUT_MARK = ["utf-8", "windows-1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(data: bytes, name: str) -> Decoded:
    """By its byte order mark, or else in the first encoding that fits. `name` says in an error what was read."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=_WITHOUT_MARK)
    text, encoding = found.unicode_markup, found.original_encoding or "utf-8"
    if (
        text is None
        or "\0" in text
        or found.contains_replacement_characters
        or not encoding.startswith(("utf-", "windows-1252"))
    ):
        raise MaskwireError(f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark")
    return Decoded(text, encoding)
