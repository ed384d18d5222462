"""Turning phrases into what a scan looks for. Plain literals are used where they can be: they compile at once."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from maskwire.detect.labels.vocabulary import is_unspaced, without_accents
from maskwire.detect.patterns import regex
from maskwire.detect.scanner import as_words

# Shorter than this, a phrase would be found inside too many other words.
_STANDS_ALONE_BELOW = 7
# Shorter than this, a word before a capital would slow the scan of all code.
_TELLING_FROM = 5
_LATIN = regex(r"[\x00-\u024f]+")
_PART = regex(r"[^\s_.'’/()-]+")
# What may stand beside a single Chinese character that is a label: ASCII, or full-width punctuation.
_NO_CHARACTER = r"(?:[\x00-\x7f]|\xe3\x80[\x80-\x91]|\xef\xbc[\x88\x89\x8c\x9a\x9b]|\xef\xbb\xbf)"


class Triggers(NamedTuple):
    """Each ends with its phrase, one character after it, or within the identifier that holds it."""

    on_text: tuple[str, ...]
    on_words: tuple[str, ...]


_ESCAPED = [chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in range(256)]


def _literal(data: bytes) -> str:
    return data.decode("latin-1").translate(_ESCAPED)


def _within_identifiers(phrases: Iterable[str]) -> Iterable[str]:
    """Short labels that an identifier goes on after. They share patterns: one each would take seconds to compile."""
    spellings = {"".join(_PART.findall(without_accents(each))) for each in phrases if len(each) < _STANDS_ALONE_BELOW}
    words = sorted(word.lower() for word in spellings if word.isascii() and word.isalpha() and len(word) > 2)
    if words:  # `faxNumber`, `nhsno`, `DOBValue`
        yield f"(?i)(?:{'|'.join(words)})(?:num|n[or] |val)"
    if longer := [word for word in words if len(word) >= _TELLING_FROM]:  # `phoneHome`
        yield f"(?i:{'|'.join(longer)})[A-Z][a-z]"


def _in_latin(phrase: str, whole_words: bool) -> Iterable[str]:
    for spelling in {phrase, without_accents(phrase)}:
        written = as_words(spelling.encode())
        is_initials = all(len(part) == 1 for part in _PART.findall(spelling))
        joined = () if is_initials or whole_words else (as_words("".join(_PART.findall(spelling)).encode()),)
        for form in {written, as_words(" ".join(_PART.findall(spelling)).encode()), *joined}:
            if len(spelling) >= _STANDS_ALONE_BELOW and not whole_words:
                yield f"(?i){_literal(form)}"
                continue
            yield f"(?i){_literal(b' ' + form + b' ')}"
            if form.isalpha() and len(form) > 2 and not whole_words:  # the last word of `userDob`
                yield from (_literal(cased + b" ") for cased in (form.capitalize(), form.upper()))


def _in_other_script(phrase: str, whole_words: bool) -> Iterable[str]:
    if is_unspaced(phrase) and len(phrase) == 1 and not whole_words:
        yield f"(?:^|{_NO_CHARACTER}){phrase}{_NO_CHARACTER}"
    else:
        yield from (f"(?i){_literal(cased.encode())}" for cased in (phrase, phrase.capitalize(), phrase.upper()))
    if is_unspaced(phrase) and len(phrase) == 2 and not whole_words:  # forms space short labels out
        yield from (_literal(space.join(phrase).encode()) for space in (" ", "\u3000"))


def triggers_for(phrases: Collection[str], whole_words: bool = False) -> Triggers:
    """Unless `whole_words`, a phrase is also found as a part of an identifier or a compound."""
    on_text: set[str] = set()
    on_words = set(() if whole_words else _within_identifiers(phrases))
    for phrase in phrases:
        if _LATIN.fullmatch(phrase):
            on_words.update(_in_latin(phrase, whole_words))
        else:
            on_text.update(_in_other_script(phrase, whole_words))
    return Triggers(tuple(sorted(on_text)), tuple(sorted(on_words)))


def any_of(phrases: Iterable[str]) -> str:
    """One pattern for phrases in Latin letters, with or without their accents, for Hyperscan and `re` alike."""
    spellings = {spelling for phrase in phrases for spelling in (phrase, without_accents(phrase))}
    patterns = {"[ _.-]?".join(map(re.escape, _PART.findall(spelling))) for spelling in spellings}
    return f"(?i:{'|'.join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern)))})"
