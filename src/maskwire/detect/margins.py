"""What a tool prints before each line: a number, grep's file name or a diff's sign.

A text is read without them, so that a value over several lines is found as it would be in its file. Where only a
line or two have one, or the text is inside JSON, they stay, and the layouts skip them with `rule.MARGIN`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range
from maskwire.detect.spans import Span

_REST_OF_LINE = r"[^\n]*+(?:\n|\Z)"
_LINE_NUMBER = r"\d{1,6}+"
_FIRST, _LAST = f"(?P<first>{_LINE_NUMBER})", f"(?P<last>{_LINE_NUMBER})"
# A colon before a digit is that of a time. After a match, `grep -A` marks lines with a dash.
_MARK = r"(?P<mark>→|\t|\| |: |(?P<grep>:(?!\d)))"
_SAME_MARK = r"(?:(?P=mark)|(?(grep)-(?!\d)|(?!))|[:|]?$)"
_NUMBERED_LINES = regex(
    rf"(?m)^ {{0,8}}+{_FIRST}{_MARK}{_REST_OF_LINE}(?: {{0,8}}+{_LAST}{_SAME_MARK}{_REST_OF_LINE})++"
)
_FILE = r"(?=[\w./-]{0,120}?[A-Za-z_][./])[\w./-]{1,120}?"
_LINES_OF_A_FILE = regex(
    rf"(?m)^(?P<file>{_FILE})[:-]{_FIRST}[:-]{_REST_OF_LINE}(?:(?P=file)[:-]{_LAST}[:-]{_REST_OF_LINE})++"
)
_HUNK = regex(rf"(?m)^@@ {_REST_OF_LINE}(?:[ +\\-]{_REST_OF_LINE}|\r?\n)++")
# It keeps its signs, since `layouts/changes.py` needs them.
_SHORT_REPLACEMENT = regex(r"(\n-[^\n]*+(?:\n-[^\n]*+){0,3}\n\+)")
# A plus before a digit may be a phone's.
_SIGN = regex(r"\n(?:[ -]|\+(?!\d))")
_MAY_BE_A_MARGIN = regex(r"\n(?:(?P<number> {0,8}\d{1,6}[→\t|:])|(?P<file>[\w./-]{1,120}[:-]\d{1,6}[:-]\D))")
_STEP_OF_SAMPLES, _READ_WHOLE = 1024, 400
_DELIMITERS, _LONGEST_HEADER = ("\t", "|"), 400


def _count_up(block: re.Match[str]) -> bool:
    """The group `last` matches on each further line, and keeps what it matched last."""
    return int(block["last"]) - int(block["first"]) == block[0].removesuffix("\n").count("\n")


def _is_a_column_of_ids(block: re.Match[str]) -> bool:
    """Whether the mark is a table's delimiter: then a header has it too, or the first row has more cells."""
    text, mark = block.string, block["mark"][0]
    if mark not in _DELIMITERS:
        return False
    above = text[max(block.start() - _LONGEST_HEADER, 0) : block.start()].rstrip("\r\n").split("\n")
    first_line = text[block.end("mark") : block.end("mark") + _LONGEST_HEADER].partition("\n")[0]
    is_padded = block[0].startswith("  " if mark == "\t" else ("  ", "00"))
    return any(mark in line for line in above[-2:]) or (mark in first_line and not is_padded)


def _without_numbers(block: re.Match[str]) -> str:
    if _is_a_column_of_ids(block) or not _count_up(block):
        return block[0]
    mark = "[:-]" if block["grep"] else re.escape(block["mark"])
    return re.sub(rf"\n *\d+(?:{mark}|[:|]?)", "\n", "\n" + block[0])[1:]


def _without_file(block: re.Match[str]) -> str:
    """The first line keeps the file's name, which may be private too."""
    margin = rf"\n{re.escape(block['file'])}[:-]{_LINE_NUMBER}[:-]"
    return re.sub(margin, "\n", block[0]) if _count_up(block) else block[0]


def _without_signs(hunk: re.Match[str]) -> str:
    parts = _SHORT_REPLACEMENT.split(hunk[0])
    parts[::2] = [_SIGN.sub("\n", part) for part in parts[::2]]
    return "".join(parts)


def _margins_seen(text: str) -> set[str | None]:
    """Looking at every line would slow every text, so only its first lines and a sample of the others are tried."""
    breaks = (text.find("\n", at, at + _STEP_OF_SAMPLES) for at in range(_READ_WHOLE, len(text), _STEP_OF_SAMPLES))
    sampled = [margin for at in breaks if at > 0 and (margin := _MAY_BE_A_MARGIN.match(text, at))]
    return {margin.lastgroup for margin in (*_MAY_BE_A_MARGIN.finditer(text, 0, _READ_WHOLE), *sampled)}


def _line_starts(text: str) -> list[int]:
    return list(accumulate([len(line) + 1 for line in text.split("\n")], initial=0))


class Unmargined:
    """`text` has the lines of the original, each without its margin."""

    def __init__(self, original: str, text: str) -> None:
        self._original, self.text = original, text

    @cached_property
    def _starts(self) -> list[int]:
        return _line_starts(self.text)

    @cached_property
    def _original_starts(self) -> list[int]:
        return _line_starts(self._original)

    def _in_original(self, offset: int) -> int:
        """A character is as far from the next line in both texts."""
        next_line = bisect_right(self._starts, offset)
        return offset + self._original_starts[next_line] - self._starts[next_line]

    def locate(self, start: int, end: int) -> Range:
        return self._in_original(start), self._in_original(max(end - 1, start)) + (end > start)

    def located(self, span: Span) -> Iterator[Span]:
        """One span for each of its lines, so that the margins stay in view."""
        start = span.start
        for line in self.text[span.start : span.end].split("\n"):
            if line.strip():
                indent = len(line) - len(line.lstrip()) if start > span.start else 0
                yield Span(*self.locate(start + indent, start + len(line)), span.type, span.rule)
            start += len(line) + 1


def without_margins(original: str) -> Unmargined | None:
    """None if it has none."""
    text, seen = original, _margins_seen(original)
    if "number" in seen:
        text = _NUMBERED_LINES.sub(_without_numbers, text)
    if "file" in seen:
        text = _LINES_OF_A_FILE.sub(_without_file, text)
    if "@@ " in text:
        text = _HUNK.sub(_without_signs, text)
    return Unmargined(original, text) if len(text) < len(original) else None
