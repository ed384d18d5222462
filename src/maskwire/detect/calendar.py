"""Which day a written date means."""

from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from maskwire.detect.judges.dates import date_pattern
from maskwire.detect.labels.vocabulary import by_language, without_accents
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_MONTHS_IN_A_YEAR, _ABBREVIATED, _EARLIEST_YEAR = 12, 3, 1900
_WORD = regex(r"[^\W\d]{3,}")
_YEAR = r"(?:19|20)[0-9]{2}"
YEAR_ANYWHERE = regex(_YEAR)
YEAR_ALONE = regex(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_UNDIVIDED = regex(rf"({_YEAR})([0-9]{{2}})([0-9]{{2}})|([0-9]{{2}})([0-9]{{2}})({_YEAR})")
_NUMBER = regex(r"[0-9]+")
_AFTER_ITS_DAY = rf"(?<=\b[0-3][0-9][ /-])\w+(?:,? {_YEAR}|[ /-][0-9]{{2}}|  |\t| \|)"
_BEFORE_ITS_DAY = rf"\w+ +[0-3]?[0-9](?:,? {_YEAR}\b| [0-9]{{2}}:)"
_IN_A_DATE = regex(f"{_AFTER_ITS_DAY}|{_BEFORE_ITS_DAY}")
_REST_OF_ISO_DATE = regex(r"-[0-9]{2}-[0-9]{2}(?![0-9])")
_MAY_BE_A_DAY = regex(r"(?<![0-9])(?:[0-9]{1,2}|[0-9]{8})(?![0-9])")
_LONGEST_DATE = 24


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


def date_with_year(text: str, start: int, end: int) -> Range | None:
    """The whole date of which these digits are the year."""
    first, last = max(start - _LONGEST_DATE, 0), end + _LONGEST_DATE
    # The full pattern is too slow for each line of a log.
    if rest := _REST_OF_ISO_DATE.match(text, end):
        return start, rest.end()
    dates = date_pattern().finditer(text, first, last) if _MAY_BE_A_DAY.search(text, first, last) else ()
    return next((date.span() for date in dates if date.start() <= start < date.end()), None)


@lru_cache(maxsize=1024)
def readings_of(date: str) -> frozenset[Day]:
    """Before the year, day and month may stand in either order. There is none without a year of four digits."""
    undivided = _UNDIVIDED.fullmatch(date)
    numbers = [int(digits) for digits in (undivided.groups() if undivided else _NUMBER.findall(date)) if digits]
    year = max(numbers, default=0)
    others = [number for number in numbers if number != year]
    if year < _EARLIEST_YEAR or len(others) not in (1, 2):
        return frozenset()
    if len(others) == 1:
        named = (month for word in _WORD.findall(date) for month in _months().get(_abbreviated(word), ()))
        return frozenset(Day(year, month, others[0]) for month in named)
    orders = [others] if numbers[0] == year else [others, others[::-1]]
    return frozenset(Day(year, month, day) for month, day in orders if month <= _MONTHS_IN_A_YEAR)


def is_a_month(text: str, start: int, end: int) -> bool:
    """As `Jan` is in `03 Jan 2021`, though someone may be called that."""
    names = by_language("words", "months")["en"] if _IN_A_DATE.match(text, start) else ()
    return any(text[start:end].lower() in (name, name[:_ABBREVIATED]) for name in names)
