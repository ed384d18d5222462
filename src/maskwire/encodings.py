"""Turning the bytes of a user's file into text."""

from typing import NamedTuple

from maskwire.errors import MaskwireError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(data: bytes, name: str) -> Decoded:
    """`name` says in an error what was read."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise MaskwireError(f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark")
    return Decoded(text, match.encoding)
