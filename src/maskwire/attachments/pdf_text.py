"""A page's text as it is seen. A PDF may draw a form's labels first and its values later, and has no tables."""

import re
from collections.abc import Iterable, Iterator
from ctypes import c_double
from itertools import chain, pairwise
from math import degrees
from statistics import mode
from typing import Any, NamedTuple

from pypdfium2 import raw

from maskwire.attachments.content import Stretch

_HYPHEN_AT_LINE_END = "\ufffe"
_WORD = re.compile(rf"[^\s{_HYPHEN_AT_LINE_END}]+{_HYPHEN_AT_LINE_END}?")
# In heights of a line.
_SAME_ROW, _NEW_CELL, _NEXT_LINE = 0.5, 0.8, 1.6
# So many letters are asked which way the page's text runs.
_SAMPLES = 7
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
        is_near = abs(other.left - self.right) < _NEW_CELL * max(self.height, other.height)
        return is_near and self.is_level_with(other)

    def stands_on(self, other: "_Run") -> bool:
        overlaps = other.left < self.right and self.left < other.right
        return overlaps and _SAME_ROW * self.height < self.level - other.level < _NEXT_LINE * self.height


class PageText(NamedTuple):
    text: str
    # Lines that were drawn one beneath the other. In a table, other cells stand between them in the text.
    cell_wraps: list[tuple[Stretch, Stretch]]


def text_of(page: Any) -> PageText:
    letters = page.get_textpage()
    text: str = letters.get_text_range()
    if text and len(text) == letters.count_chars():
        samples = range(0, len(text), len(text) // _SAMPLES + 1)
        angle = mode(_angle(letters.raw, index) for index in samples)
        if angle % 90 == 0 and (angle or not _runs_straight_down(letters.raw)):
            return _laid_out(letters.raw, text, angle)
    return PageText(text.replace(_HYPHEN_AT_LINE_END, "-\n").replace("\r", "").replace("-\n\n", "-\n"), [])


def _angle(letters: Any, index: int) -> int:
    """In degrees, clockwise."""
    return round(degrees(raw.FPDFText_GetCharAngle(letters, index))) % 360


def _laid_out(letters: Any, text: str, angle: int) -> PageText:
    """Row by row. Words at another angle, such as a stamp's, come first."""
    words = [(word, _angle(letters, word.start()) == angle) for word in _WORD.finditer(text)]
    runs = list(_runs(letters, (word for word, is_straight in words if is_straight), angle))
    slanted = " ".join(word[0] for word, is_straight in words if not is_straight)
    slanted += "\n" if slanted else ""
    rows, places, at = _rows(runs), dict[_Run, Stretch](), len(slanted)
    for run in chain.from_iterable(rows):
        places[run] = Stretch(at, at + len(run.text))
        at += len(run.text) + 1
    wraps = [(places[upper], places[lower]) for upper, lower in pairwise(runs) if upper.stands_on(lower)]
    lines = "\n".join("\t".join(run.text for run in row) for row in rows)
    return PageText((slanted + lines).replace(_HYPHEN_AT_LINE_END, "-"), wraps)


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


def _runs(letters: Any, words: Iterable[re.Match[str]], angle: int) -> Iterator[_Run]:
    box, run = raw.FS_RECTF(), None
    upright = 1j ** (angle // 90)  # multiplying a point by this undoes the page's turn

    def corners(index: int) -> tuple[complex, complex]:
        raw.FPDFText_GetLooseCharBox(letters, index, box)
        return complex(box.left, box.top) * upright, complex(box.right, box.bottom) * upright

    for word in words:
        (one, other), last = corners(word.start()), corners(word.end() - 1)
        left, right = min(one.real, other.real), max(last[0].real, last[1].real)
        new = _Run(left, right, (one.imag + other.imag) / 2, abs(one.imag - other.imag), word[0])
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
