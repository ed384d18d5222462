"""Tables in a syntax of their own: HTML, columns-and-rows JSON, lists of tuples, and SQL."""

import re
from collections.abc import Iterator

from maskwire.detect.layouts.parameters import bound_to, is_all_marks
from maskwire.detect.layouts.slots import PADDING, Mention, Page, Slot, cell
from maskwire.detect.layouts.tables import WIDEST_HEADER, Columns, labelled_columns
from maskwire.detect.layouts.tuples import GAP, row_at
from maskwire.detect.patterns import regex

_ROW = regex(r"(?is)<tr\b[^>]{0,400}>(.{0,65536}?)(?:</tr>|(?=<tr\b|</table))")
_BETWEEN_ROWS = regex(r"(?i)(?:[\s\x0b]|</?t(?:head|body|foot)[^>]{0,200}>)*+")
_INLINE_TAGS = r"(?:[\s\x0b]*+<(?!/?t[dhr]\b)[^<>]{0,400}>)*+[\s\x0b]*+"
_CELL = regex(rf"(?i)<t([dh])\b[^>]{{0,400}}>{_INLINE_TAGS}([^<]*+)")
_IN_CELL = regex(r"(?i)<t[dh]\b[^>]*>(?:\s*<(?!/?t[dhr]\b)[^<>]*>)*[^<>]*\Z")


def html_table(page: Page, mention: Mention) -> Iterator[Slot]:
    text = page.text
    if mention.start < page.tables_read_until or "<" not in (
        before := text[max(mention.start - 300, 0) : mention.start]
    ):
        return
    if not _IN_CELL.search(before):
        return
    window = max(mention.start - WIDEST_HEADER, page.tables_read_until)
    header = _ROW.match(
        text, max(text.rfind("<tr", window, mention.start), text.rfind("<TR", window, mention.start), 0)
    )
    if not header or header.end() < mention.start:
        return
    cells = _CELL.findall(header[1])
    position = page.tables_read_until = header.end()
    # `<th>Phone</th><td>…</td>` is one row of a table that runs down the page.
    if len({kind for kind, _ in cells}) > 1 or any(re.search(r"\d{4}|@", heading) for _, heading in cells):
        return
    columns = labelled_columns(page, [heading.strip() for _, heading in cells])
    while row := _ROW.match(text, _BETWEEN_ROWS.match(text, position).end()):  # type: ignore[union-attr]
        found = list(_CELL.finditer(text, *row.span(1)))
        if len(cells) == 2 and found and page.meanings.is_label(found[0][2]):
            return
        position = page.tables_read_until = row.end()
        yield from (
            cell(text, *found[index].span(2), labels) for index, labels in columns.items() if index < len(found)
        )


_QUOTED_NAME = r"\\*[\"'`\[][^\"'`\[\]\n\\]{0,80}\\*[\"'`\]]"
_NAME = rf"(?:{_QUOTED_NAME}|[\w.]{{1,80}})"
_NAMES = regex(rf"[\[(]{GAP}(?P<names>{_NAME}(?:{GAP},{GAP}{_NAME})*+){GAP}[\])]")
_NAMED_COLUMN = rf"\{{[^{{}}]{{0,200}}\}}{GAP}"
_NAMED_COLUMNS = regex(rf"\[{GAP}(?:{_NAMED_COLUMN},?{GAP})++\]")
_COLUMNS_NAME = regex(r"\"(?:name|title|label|field)\\*\": ?\\*\"([^\"\\]*)")
_OTHER_FIELD = rf"[\\\"']*\w{{1,24}}[\\\"']*{GAP}[:=]{GAP}"
_ROWS_FOLLOW = regex(
    rf"{GAP}(?:(?P<sql>(?i:values))"
    rf"|,?{GAP}(?:{_OTHER_FIELD}(?:\[[\d, ]*\]|[\w\"]*),{GAP}){{0,4}}(?:{_OTHER_FIELD}\[)?)"
    rf"{GAP}(?=[\[(])"
)
_COPIES = regex(r"(?i) FROM stdin;(?=\r?\n)")
_MAY_BE_A_NUMBER = regex(r"\d+|.*\d{4}.*")
_NAMES_LOOKED_BACK = 4000


def rows_under_names(page: Page, mention: Mention) -> Iterator[Slot]:
    """A bracketed list of names, and after it bracketed rows."""
    text = page.text
    if mention.start < page.tables_read_until or text[mention.end : mention.end + 1] not in "\"'`\\,)] \n":
        return
    window = max(mention.start - _NAMES_LOOKED_BACK, page.tables_read_until)
    for opening in {text.rfind(bracket, window, mention.start - 1 + (bracket == "(")) for bracket in "[("} - {-1}:
        if (names := _NAMES.match(text, opening)) and names.end() > mention.end:
            headings = [name.strip(PADDING + "[]\n\r\x0b") for name in names["names"].split(",")]
            is_quoted = names["names"][0] in "\"'\\"
        elif (
            names := _NAMED_COLUMNS.match(text, opening, mention.end + _NAMES_LOOKED_BACK)
        ) and names.end() > mention.end:
            headings, is_quoted = _COLUMNS_NAME.findall(names[0]), True
        else:
            continue
        if copies := _COPIES.match(text, names.end()):
            yield from _copied_rows(page, headings, copies.end())
        elif text.startswith("=(", names.end()):
            yield from _key_values(page, headings, names.end())
        elif (rows := _ROWS_FOLLOW.match(text, names.end())) and (rows["sql"] or (is_quoted and len(headings) > 1)):
            yield from _bracketed_rows(page, headings, opening, rows.end())


def _bracketed_rows(page: Page, headings: list[str], start: int, position: int) -> Iterator[Slot]:
    """The names begin at `start`, and the rows at `position`."""
    text, columns = page.text, labelled_columns(page, headings)
    while (row := row_at(text, position, len(headings))) and len(row.items) == len(headings):
        position = page.tables_read_until = row.end
        items = bound_to(text, start, row) if is_all_marks(text, row) else row.items
        for index, labels in columns.items() if items else ():
            if items[index].is_quoted or _MAY_BE_A_NUMBER.fullmatch(text[slice(*items[index].place)].strip()):
                yield cell(text, *items[index].place, labels)


_KEY_VALUES = regex(r"=\(((?:[^()\n]|\([^()\n]{0,20}\)){1,400}+)\)")


def _key_values(page: Page, headings: list[str], position: int) -> Iterator[Slot]:
    """`Key (tenant, ssn)=(7, x) already exists`, from PostgreSQL."""
    row = _KEY_VALUES.match(page.text, position)
    if row and len(values := row[1].split(", ", len(headings) - 1)) == len(headings):
        yield from _unquoted_row(page, labelled_columns(page, headings), row, values, gap=2)


def _unquoted_row(page: Page, columns: Columns, row: re.Match[str], values: list[str], gap: int = 1) -> Iterator[Slot]:
    page.tables_read_until = row.end()
    for index, labels in columns.items():
        start = row.start(1) + sum(map(len, values[:index])) + index * gap
        yield cell(page.text, start, start + len(values[index]), labels)


_COPIED_ROW = regex(r"\r?\n(?!\\\.)([^\r\n]+)")


def _copied_rows(page: Page, headings: list[str], position: int) -> Iterator[Slot]:
    columns = labelled_columns(page, headings)
    while (row := _COPIED_ROW.match(page.text, position)) and row[1].count("\t") == len(headings) - 1:
        yield from _unquoted_row(page, columns, row, row[1].split("\t"))
        position = row.end()
