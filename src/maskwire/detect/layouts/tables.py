"""Tables in plain text: delimited or aligned, as files, Markdown, databases and dataframes write them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, count, islice, pairwise
from typing import NamedTuple

from maskwire.detect.labels.kinds import Kind, Label, label_of
from maskwire.detect.labels.vocabulary import words_of
from maskwire.detect.layouts.slots import PADDING, Column, Mention, Page, Slot, cell
from maskwire.detect.patterns import regex
from maskwire.detect.rule import MARGIN, Range

WIDEST_HEADER = 1 << 16
_LONG_TABLE, _WIDEST_REGULAR_ROW, _ROWS_AT_ONCE = 50, 100, 1000
_TELLING_WIDTH, _MOST_MISFITS = 3, 5
_DELIMITERS = (",", ";", "\t", "|", "│", "┃", "，", "｜", "\x0c\x0c")

_LINE = regex(r"[^\r\n\x0b]*")
_QUOTED_CELL = r'(?<![^,;|\t\r\n])"(?:[^"]|""){0,4000}+"(?![^,;|\t\r\n])'
_ROW_OF_SEVERAL_LINES = regex(rf'(?:{_QUOTED_CELL}|[^"\r\n\x0b])++(?!")')
_BLANK_LINE = regex(r"\n\r?\n")
_LINE_BREAK = regex(r"[\r\n\x0b]+")
_MARGIN = regex(rf"(?![\w.-]{{1,40}} +\| [^\r\n\x0b]{{0,1000}}\|){MARGIN}")
_BREAK_AND_MARGIN = regex(f"{_LINE_BREAK.pattern}{MARGIN}?")
_RULER = regex(r"[-+|:= \u2500-\u257f]+")
_HEADING = regex(
    r"(?![0-9a-f]{7,}\b|\([^()]*\Z)(?!.*(?:\d{4}|\d:\d\d|(?i:char)\(\d))"
    r"(?:[\w .#/+'’°º?%&$€£*:・（）-]|\([^()]*\)|\[[^\[\]]*\]){0,80}"
)
# What may stand before a header on its line: `Context: `, a tag, or the quote that opens a string.
_PREFIX_ENDS = regex(r"(?<!\d)[:：] *(?:\\*\")?|>|```\w*|= ?\"+")
_WIDE_GAP, _ANY_GAP = regex(r"\S+(?: \S+)*"), regex(r"\S+")
_DIGIT = regex(r"\d")
_FIGURE = regex(r"  \d")
_CLOSING = regex(r"</\w+>|\\*\"[,}\]]|\"\"\"|```")

_ABOUT_PEOPLE = (Kind.NAME, Kind.BIRTH_DATE, Kind.SSN, Kind.PERSONAL_NUMBER)
_WEAK_NAME = (label_of(Kind.NAME, is_weak=True),)
_NAME_STEMS = ("nam", "nom", "ful", "名")

# The labels of each column that has any, by its index.
Columns = dict[int, tuple[Label, ...]]
# Gives the cells of a row, or nothing if the row is no part of the table.
Splitter = Callable[[str], Sequence[Range]]


class _Header(NamedTuple):
    headings: list[str]
    split: Splitter
    delimiter: str = ""


def labelled_columns(page: Page, headings: Sequence[str]) -> Columns:
    columns = {index: labels for index, heading in enumerate(headings) if (labels := page.meanings.of(heading))}
    kinds = {label.kind for labels in columns.values() for label in labels if not label.is_weak}
    if not kinds.isdisjoint(_ABOUT_PEOPLE):  # then a column that is called just `name` holds people's
        plain = (
            index
            for index, labels in columns.items()
            if labels == _WEAK_NAME and page.meanings.is_label(headings[index])
        )
        columns |= {index: (label_of(Kind.NAME),) for index in plain if words_of(headings[index])[0][:3] in _NAME_STEMS}
        begun = ((index, page.meanings.cut_short(heading)) for index, heading in enumerate(headings))
        columns |= {index: (label,) for index, label in begun if label and index not in columns}
    return columns


def text_table(page: Page, mention: Mention) -> Iterator[Slot | Column]:
    text = page.text
    if mention.start < max(page.tables_read_until, page.headers_tried_until):
        return
    window = max(mention.start - WIDEST_HEADER, 0)
    start = max(window, page.tables_read_until, page.headers_tried_until)
    start = max(start, *(text.rfind(mark, start, mention.start) + 1 for mark in "\n\r\x0b"))
    margin = _MARGIN.match(text, start, mention.start)
    start = margin.end() if margin else start
    end = page.headers_tried_until = _LINE.match(text, mention.start).end()  # type: ignore[union-attr]
    if end - start > WIDEST_HEADER or not _may_head_a_table(text, start, end, mention):
        return
    if _is_itself_a_row(text, start, end):
        return
    first_row = _next_row(text, end, bool(margin))
    header = first_row and _header(text[start:end], mention.start - start, text[slice(*first_row)])
    if header and not _runs_down_the_page(page, header, text[slice(*first_row)]):  # type: ignore[misc]
        yield from _cells(page, header, end, bool(margin))
        if page.tables_read_until > end and len(labelled_columns(page, header.headings)) > 1:
            page.headers.append((start, end))


_BESIDE_HEADING = regex(r"[\w .#/()'’°º?*\\\"-]{0,60}?(?:[,;\t|│┃，｜\x0c]| \S|  |\Z)")

_STATEMENT = regex(r" +(?:[a-z_.]+ = [^\"']|(?:def|if|elif|return|raise|for|#) |self\.|\*{0,2}[a-z_.]+\()|(?:def|#) ")


def _may_head_a_table(text: str, start: int, end: int, mention: Mention) -> bool:
    is_line_of_several = end < len(text) and end - start > len(mention.name)
    return (
        is_line_of_several
        and not _STATEMENT.match(text, start, end)
        and bool(_BESIDE_HEADING.match(text, mention.end, end))
    )


def _is_itself_a_row(text: str, start: int, end: int) -> bool:
    """Whether it holds figures and is aligned under the line above, as `default-token-x7k2p  Opaque  1` may be."""
    line = text[start:end]
    if "  " not in line or not _FIGURE.search(line):
        return False
    above = text[max(start - 2 * len(line), 0) : start].removesuffix("\n").rpartition("\n")[2]
    own, others = ([cell.start() for cell in _WIDE_GAP.finditer(each)] for each in (line, above))
    return len(own) >= _TELLING_WIDTH and own == others


def _next_row(text: str, position: int, has_margin: bool) -> Range | None:
    breaks = _BREAK_AND_MARGIN if has_margin else _LINE_BREAK
    while gap := breaks.match(text, position):
        row = _LINE.match(text, gap.end())
        assert row
        if not has_margin and row[0].count('"') % 2:
            row = _ROW_OF_SEVERAL_LINES.match(text, gap.end()) or row
        position = row.end()
        if row[0] and not _RULER.fullmatch(row[0]):
            return row.span()
    return None


def _header(line: str, label_start: int, first_row: str) -> _Header | None:
    """The reading of a line that best fits the row below it, if it can be a header at all."""
    prefix = [0, *(found.end() for found in _PREFIX_ENDS.finditer(line, 0, label_start))][-1]
    delimiter = max(_DELIMITERS, key=line[prefix:].count)
    if delimiter not in line[prefix:]:
        return _aligned_header(line, first_row)
    if delimiter in line[:prefix] and _DIGIT.sub("0", line[:8]) == _DIGIT.sub("0", first_row[:8]):
        return None  # each line of a chat begins with a date, a comma and a time
    width = len(delimited(delimiter, first_row))
    if line.startswith("||") and _are_headings(doubled := [part.strip(PADDING) for part in line.split("||")]):
        return _Header(doubled, partial(_delimited_row, "|", len(doubled), 1))  # Jira doubles a header's bars
    readings = [[line[at:][a:b].strip(PADDING) for a, b in delimited(delimiter, line[at:])] for at in {0, prefix}]
    readings = [headings for headings in readings if _are_headings(headings)]
    headings = min(readings, key=lambda headings: abs(len(headings) - width), default=None)
    if not headings:
        return None
    # With a space after each comma it is as likely a sentence or a list in code, so the rows must fit exactly.
    is_spaced = delimiter in ",;，" and (f"{delimiter} " in line or not line.isascii() or line[0] in " \t")
    if is_spaced and not headings[-1] and line.isascii():
        return None
    slack = 0 if is_spaced and line.isascii() else max(len(headings) // 2, 1)
    return _Header(headings, partial(_delimited_row, delimiter, len(headings), slack), delimiter)


def _are_headings(headings: Sequence[str]) -> bool:
    named = [heading for heading in headings if heading.strip("/.-#")]
    return len(named) >= 2 and all(map(_HEADING.fullmatch, named)) and all(name.count(" ") < 9 for name in named)


@cache
def _quoted_cells(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(rf"(?:^|{mark})( *\\*\"(?:[^\"]|\"\")*+\" *|[^{mark[-1]}]*)")


def delimited(delimiter: str, row: str) -> list[Range]:
    if '"' in row:
        return [found.span(1) for found in _quoted_cells(delimiter).finditer(row)]
    gap = len(delimiter)
    starts = accumulate([len(part) + gap for part in row.split(delimiter)], initial=0)
    return [(start, following - gap) for start, following in pairwise(starts)]


def _delimited_row(delimiter: str, width: int, slack: int, row: str) -> Sequence[Range]:
    cells = delimited(delimiter, row)
    if len(cells) < 2 or abs(len(cells) - width) > slack:
        return ()
    start, end = cells[-1]
    if row[-1] in '>}]",`' and (closing := _CLOSING.search(row, start + 1, end)):
        cells[-1] = start, closing.start()
    return cells


def _aligned_header(line: str, first_row: str) -> _Header | None:
    if "  " not in line.strip() and not (line.startswith(" ") and first_row[:1].isdigit()):
        return None
    # A dataframe leaves a single space between long headings.
    for gap in (_WIDE_GAP, _ANY_GAP):
        columns = [found.span() for found in gap.finditer(line)]
        headings = [line[start:end] for start, end in columns]
        is_merged = gap is _WIDE_GAP and any(" " in heading and "_" in heading for heading in headings)
        if not is_merged and _are_headings(headings) and _aligned_row(columns, first_row):
            return _Header(headings, partial(_aligned_row, columns))
    return None


def _aligned_row(columns: Sequence[Range], row: str) -> Sequence[Range]:
    for gap in (_WIDE_GAP, _ANY_GAP):
        cells = [found.span() for found in islice(gap.finditer(row), len(columns) + 2)]
        has_index = len(cells) == len(columns) + 1 and cells[0][1] < columns[0][0]
        if (len(cells) == len(columns) and cells[0][1] > columns[0][0] and "  " in row) or has_index:
            return cells[has_index:]
    # Some cells are empty or hold spaces, so only their positions tell.
    starts, ends = [start for start, _ in columns], [end for _, end in columns]
    if all(row[start - 1 : start] in " " for start in starts[1:]) and "  " in row:
        return list(pairwise([*starts, max(len(row), starts[-1])]))
    if all(row[end : end + 1] in " " for end in ends) and "  " in row:
        index = _ANY_GAP.match(row)
        return list(pairwise([index.end() if index and index.end() < starts[0] else 0, *ends]))
    return ()


def _runs_down_the_page(page: Page, header: _Header, first_row: str) -> bool:
    """Whether the "header" is only the first of several rows that each begin with a label."""
    first = next((first_row[a:b].strip(PADDING) for a, b in header.split(first_row) if first_row[a:b].strip()), "")
    headings = list(filter(None, header.headings))
    is_list_of_pairs = first.endswith(":") and headings[0].endswith(":") and not headings[-1].endswith(":")
    return len(headings) == 2 and (is_list_of_pairs or page.meanings.is_label(first))


@lru_cache(maxsize=64)
def _regular_row(delimiter: str, width: int, columns: tuple[int, ...]) -> re.Pattern[str]:
    """Most rows of a long table: one line, with a digit and as many cells as the header. Each column is a group."""
    mark = re.escape(delimiter)
    content = rf'"[^"\\\r\n\x0b]*+"|[^{mark}"<`\r\n\x0b]*+'
    cells = (f"({content})" if index in columns else f"(?:{content})" for index in range(width))
    return re.compile(rf"\r?\n(?=[^\r\n\x0b\d]*+\d){mark.join(cells)}(?![^\r\n])")


def _matches_in_a_row(pattern: re.Pattern[str], text: str, position: int) -> Iterator[re.Match[str]]:
    while found := pattern.match(text, position):
        position = found.end()
        yield found


def _cells(page: Page, header: _Header, position: int, has_margin: bool) -> Iterator[Slot | Column]:
    text, columns = page.text, labelled_columns(page, header.headings)
    has_regular_rows = len(header.delimiter) == 1 and not has_margin and len(header.headings) <= _WIDEST_REGULAR_ROW
    for rows_read in count() if columns else ():
        # The pattern for regular rows is slow to compile, so a short table does without.
        if has_regular_rows and rows_read >= _LONG_TABLE:
            yield from _regular_columns(page, header, columns, position)
            position = max(position, page.tables_read_until)
        start, position = _next_row(text, position, has_margin) or (position, position)
        row = text[start:position]
        cells = header.split(row) if row else ()
        if not cells and _goes_on(text, header, start, has_margin):
            continue
        if not cells or (not _DIGIT.search(row) and _is_another_header(page, row, cells)):
            return
        page.tables_read_until = position
        for index, labels in columns.items():
            first, last = cells[index] if index < len(cells) else (0, 0)
            if first < last and start + first < position:
                yield cell(text, start + first, min(start + last, position), labels)


def _regular_columns(page: Page, header: _Header, columns: Columns, position: int) -> Iterator[Column]:
    """Those of the regular rows that follow `position`."""
    pattern = _regular_row(header.delimiter, len(header.headings), tuple(columns))
    rows = _matches_in_a_row(pattern, page.text, position)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        page.tables_read_until = batch[-1].end()
        for group, labels in enumerate(columns.values(), 1):
            yield Column([row.span(group) for row in batch], labels)


def _goes_on(text: str, header: _Header, misfit: int, has_margin: bool) -> bool:
    """Whether a full row soon follows one that does not fit, as after a note with a line break in it."""
    width, position = len(header.headings), _LINE.match(text, misfit).end()  # type: ignore[union-attr]
    for _ in range(_MOST_MISFITS) if width >= _TELLING_WIDTH and header.delimiter else ():
        row = _next_row(text, position, has_margin)
        if not row or _BLANK_LINE.search(text, max(misfit - 3, 0), row[0]):
            break
        line, position = text[slice(*row)], row[1]
        if len(header.split(line)) == width:
            is_sentence = line.count(", ") >= width - 1
            return not is_sentence and bool(_DIGIT.search(line))  # without a digit it may head the next table
    return False


def _is_another_header(page: Page, row: str, cells: Sequence[Range]) -> bool:
    labels = sum(page.meanings.is_label(row[start:end].strip(PADDING)) for start, end in cells)
    return labels >= 2 and 2 * labels >= len(cells)
