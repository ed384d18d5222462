"""A page's text as it is seen. A PDF may draw a form's labels first and its values later, and has no tables."""

import re
from collections.abc import Iterator
from ctypes import c_double
from typing import Any, NamedTuple

from pypdfium2 import raw

_HYPHEN_AT_LINE_END = "\ufffe"
_WORD = re.compile(rf"[^\s{_HYPHEN_AT_LINE_END}]+{_HYPHEN_AT_LINE_END}?")
# In heights of a line.
_SAME_ROW, _NEW_CELL = 0.5, 0.8
_WORDS_IN_PROSE = 6


class _Run(NamedTuple):
    """Words that stand close together on one line."""

    left: float
    right: float
    level: float
    height: float
    text: str

    def is_level_with(self, other: "_Run") -> bool:
        return abs(self.level - other.level) < _SAME_ROW * max(self.height, other.height)

    def is_followed_by(self, other: "_Run") -> bool:
        return self.is_level_with(other) and abs(other.left - self.right) < _NEW_CELL * max(self.height, other.height)


def text_of(page: Any) -> str:
    letters = page.get_textpage()
    text: str = letters.get_text_range()
    is_measurable = len(text) == letters.count_chars() and not raw.FPDFText_GetCharAngle(letters.raw, 0)
    if is_measurable and not _runs_straight_down(letters.raw):
        text = "\n".join("\t".join(run.text for run in row) for row in _rows(list(_runs(letters.raw, text))))
    return text.replace(_HYPHEN_AT_LINE_END, "-\n").replace("\r", "").replace("-\n\n", "-\n")


def _runs_straight_down(letters: Any) -> bool:
    """Whether each stretch of text was drawn below the one before. That is far quicker to tell than measuring words."""
    left, top, right, bottom = c_double(), c_double(), c_double(), c_double()
    floor = float("inf")
    for index in range(raw.FPDFText_CountRects(letters, 0, -1)):
        raw.FPDFText_GetRect(letters, index, left, top, right, bottom)
        if (top.value + bottom.value) / 2 > floor:
            return False
        floor = bottom.value
    return True


def _runs(letters: Any, text: str) -> Iterator[_Run]:
    first, last, run = raw.FS_RECTF(), raw.FS_RECTF(), None
    for word in _WORD.finditer(text):
        raw.FPDFText_GetLooseCharBox(letters, word.start(), first)
        raw.FPDFText_GetLooseCharBox(letters, word.end() - 1, last)
        new = _Run(first.left, last.right, (first.top + first.bottom) / 2, first.top - first.bottom, word[0])
        if run and run.is_followed_by(new):
            run = _Run(run.left, new.right, run.level, run.height, f"{run.text} {new.text}")
        else:
            yield from [run] if run else ()
            run = new
    yield from [run] if run else ()


def _grouped(runs: list[_Run]) -> list[list[_Run]]:
    rows: list[list[_Run]] = []
    for run in runs:
        if rows and rows[-1][0].is_level_with(run):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row) for row in rows]


def _rows(runs: list[_Run]) -> list[list[_Run]]:
    """From the top down, except that prose in columns stays in the order in which it was drawn."""
    rows = _grouped(sorted(runs, key=lambda run: -run.level))
    side_by_side = sum(sum(run.text.count(" ") >= _WORDS_IN_PROSE for run in row) > 1 for row in rows)
    return _grouped(runs) if side_by_side * 5 > len(rows) else rows
