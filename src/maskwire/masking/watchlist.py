"""Values that were found once, and are looked for in new text with or without their label."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Protocol

import msgspec

from maskwire.detect.literals import KnownValues, counts_as_repeat, is_distinctive, is_worth_knowing
from maskwire.detect.spans import Span
from maskwire.detect.unexplained import Unexplained
from maskwire.masking.digests import Digests
from maskwire.masking.values import Form, Value

_WORD = re.compile(r"[0-9A-Za-z]+|[^\x00-\x7f]")
_HINT_LETTERS = 4
# So short that many words share a hint, and a hint gives no word away.
_HINT_HEX_DIGITS = 4


class Searcher(Protocol):
    def find(self, text: str, unexplained: Unexplained | None = None) -> Iterator[Span]: ...


class Contour(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Enough to find a value of which only a hash is kept: hints at its first and last word, and their offsets."""

    length: int
    first_hint: str
    first_start: int
    last_hint: str
    last_end: int
    is_distinctive: bool


class Known(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One spelling of a value. This is a stored format. With a `contour`, the text is a keyed hash."""

    text: str
    type: str
    # The placeholder of the value that it came with, so that a fork can tell whether to take it along.
    source: str = ""
    contour: Contour | None = None

    def __repr__(self) -> str:
        return f"<a known value of type {self.type}>"

    @property
    def is_distinctive_secret(self) -> bool:
        return self.type == "SECRET" and (self.contour.is_distinctive if self.contour else is_distinctive(self.text))


def _hint(digests: Digests, letters: str) -> str:
    return digests.of("hint", letters)[:_HINT_HEX_DIGITS]


def hashed(known: Known, digests: Digests) -> Known | None:
    """The form in which a value is watched for when it may not be stored."""
    words = list(_WORD.finditer(known.text))
    if not words or not is_worth_knowing(known.text, known.type):
        return None
    first, last = words[0], words[-1]
    contour = Contour(
        len(known.text),
        _hint(digests, first[0][:_HINT_LETTERS]),
        first.start(),
        _hint(digests, last[0][-_HINT_LETTERS:]),
        last.end(),
        is_distinctive(known.text),
    )
    return Known(digests.of_value(known.text), known.type, known.source, contour)


class _HashedValues:
    def __init__(self) -> None:
        self.types: dict[str, str] = {}
        # For each hint, the lengths and offsets at which a value may lie around a word that has it.
        self.by_first_hint: dict[str, frozenset[tuple[int, int]]] = {}
        self.by_last_hint: dict[str, frozenset[tuple[int, int]]] = {}

    def add(self, known: Known, contour: Contour) -> None:
        self.types[known.text] = known.type
        for places, hint, offset in (
            (self.by_first_hint, contour.first_hint, contour.first_start),
            (self.by_last_hint, contour.last_hint, contour.last_end),
        ):
            places[hint] = places.get(hint, frozenset()) | {(contour.length, offset)}


class _HashSearcher:
    def __init__(self, values: _HashedValues, digests: Digests) -> None:
        self._values, self._digests = values, digests
        self._hint = cache(lambda letters: _hint(digests, letters))

    def find(self, text: str, unexplained: Unexplained | None = None) -> Iterator[Span]:
        for start, end in set(self._candidates(text)):
            candidate = text[start:end]
            kind = start >= 0 and self._values.types.get(self._digests.of_value(candidate))
            if kind and counts_as_repeat(text, start, end, kind, candidate):
                yield Span(start, end, kind, "known-value")

    def _candidates(self, text: str) -> Iterator[tuple[int, int]]:
        for word in _WORD.finditer(text):
            for length, offset in self._values.by_first_hint.get(self._hint(word[0][:_HINT_LETTERS]), ()):
                yield word.start() - offset, word.start() - offset + length
            for length, offset in self._values.by_last_hint.get(self._hint(word[0][-_HINT_LETTERS:]), ()):
                yield word.end() - offset, word.end() - offset + length


class Watchlist:
    __slots__ = ("_hashed", "_plain")

    def __init__(self) -> None:
        self._plain = KnownValues()
        self._hashed = _HashedValues()

    def __len__(self) -> int:
        return len(self._plain.types) + len(self._hashed.types)

    def __contains__(self, value: str) -> bool:
        return value in self._plain.types

    def add(self, spellings: Iterable[Known]) -> None:
        plain = []
        for known in spellings:
            if known.contour:
                self._hashed.add(known, known.contour)
            else:
                plain.append((known.text, known.type))
        self._plain.add(plain)

    def add_values(self, values: Iterable[Value]) -> None:
        real = (Form.TEXT, Form.NUMBER)
        self._plain.add([(value.text, value.type) for value in values if value.form in real])

    def searchers(self, hashing: Digests | None = None) -> list[Searcher]:
        searchers: list[Searcher] = [self._plain] if self._plain.types else []
        if hashing and self._hashed.types:
            searchers.append(_HashSearcher(self._hashed, hashing))
        return searchers
