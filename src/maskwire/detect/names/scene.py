"""A stretch of text in which names are looked for, and what else is known to be in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from maskwire.detect.names.lexicon import language_of, words_in
from maskwire.detect.names.topic import privateness
from maskwire.detect.patterns import regex
from maskwire.detect.rule import DIGITS_ALIKE, Range
from maskwire.detect.spans import Span, merge

PERSONAL_TYPES = frozenset(
    {"EMAIL", "PHONE", "ID_CARD", "SSN", "BANK_CARD", "IBAN", "PERSON", "ADDRESS", "BIRTH_DATE", "BANK_ACCOUNT"}
)
PERSONAL = "personal"
# A message this short is read whole.
SHORT_TEXT = 2000
# Long stretches are read in pieces, so that each has its own language and its own mood.
PIECE, _OVERRUN = 4000, 400
_BRIEF = 120
_BREAK = regex(r"[\n\x0b。]|\. ")
_SPACE = regex(r"[\s、，]|\Z")
# Not a short number that has a cell to itself, such as a row's.
_NUMBER = re.compile(rb"0(?:[^0,;\t\r\n]|0000|(?<=[^0,;\t\n]0)00)")
_SHARE_OF_DIGITS = 0.2
_WIDE_DATE = regex("[年０-９]")


class Scene:
    """`found` are the findings within it, in order and apart."""

    def __init__(self, text: str, start: int, end: int, found: Sequence[Span]) -> None:
        self.text, self.start, self.end = text, start, end
        self._starts, self.found = [span.start for span in found], found
        self._personal = [span for span in found if span.type in PERSONAL_TYPES]

    def with_findings(self, more: Sequence[Span]) -> "Scene":
        found = merge([*self.found, *more]) if more else None
        return Scene(self.text, self.start, self.end, found) if found else self

    @property
    def has_personal_data(self) -> bool:
        return bool(self._personal)

    @property
    def is_brief(self) -> bool:
        """Whether it is a line or two, in which little else can speak for a name or against it."""
        return len(self.text) <= _BRIEF

    @cached_property
    def has_numbers(self) -> bool:
        """Whether a private number or date may be among what has not been found."""
        if _NUMBER.search(self.rest.encode(errors="replace").translate(DIGITS_ALIKE)):
            return True
        return not self.rest.isascii() and bool(_WIDE_DATE.search(self.rest))

    @cached_property
    def is_mostly_figures(self) -> bool:
        """Whether it is a part of a long table or a log, where only labels and shapes can tell what a number is."""
        rest = self.rest.encode(errors="replace")
        return len(self.text) > PIECE and rest.translate(DIGITS_ALIKE).count(b"0") > _SHARE_OF_DIGITS * len(rest)

    @cached_property
    def rest(self) -> str:
        """Its text without the findings. In an export that is little, and often holds nothing more to find."""
        ends, text = [self.start, *[span.end for span in self.found]], self.text
        return "\n".join([text[end:start] for end, start in zip(ends, [*self._starts, self.end], strict=True)])

    def is_taken(self, start: int, end: int) -> bool:
        before = bisect_left(self._starts, end) - 1
        return before >= 0 and self.found[before].end > start

    def type_at(self, offset: int) -> str:
        """The type of the finding that covers this offset, if one does."""
        before = bisect_right(self._starts, offset) - 1
        return self.found[before].type if before >= 0 and self.found[before].end > offset else ""

    def nearness(self, start: int, end: int) -> str:
        """How close the nearest other personal data is."""
        if not self._personal:
            return "none"
        following = bisect_left(self._personal, (end,))
        gaps = [span.start - end for span in self._personal[following : following + 1]]
        gaps += [start - span.end for span in self._personal[max(following - 1, 0) : following]]
        return "beside" if min(gaps) < 8 else "near" if min(gaps) < 80 else "far"

    @cached_property
    def mood(self) -> str:
        """Whether it holds personal data, or else how private its words make it look."""
        if any(span.type != "BIRTH_DATE" for span in self._personal):  # a biography has one of those too
            return PERSONAL
        return f"topic {self.topic}" + ", born" * self.has_personal_data

    @cached_property
    def topic(self) -> int:
        return privateness(self.text[self.start : self.end])

    @cached_property
    def language(self) -> str:
        return language_of(self.text[self.start : self.end])

    @cached_property
    def words(self) -> set[str]:
        return set(words_in(self.text[self.start : self.end]))

    @cached_property
    def known_words(self) -> str:
        """The names and the addresses' local parts that were found already, in lower case."""
        named = (span for span in self._personal[:200] if span.type in ("EMAIL", "PERSON"))
        return " ".join(self.text[span.start : span.end].partition("@")[0] for span in named).lower()


def findings_near(found: Sequence[Span], start: int, end: int) -> Sequence[Span]:
    """Those that begin in this stretch, and the last before it if that is close."""
    first = bisect_left(found, (start,))
    first -= first > 0 and found[first - 1].end > start - _OVERRUN
    return found[first : bisect_left(found, (end,))]


def stretches_around(text: str, anchors: Sequence[int], reach: int) -> Iterator[Range]:
    """`anchors` are in order, and there is at least one. Each stretch begins with a whole word."""
    start = end = 0
    for at in anchors:
        if at - reach > end:
            yield from [(start, end)] if end else ()
            start = _SPACE.search(text, at - reach, at).end()  # type: ignore[union-attr]
            start = start if start < at else at - reach
        end = at + reach
    yield start, min(end, len(text))


def piece_end(text: str, start: int, end: int, longest: int = PIECE) -> int:
    """Where a scene that begins at `start` ends: with a line or a sentence, so that no name or address is cut."""
    wanted = min(end, start + longest)
    found = _BREAK.search(text, wanted, wanted + _OVERRUN) or _SPACE.search(text, wanted, wanted + _OVERRUN)
    return found.end() if found else wanted


def pieces_of(text: str) -> Iterator[Range]:
    end = 0
    while end < len(text):
        start, end = end, piece_end(text, end, len(text))
        yield start, end
