"""Known values in another spelling: a number grouped differently, and a name in other letters or in a file's name.

Most conversations never repeat a value this way. So values are indexed only when a text is first searched, and the
text is read closely only if a quick look says that one may be there.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from maskwire.detect.automata import GrowingAutomaton
from maskwire.detect.patterns import regex
from maskwire.detect.rule import DIGITS_ALIKE
from maskwire.detect.spans import Span

RULE = "known-value-respelled"
# A number is told by its last digits, since its first change with the country's code.
_TAIL, _LONGEST_PREFIX = 9, 5
_GROUPING = b" -.()/+"
_NUMBER = regex(r"(?<![0-9A-Za-z])[+(]{0,2}[0-9](?:[ .()/-]{0,2}[0-9]){8,22}(?![0-9A-Za-z])")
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
        for number in _NUMBER.finditer(text):
            value = self._values.get(self._key_of(number[0]))
            # The value itself, among other digits, is left to the search for exact repeats.
            if value and value not in number[0] and _are_about_as_long(value, number[0]):
                yield Span(*number.span(), self._types[value], RULE)


def _are_about_as_long(first: str, second: str) -> bool:
    return abs(len(_ungrouped(first)) - len(_ungrouped(second))) <= _LONGEST_PREFIX


def _as_plain_words(text: str) -> str:
    text = fold(text)
    for join in _JOINS_OF_A_NAME:
        text = text.replace(join, " ")
    return text


class Names(Respellings):
    """A full name counts in any case. One word of it counts only in capitals, or it could be a program's word."""

    def _key_of(self, value: str) -> str:
        return _as_plain_words(value) if len(value) > 4 and value < "\u2e80" else ""

    def find(self, text: str, unexplained: str) -> Iterator[Span]:
        found = self._keys_in(_as_plain_words(unexplained))
        for start, key in self._keys_in(_as_plain_words(text)) if found and unexplained is not text else found:
            end = start + len(key)
            before, after = text[start - 1 : start], text[end : end + 1]
            is_whole = not before.isalpha() and not after.isalpha()
            is_in_capitals = text[start:end].isupper() and "_" not in (before, after)
            if is_whole and (" " in key or is_in_capitals):
                yield Span(start, end, "PERSON", RULE)


FOR_TYPE: dict[str, type[Respellings]] = {
    "PERSON": Names,
    **dict.fromkeys(("PHONE", "SSN", "ID_CARD", "BANK_ACCOUNT", "BANK_CARD"), Numbers),
}
