"""Turning the bytes of a user's file into text."""

from collections.abc import Iterator
from typing import NamedTuple

from maskwire.errors import MaskwireError

_WESTERN = "windows-1252"
# What Windows and older programs write in the languages that maskwire reads.
_REGIONAL = (_WESTERN, "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "windows-1251")


class Decoded(NamedTuple):
    text: str
    encoding: str


def _likely_encodings(data: bytes, is_prose: bool) -> Iterator[str]:
    yield "utf-8"
    if is_prose:
        import chardet

        yield chardet.detect(data, include_encodings=_REGIONAL, max_bytes=len(data))["encoding"] or _WESTERN
    yield _WESTERN


def decoded(data: bytes, name: str, is_prose: bool = True) -> Decoded:
    """By its byte order mark, or else in the first encoding that fits. `name` says in an error what was read.

    A file of settings has too few words to tell a language by, and a wrong guess would change its passwords.
    """
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=_likely_encodings(data, is_prose))
    text, encoding = found.unicode_markup, (found.original_encoding or "utf-8").lower()
    is_known = encoding.startswith(("utf-", "big5", "euc")) or encoding in _REGIONAL
    if text is None or "\0" in text or found.contains_replacement_characters or not is_known:
        raise MaskwireError(f"{name} is not text in UTF-8, a Windows code page, or UTF-16 with a byte order mark")
    return Decoded(text, encoding)
