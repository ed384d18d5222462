"""The values that a program's log gives for the `?` marks of an SQL statement."""

from itertools import islice

from maskwire.detect.layouts.tuples import Item, Row, row_at
from maskwire.detect.patterns import regex

_MARK = regex(r"\?|%s|[$:@]\w+|%\(\w+\)s")
_OPENING = regex(r"[\[(]")
_MOST_OPENINGS, _REACH_FOR_EACH = 6, 240
# Each finds one value, and they come in the statement's order.
_ONE_BY_ONE = (
    regex(r"binding parameter [^\n]{1,40}? <?- \[([^\n]*)\]"),  # Hibernate
    regex(r"(?:Parameters: |, )((?:[^,\n]|,(?! ))*?)(?:\([A-Z]\w+\)|(?<=null))(?=, |\r?\n|\Z)"),  # MyBatis
    regex(r"(?:\$|@p)\d+ ?= ?'?((?<=')[^'\n]*|NULL)"),  # PostgreSQL, Entity Framework
)


def is_all_marks(text: str, row: Row) -> bool:
    return all(_MARK.fullmatch(text[item.start : item.end].strip()) for item in row.items)


def bound_to(text: str, statement_start: int, marks: Row) -> list[Item]:
    """One item for each mark, or none if the log does not give them."""
    count = len(marks.items)
    reach = _REACH_FOR_EACH * count
    for opening in islice(_OPENING.finditer(text, marks.end, marks.end + _REACH_FOR_EACH), _MOST_OPENINGS):
        row = row_at(text, opening.start(), count)
        if row and len(row.items) == count and any(item.is_quoted for item in row.items):
            return row.items
    for pattern in _ONE_BY_ONE:
        after = list(islice(pattern.finditer(text, marks.end, marks.end + reach), count))
        values = after or list(pattern.finditer(text, max(statement_start - reach, 0), statement_start))[-count:]
        if len(values) == count:
            return [Item(*value.span(1), is_quoted=True) for value in values]
    return []
