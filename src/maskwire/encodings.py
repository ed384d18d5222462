"""Turning the bytes of a user's file into text."""

from typing import NamedTuple

from maskwire.errors import MaskwireError

_WESTERN = "windows-1252"
# What Windows and older programs write in the languages that maskwire reads.
_REGIONAL = (_WESTERN, "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "windows-1251", "koi8-r", "cp866")
_REPLACEMENT = "\ufffd"


class Decoded(NamedTuple):
    text: str
    encoding: str


def _guessed_encoding(data: bytes, is_prose: bool) -> str:
    """A stray byte must not make all of a file Western: garbled words would hide their values from the rules."""
    lenient = data.decode(errors="replace")
    strays = lenient.count(_REPLACEMENT)
    if not strays or 2 * strays <= len(lenient) - len(lenient.encode("ascii", "ignore")):
        return "utf-8"
    if not is_prose:
        return _WESTERN
    import chardet

    return (chardet.detect(data, include_encodings=_REGIONAL, max_bytes=len(data))["encoding"] or _WESTERN).lower()


def decoded(data: bytes, name: str, is_prose: bool = True) -> Decoded:
    """By its byte order mark, or else by its content. `name` says in an error what was read.

    A file of settings has too few words to tell a language by, and a wrong character would change its passwords.
    """
    from bs4.dammit import EncodingDetector

    data, marked = EncodingDetector.strip_byte_order_mark(data)
    encoding = marked or _guessed_encoding(data, is_prose)
    text = data.decode(encoding, "replace")
    strays = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
    if "\0" in text or strays > (2 + len(text) // 100 if is_prose else 0):
        raise MaskwireError(f"{name} is not text in UTF-8, a Windows code page, or UTF-16 with a byte order mark")
    return Decoded(text, encoding)
