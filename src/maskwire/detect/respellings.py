"""Known values in another spelling: numbers and dates in other forms, and names in other letters or in a file's name.

Most conversations never repeat a value this way. So values are indexed only when a text is first searched, and the
text is read closely only if a quick look says that one may be there.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice

from maskwire.detect.automata import GrowingAutomaton
from maskwire.detect.boundaries import is_in_identifier, stands_alone
from maskwire.detect.calendar import YEAR_ANYWHERE, Day, date_with_year, readings_of
from maskwire.detect.labels.vocabulary import without_accents
from maskwire.detect.names.lexicon import EVERYDAY, commonness
from maskwire.detect.patterns import regex
from maskwire.detect.rule import DIGITS_ALIKE, Range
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
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_PART_OF_IDENTIFIER = r"([A-ZÀ-Þ]?[a-zß-ž]{2,}+|[A-ZÀ-Þ]{2,}+)"
_JOIN = r"(?:[ _.+-]|, )?"
_WORD_BEFORE, _WORD_AFTER = regex(rf"{_PART_OF_IDENTIFIER}{_JOIN}\Z"), regex(f"{_JOIN}{_PART_OF_IDENTIFIER}")
_LONGEST_WORD = 20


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
    def _keys_of(self, value: str) -> Iterable[str]:
        """Each of its spellings holds one of these. None for a value that has no other spellings."""

    @abstractmethod
    def find(self, text: str, unexplained: str) -> Iterator[Span]: ...

    def _keys_in(self, plain: str) -> list[tuple[int, str]]:
        if count := len(self._waiting):  # they leave the list last, because another thread may be searching
            new = {key: value for value in self._waiting[:count] for key in self._keys_of(value)}
            unindexed = [key for key in new if key not in self._values]
            self._values.update(new)
            self._automaton.add(unindexed)
            del self._waiting[:count]
        return self._automaton.find(plain)


def _ungrouped(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(None, _GROUPING)


def _last_digits(value: str) -> str:
    digits = _ungrouped(value)
    return digits[-_TAIL:].decode() if len(digits) >= _TAIL and digits.isdigit() else ""


class Numbers(Respellings):
    def _keys_of(self, value: str) -> Iterable[str]:
        return filter(None, [_last_digits(value)])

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
        value = self._values.get(_last_digits(written))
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


def _in_ascii_too(key: str) -> set[str]:
    return {key} if key.isascii() else {key, without_accents(key), without_accents(key.translate(_UMLAUTS))}


class Names(Respellings):
    """A full name counts in any case and order.

    One word of it needs capitals or another word of a name beside it, or it could be a program's word.
    """

    def _keys_of(self, value: str) -> Iterable[str]:
        plain = _as_plain_words(value) if len(value) > 4 and value < "\u2e80" else ""
        # Without their capitals, `Will Page` is just two words.
        return _in_ascii_too(plain) if any(commonness(word) < EVERYDAY for word in plain.split()) else ()

    def find(self, text: str, unexplained: str) -> Iterator[Span]:
        found = self._keys_in(_as_plain_words(unexplained))
        for start, key in self._keys_in(_as_plain_words(text)) if found and unexplained is not text else found:
            end = start + len(key)
            if " " not in key and (pair := self._with_other_word(text, start, end)):
                yield Span(*pair, "PERSON", RULE)
            elif stands_alone(text, start, end) and (" " in key or self._counts_alone(text, start, key)):
                yield Span(start, end, "PERSON", RULE)

    def _counts_alone(self, text: str, start: int, key: str) -> bool:
        written = text[start : start + len(key)]
        has_lost_accents = written.istitle() and key != fold(self._values[key])
        is_marked = written.isupper() or has_lost_accents
        return is_marked and commonness(key) < _RARE and not is_in_identifier(text, start, start + len(key))

    def _with_other_word(self, text: str, start: int, end: int) -> Range | None:
        """As in `brandvold_ottilie` and `cvOttilieBrandvold`."""
        before = _WORD_BEFORE.search(text, max(start - _LONGEST_WORD, 0), start)
        for other in filter(None, (before, _WORD_AFTER.match(text, end, end + _LONGEST_WORD))):
            first, last = min(start, other.start(1)), max(end, other.end(1))
            # Capitalised words that stand apart are found as they are, and may be two people.
            is_plain = " " in other[0] and text[first:last].istitle()
            if not is_plain and self._are_of_one_name(fold(text[start:end]), fold(other[1]), " " in other[0]):
                return first, last
        return None

    def _are_of_one_name(self, word: str, other: str, stand_apart: bool) -> bool:
        if f"{word} {other}" in self._values or f"{other} {word}" in self._values:
            return True
        return not stand_apart and other != word and self._types.get(other.title()) == "PERSON"


class Dates(Respellings):
    def __init__(self, types: dict[str, str]) -> None:
        super().__init__(types)
        self._days: set[Day] = set()

    def _keys_of(self, value: str) -> Iterable[str]:
        days = readings_of(value)
        self._days.update(days)
        return {str(day.year) for day in days}

    def find(self, text: str, unexplained: str) -> Iterator[Span]:
        # Indexing takes long for the dates of an export, and most texts have no year that they could share.
        if YEAR_ANYWHERE.search(unexplained) and (unexplained is text or any(self._known_dates(unexplained))):
            yield from self._known_dates(text)

    def _known_dates(self, text: str) -> Iterator[Span]:
        for start, year in self._keys_in(text):
            place = date_with_year(text, start, start + len(year))
            written = text[slice(*place)] if place else ""
            is_known = written not in self._types and not self._days.isdisjoint(readings_of(written))
            if place and is_known and stands_alone(text, *place):  # an exact repeat is found elsewhere
                yield Span(*place, "BIRTH_DATE", RULE)


FOR_TYPE: dict[str, type[Respellings]] = {
    "PERSON": Names,
    "BIRTH_DATE": Dates,
    **dict.fromkeys(("PHONE", "SSN", "ID_CARD", "BANK_ACCOUNT", "BANK_CARD"), Numbers),
}
