"""Reading a bracketed row of literals, as SQL, JSON and Python write one."""

from typing import NamedTuple

from maskwire.detect.layouts.pairs import HASHER
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

GAP = r"[\s\x0b\x0c]*+"
_SINGLE_QUOTED = r"N?'(?P<single>(?:[^'\\]|\\.|''){0,8000}+)'"
_DOUBLE_QUOTED = r"(?P<escape>\\*+)\"(?P<double>(?:(?!(?P=escape)\")(?:\\.|[^\"])){0,8000}+)(?P=escape)\""
_STRING = f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}"
# Such as `7`, `NULL`, `date(1984, 3, 14)` or Elixir's `~D[1984-03-14]`.
_BARE_VALUE = r"(?P<bare>(?:~[A-Z]\[[^\[\]\n]*+\]|[^,()\[\]'\"\n]|\([^()\n]*+\))*+)"
_TYPED_OR_HASHED = (
    rf"(?:(?i:date )|(?P<call>{HASHER}\())?(?:{_STRING})(?(call)(?:,[^()]*+(?:\([^()]*\))?)?\))(?:::\w+)?"
)
_VALUE = regex(rf"{GAP}(?:{_TYPED_OR_HASHED}|{_BARE_VALUE}){GAP}(?:(?P<more>,)|[\])])")
_OPENS_ROW = regex(rf"{GAP},?{GAP}[\[(]")


class Item(NamedTuple):
    start: int
    end: int
    is_quoted: bool

    @property
    def place(self) -> Range:
        return self.start, self.end


class Row(NamedTuple):
    items: list[Item]
    end: int


def row_at(text: str, position: int, most_items: int) -> Row | None:
    """The row that opens at `position`, or after a comma there."""
    opens, items = _OPENS_ROW.match(text, position), list[Item]()
    position = opens.end() if opens else position
    while opens and len(items) < most_items and (value := _VALUE.match(text, position)):
        form = "single" if value["single"] is not None else "double" if value["double"] is not None else "bare"
        items.append(Item(*value.span(form), form != "bare"))
        position = value.end()
        if not value["more"]:
            return Row(items, position)
    return None
