"""Known values in another spelling: a number grouped differently, and a name in other letters or in a file's name.

Most conversations never repeat a value this way. So values are indexed only when a text is first searched, and the
text is read closely only if a quick look says that one may be there.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice

from maskwire.detect.automata import GrowingAutomaton
from maskwire.detect.boundaries import is_in_identifier, stands_alone
from maskwire.detect.names.lexicon import EVERYDAY, commonness
from maskwire.detect.patterns import regex
from maskwire.detect.rule import DIGITS_ALIKE
from maskwire.detect.spans import Span

RULE = "known-value-respelled"
# A number is looked up by its last digits, since a phone's first ones change with the country's code.
_TAIL, _LONGEST_COUNTRY_CODE, _MOST_GROUPS = 9, 3, 10
_GROUPING = b" -.()/+"
_GROUPS = regex(r"[0-9](?:[ .()/-]{0,3}[0-9]){8,}+")
_GROUP = regex(r"[0-9]+")
_DECIMAL = regex(r"[0-9]+\.[0-9]+")
_IN_FRACTION = regex(r"(?<=[0-9]\.)")
_RARE = 2
_JOINS_OF_A_NAME = ("_", "-", ".", "+")


def fold(text: str) -> str:
    """Lower case, with no offset moved."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


class Respellings(ABC):
    def __init__(self, types: dict[str, str]) -> None:
        """`types` has the type of each known value."""
        self._types = types
        self._waiting: list[str] = []
        # For each key, a value that has it.
        self._values: dict[str, str] = {}
        self._automaton = GrowingAutomaton()

    def add(self, values: list[str]) -> None:
        self._waiting += values

    @abstractmethod
    def _key_of(self, value: str) -> str:
        """What all its spellings have in common. Empty for a value that has no other spellings."""

    @abstractmethod
    def find(self, text: str, unexplained: str) -> Iterator[Span]: ...

    def _keys_in(self, plain: str) -> list[tuple[int, str]]:
        if count := len(self._waiting):  # they leave the list last, because another thread may be searching
            new = {key: value for value in self._waiting[:count] if (key := self._key_of(value))}
            unindexed = [key for key in new if key not in self._values]
            self._values.update(new)
            self._automaton.add(unindexed)
            del self._waiting[:count]
        return self._automaton.find(plain)


def _ungrouped(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(None, _GROUPING)


class Numbers(Respellings):
    def _key_of(self, value: str) -> str:
        digits = _ungrouped(value)
        return digits[-_TAIL:].decode() if len(digits) >= _TAIL and digits.isdigit() else ""

    def find(self, text: str, unexplained: str) -> Iterator[Span]:
        ungrouped = _ungrouped(unexplained)
        if b"0" * _TAIL not in ungrouped.translate(DIGITS_ALIKE) or not self._keys_in(ungrouped.decode()):
            return
        for run in _GROUPS.finditer(text):
            groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
            for last, (_, end) in enumerate(groups):  # other numbers may stand on either side
                starts = (start for start, _ in groups[max(last - _MOST_GROUPS, 0) : last + 1])
                yield from islice(filter(None, (self._known_at(text, start, end) for start in starts)), 1)

    def _known_at(self, text: str, start: int, end: int) -> Span | None:
        written = text[start:end]
        value = self._values.get(self._key_of(written))
        if not value or value in written or not stands_alone(text, start, end):  # an exact repeat is found elsewhere
            return None
        if _DECIMAL.fullmatch(written) or _IN_FRACTION.match(text, start):
            return None
        before = text[start - 1 : start]
        start -= before == "+" or (before == "(" and ")" in written)
        is_same = _is_same_phone if self._types[value] == "PHONE" else _has_same_digits
        return Span(start, end, self._types[value], RULE) if is_same(value, text[start:end]) else None


def _has_same_digits(known: str, written: str) -> bool:
    return _ungrouped(known) == _ungrouped(written)


def _is_same_phone(known: str, written: str) -> bool:
    """The country's code may have been dropped, or added after `+` or `00`."""
    ours, theirs = _ungrouped(known).lstrip(b"0"), _ungrouped(written).lstrip(b"0")
    is_alike = ours.endswith(theirs) or (written.startswith(("+", "00")) and theirs.endswith(ours))
    return is_alike and abs(len(ours) - len(theirs)) <= _LONGEST_COUNTRY_CODE


def _as_plain_words(text: str) -> str:
    text = fold(text)
    for join in _JOINS_OF_A_NAME:
        text = text.replace(join, " ")
    return text


class Names(Respellings):
    """A full name counts in any case. One word of it counts only in capitals, or it could be a program's word."""

    def _key_of(self, value: str) -> str:
        words = _as_plain_words(value).split() if len(value) > 4 and value < "\u2e80" else []
        # Without their capitals, `Will Page` and `Grant` are just words.
        rare_below = EVERYDAY if len(words) > 1 else _RARE
        return _as_plain_words(value) if any(commonness(word) < rare_below for word in words) else ""

    def find(self, text: str, unexplained: str) -> Iterator[Span]:
        found = self._keys_in(_as_plain_words(unexplained))
        for start, key in self._keys_in(_as_plain_words(text)) if found and unexplained is not text else found:
            end = start + len(key)
            is_in_capitals = text[start:end].isupper() and not is_in_identifier(text, start, end)
            if stands_alone(text, start, end) and (" " in key or is_in_capitals):
                yield Span(start, end, "PERSON", RULE)


FOR_TYPE: dict[str, type[Respellings]] = {
    "PERSON": Names,
    **dict.fromkeys(("PHONE", "SSN", "ID_CARD", "BANK_ACCOUNT", "BANK_CARD"), Numbers),
}
