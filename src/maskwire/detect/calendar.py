"""Which day a written date means."""

from collections import defaultdict
from functools import cache
from itertools import permutations
from typing import NamedTuple

from maskwire.detect.labels.vocabulary import by_language, without_accents
from maskwire.detect.patterns import regex

_MONTHS_IN_A_YEAR, _ABBREVIATED = 12, 3
_WORD = regex(r"[^\W\d]{3,}")
_YEAR = r"(?:19|20)[0-9]{2}"
_UNDIVIDED = regex(rf"({_YEAR})([0-9]{{2}})([0-9]{{2}})|([0-9]{{2}})([0-9]{{2}})({_YEAR})")
_NUMBER = regex(r"[0-9]+")
_AFTER_A_DAY = regex(r"(?<=\b[0-3][0-9][ /-])")
_BEFORE_A_DAY = regex(rf" +[0-3]?[0-9](?:,? {_YEAR}\b| [0-9]{{2}}:)")


class Day(NamedTuple):
    year: int
    month: int
    day: int


def _abbreviated(word: str) -> str:
    return without_accents(word.lower())[:_ABBREVIATED]


@cache
def _months() -> dict[str, set[int]]:
    """By their first letters, which two may share: `jui` begins both June and July in French."""
    months = defaultdict[str, set[int]](set)
    for names in by_language("words", "months").values():
        for number, name in enumerate(names if len(names) == _MONTHS_IN_A_YEAR else (), 1):
            months[_abbreviated(name)].add(number)
    return dict(months)


def readings_of(date: str) -> set[Day]:
    """Day and month may stand in either order. There is none without a year of four digits."""
    undivided = _UNDIVIDED.fullmatch(date)
    numbers = sorted(map(int, filter(None, undivided.groups()) if undivided else _NUMBER.findall(date)))
    if not numbers or numbers[-1] < 1900:
        return set()
    *others, year = numbers
    if len(others) == 1:
        named = (month for word in _WORD.findall(date) for month in _months().get(_abbreviated(word), ()))
        return {Day(year, month, others[0]) for month in named}
    orders = permutations(others) if len(others) == 2 else ()
    return {Day(year, month, day) for month, day in orders if month <= _MONTHS_IN_A_YEAR}


def is_a_month(text: str, start: int, end: int) -> bool:
    """As `Jan` is in `03 Jan`, though someone may be called that."""
    is_beside_a_day = _AFTER_A_DAY.match(text, start) or _BEFORE_A_DAY.match(text, end)
    names = by_language("words", "months")["en"] if is_beside_a_day else ()
    return any(text[start:end].lower() in (name, name[:_ABBREVIATED]) for name in names)
