"""A stretch of text in which names are looked for, and what else is known to be in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from maskwire.detect.labels.vocabulary import phrases
from maskwire.detect.spans import Span, merge

PERSONAL_TYPES = frozenset(
    {"EMAIL", "PHONE", "ID_CARD", "SSN", "BANK_CARD", "IBAN", "PERSON", "ADDRESS", "BIRTH_DATE", "BANK_ACCOUNT"}
)
_FIRST_PERSON = {cased for word in phrases("words", "own") for cased in (word, word.capitalize()) if word < "\u2e80"}
_UNSPACED_FIRST_PERSON = re.compile("|".join(word for word in phrases("words", "own") if word >= "\u2e80"))
_SAMPLE = 2000
# Not a number that has a cell to itself and is too short for either, such as a row's.
_PHONE_OR_DATE = re.compile(r"[0-9][^0-9,;\t\r\n]|[0-9]{5}| [0-9]{4}|[年０-９]")
_WITHOUT_PUNCTUATION = str.maketrans(dict.fromkeys(",.;:!?()\"'’@[]<>*", " "))


class Scene:
    """`found` are the findings within it, in order and apart."""

    def __init__(
        self, text: str, start: int, end: int, found: Sequence[Span], is_every_name_wanted: bool = False
    ) -> None:
        self.text, self.start, self.end = text, start, end
        self._starts, self.found = [span.start for span in found], found
        self._personal = [span for span in found if span.type in PERSONAL_TYPES]
        self.is_every_name_wanted = is_every_name_wanted

    def with_findings(self, more: Sequence[Span]) -> "Scene":
        found = merge([*self.found, *more]) if more else None
        return Scene(self.text, self.start, self.end, found, self.is_every_name_wanted) if found else self

    @property
    def has_personal_data(self) -> bool:
        return bool(self._personal)

    @cached_property
    def has_numbers(self) -> bool:
        """Whether a phone or a date may be among what has not been found."""
        return bool(_PHONE_OR_DATE.search(self.rest))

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
        """Whether it holds personal data, speaks in the first person, or asks something."""
        sample = self.text[self.start : min(self.end, self.start + _SAMPLE)]
        if self._personal:
            return "personal"
        is_own = not _FIRST_PERSON.isdisjoint(self.words) or (
            not sample.isascii() and _UNSPACED_FIRST_PERSON.search(sample)
        )
        return ("own" if is_own else "plain") + "?" * ("?" in sample or "？" in sample)

    @cached_property
    def words(self) -> set[str]:
        return set(self.text[self.start : self.end].translate(_WITHOUT_PUNCTUATION).split())

    @cached_property
    def known_words(self) -> str:
        """The names and the addresses' local parts that were found already, in lower case."""
        named = (span for span in self._personal[:200] if span.type in ("EMAIL", "PERSON"))
        return " ".join(self.text[span.start : span.end].partition("@")[0] for span in named).lower()
