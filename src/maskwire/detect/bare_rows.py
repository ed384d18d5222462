"""Rows about people with no header over them, as `sqlite3`, `fetchall()` or `grep` on an export print them.

What a column holds is told from its cells, since a single word or number says little.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from maskwire.detect.calendar import YEAR_ALONE
from maskwire.detect.judges.dates import date_pattern
from maskwire.detect.layouts.slots import cell
from maskwire.detect.layouts.tables import delimited
from maskwire.detect.layouts.tuples import row_at
from maskwire.detect.names.latin.words import is_full_name, may_be_name, sort_of
from maskwire.detect.names.lexicon import facts_of, is_ordinary_word, latin_names
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Signal
from maskwire.detect.spans import GUESS, Span

RULE = "row-about-a-person"
# A number in one cell, and a capitalised word in the next.
ROW_SIGNAL = Signal((r"(?:\d[\"']?(?:[|,;\t]|, [\"'])[\"']?|\(\d+, )[A-Z](?:[a-z\xc3-\xc5]|\.[A-Z ])",))
_DELIMITERS = "|\t;,"
_FEWEST_CELLS, _MOST_CELLS, _LONGEST_ROW, _SAMPLE = 3, 60, 2000, 12
_WORD = r"[^\W\d_]++(?:['’.-]{1,2}+[^\W\d_]++)*+['’.]?"
_LIKE_A_NAME = regex(rf"(?=[^\W\d_a-z]){_WORD}(?: {_WORD}){{0,5}}")
_INITIALS = regex(r"(?:[A-Z]\.){1,3}")
_TIME_OF_DAY = regex(r"\d:(?!00:00)\d\d")
_LATEST_BIRTH, _LATEST_BIRTH_OF_ELDEST = "2020", "2005"
# Not the seconds since 1970, which begin with 1.
_PHONE = regex(r"(?!1[5-9]\d{8}\Z)\d{9,12}")
_NUMBER_OR_DATE = regex(r"[\w.]{0,20}\(?\+?\d[\da-fTZ :,./+-]*\)?")
_DIGIT = regex(r"\d")
_LINE = regex(r"[^\r\n]*+")
_LINE_BREAK = regex(r"\r?\n")

Cells = list[Range]


class _Table(NamedTuple):
    rows: list[Cells]
    # Then the headings say what the columns hold, and no column is guessed at.
    has_header: bool = False


def _bracketed(text: str, at: int, earliest: int) -> _Table | None:
    line = max(text.rfind("\n", earliest, at), earliest)
    opening = max(text.rfind(bracket, line, at) for bracket in "[(")
    row = row_at(text, opening, _MOST_CELLS) if opening >= 0 else None
    if not row or row.end <= at:
        return None
    rows, width = list[Cells](), len(row.items)
    while row and len(row.items) == width:
        rows.append([item.place for item in row.items])
        row = row_at(text, row.end, width)
    return _Table(rows)


def _delimited(text: str, at: int, earliest: int) -> _Table | None:
    start = text.rfind("\n", earliest, at) + 1
    line = _LINE.match(text, start, start + _LONGEST_ROW)
    if start < earliest or not line:
        return None
    delimiter = max(_DELIMITERS, key=line[0].count)
    if delimiter in ",;" and 2 * line[0].count(f"{delimiter} ") >= line[0].count(delimiter):
        return None  # a sentence

    def cells_of(start: int, row: str) -> Cells:
        return [(start + first, start + last) for first, last in delimited(delimiter, row)]

    rows, has_header = [cells_of(start, line[0])], False
    while (gap := _LINE_BREAK.match(text, line.end())) and (line := _LINE.match(text, gap.end())):
        if len(row := cells_of(line.start(), line[0])) != len(rows[0]):
            break
        rows.append(row)
    while start > earliest and not has_header:
        end, start = start - 1, text.rfind("\n", earliest, start - 1) + 1
        if start < earliest or len(row := cells_of(start, text[start:end].rstrip("\r"))) != len(rows[0]):
            break
        has_header = not _DIGIT.search(text, start, end)
        rows += [] if has_header else [row]
    rows.sort()
    return _Table(rows, has_header or not _DIGIT.search(text, rows[0][0][0], rows[0][-1][1]))


def _share(values: Sequence[str], fits: Callable[[str], object]) -> float:
    return sum(bool(fits(value)) for value in values) / len(values) if values else 0


def _is_a_place(word: str) -> bool:
    return word.lower() in latin_names().places


def _is_given_name(value: str) -> bool:
    word = value.partition(" ")[0]
    return bool(_LIKE_A_NAME.fullmatch(value)) and sort_of(word, "en").startswith("given") and may_be_name(word)


def _is_surname(value: str) -> bool:
    word = value.rpartition(" ")[2]
    sort = sort_of(word, "en") if _LIKE_A_NAME.fullmatch(value) and may_be_name(word) else ""
    return sort.startswith("family") or (sort in ("unlisted-new", "given-new", "given-rare") and not _is_a_place(word))


def _is_whole_name(value: str) -> bool:
    words = value.split()
    if len(words) < 2 or not _LIKE_A_NAME.fullmatch(value):
        return False
    surname = facts_of(words[-1])
    if _INITIALS.fullmatch(words[0]):
        return bool(surname.family)
    is_a_setting = not surname.is_listed and surname.commonness and is_ordinary_word(words[0])  # `Max Retries`
    return is_full_name(words[0], words[-1]) and not is_a_setting


def _may_be_whole_name(value: str) -> bool:
    last = value.rpartition(" ")[2]
    return _is_given_name(value) and last.istitle() and may_be_name(last)


def _name_columns(columns: Sequence[Sequence[str]]) -> set[int]:
    names = {index for index, values in enumerate(columns) if _share(values, _is_whole_name) >= 0.5}
    for index, values in enumerate(columns):
        if index not in names and _share(values, _is_given_name) >= 0.5:
            beside = [other for other in (index + 1, index - 1) if 0 <= other < len(columns) and other not in names]
            surnames = [other for other in beside if _are_surnames(columns[other])][:1]
            names.update([index, *surnames] if surnames else ())
    return names


def _are_surnames(values: Sequence[str]) -> bool:
    """A column of plans or colours repeats itself."""
    return _share(values, _is_surname) >= 0.5 and 2 * len(set(values)) > len(values)


def _birth_year(value: str) -> str:
    year = YEAR_ALONE.search(value)
    is_date = year and not _TIME_OF_DAY.search(value) and len(value) < 40 and date_pattern().search(value)
    return year[0] if year and is_date and "1910" <= year[0] <= _LATEST_BIRTH else ""


def _birth_column(columns: Sequence[Sequence[str]]) -> int | None:
    """Of several dates that are long ago, the earliest is the birth."""
    eldest = {
        min(filter(None, map(_birth_year, values))): index
        for index, values in enumerate(columns)
        if _share(values, _birth_year) >= 0.7
    }
    return eldest[min(eldest)] if eldest and min(eldest) <= _LATEST_BIRTH_OF_ELDEST else None


def _are_phones(values: Sequence[str]) -> bool:
    """Ids that count up begin alike."""
    is_counter = len(values) > 1 and len({value[:-3] for value in values}) == 1
    return _share(values, _PHONE.fullmatch) >= 0.7 and not is_counter


def _bare(text: str, place: Range) -> Range:
    slot = cell(text, *place)
    return slot.start, slot.end


def _values_in(text: str, table: _Table) -> Iterator[Span]:
    sample = islice(table.rows, 0, None, len(table.rows) // _SAMPLE + 1)
    written = ([text[slice(*_bare(text, place))] for place in row] for row in sample)
    columns = [[value for value in column if value] for column in zip(*written, strict=True)]
    names = _name_columns(columns) if _FEWEST_CELLS <= len(columns) <= _MOST_CELLS else set()
    # With no id, date or number, it is a list of words rather than a record.
    if not names or not any(_share(values, _NUMBER_OR_DATE.fullmatch) >= 0.7 for values in columns):
        return
    birth = _birth_column(columns)
    phones = [index for index in range(1, len(columns)) if _are_phones(columns[index])]
    for row in table.rows:
        for index in names:
            if _LIKE_A_NAME.fullmatch(text, *(place := _bare(text, row[index]))) and text[slice(*place)] != "NULL":
                yield Span(*place, "PERSON", RULE)
        if birth is not None and (date := date_pattern().search(text, *row[birth])):
            yield Span(*date.span(), "BIRTH_DATE", RULE)
        for index in phones:
            if _PHONE.fullmatch(text, *(place := _bare(text, row[index]))):
                yield Span(*place, "PHONE", GUESS)  # it may as well be an SSN


def _rest_of_name_columns(text: str, table: _Table, names: Collection[Range]) -> Iterator[Span]:
    """Under a heading that says little, such as `Who`, the names that were found speak for the other cells."""
    for column in zip(*table.rows, strict=True) if names else ():
        places = [_bare(text, place) for place in column]
        others = [place for place in places if place not in names]
        if len(places) - len(others) >= max(len(others), 2):
            yield from (Span(*place, "PERSON", RULE) for place in others if _may_be_whole_name(text[slice(*place)]))


def find_in_bare_rows(text: str, anchors: Sequence[int], names: Collection[Range]) -> Iterator[Span]:
    """`anchors` are in order, and lie in cells that may hold a name. `names` were found. No row is read twice."""
    done = 0
    for at in anchors:
        earliest = max(at - _LONGEST_ROW, done)
        if at >= done and (table := _bracketed(text, at, earliest) or _delimited(text, at, earliest)):
            done = table.rows[-1][-1][1]
            yield from _rest_of_name_columns(text, table, names) if table.has_header else _values_in(text, table)
