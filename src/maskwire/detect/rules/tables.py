"""Columns that a header calls private: CSV, TSV, Markdown and database tables, and SQL INSERT."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from maskwire.detect.rule import MARGIN, Range, Rule
from maskwire.detect.rules.numbers import DATE, digits_of
from maskwire.detect.rules.secret_names import Holds, what_it_holds
from maskwire.detect.rules.secret_values import is_secret

_LINE = re.compile(r"[^\r\n\x0b]*")
_ROW_OF_SEVERAL_LINES = re.compile(r'(?:(?<![^,;\t\r\n])"(?:[^"]|""){0,4000}+"(?![^,;\t\r\n])|[^"\r\n\x0b])++(?!")')
_LINE_BREAK = re.compile(r"[\r\n\x0b]+")
_MARGIN = re.compile(rf"(?![\w.-]{{1,40}} +\| [^\r\n\x0b]{{0,1000}}\|){MARGIN}")
_BREAK_AND_MARGIN = re.compile(f"{_LINE_BREAK.pattern}{MARGIN}?")
_HEADING = re.compile(r"[\w .#/()+\ufeff-]{0,40}")
_RULER = re.compile(r"[-+|:= ]+")
_VALUES = re.compile(r"(?i)\)\s*values\s*\(")
_SQL_CELL = re.compile(
    r"\s*(?:'((?:[^'\\\n]|\\.|'')*+)'|\"([^\"\n]*+)\"|((?:[^,()'\n]|\([^()\n]*\))*+))\s*(,|\)(?:\s*,\s*\()?)"
)
PADDING = " \"'`\\"
WIDEST_HEADER = 1000

Cell = tuple[str, int, int]  # heading, start, end

# The words of each column rule, and its test of a whole heading.
_HEADINGS: dict[str, Callable[[str], object]] = {}


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(rf"(?:^|{mark})( *\"(?:[^\"]|\"\")*+\" *|[^{mark[-1]}]*)")


def _delimited_cells(text: str, start: int, wanted: Callable[[str], object]) -> Iterator[Cell]:
    margin = _MARGIN.match(text, start)
    start = margin.end() if margin else start
    header = _LINE.match(text, start, start + WIDEST_HEADER)[0]  # type: ignore[index]
    if not _LINE_BREAK.match(text, start + len(header)):
        return
    delimiter = max((",", ";", "\t", "|", "\x0c\x0c"), key=header.count)
    headings = [cell.strip(PADDING) for cell in _cell_pattern(delimiter).findall(header)]
    if (
        sum(bool(heading.strip("/.-")) for heading in headings) < 2
        or not all(map(_HEADING.fullmatch, headings))
        or (delimiter == "," and not headings[-1] and (" " in header or "\t" in header))  # a list in code
    ):
        return
    columns = [(index, heading) for index, heading in enumerate(headings) if wanted(heading)]
    position = start + len(header)
    while columns and (gap := (_BREAK_AND_MARGIN if margin else _LINE_BREAK).match(text, position)):
        row = _LINE.match(text, gap.end())[0]  # type: ignore[index]
        if row.count('"') % 2 and not margin and (longer := _ROW_OF_SEVERAL_LINES.match(text, gap.end())):
            row = longer[0]
        position = gap.end() + len(row)
        if _RULER.fullmatch(row):
            continue
        cells = list(_cell_pattern(delimiter).finditer(row))
        if len(cells) != len(headings) or any(
            wanted(cells[index][1].strip(PADDING)) and cells[index][1].strip(PADDING) == name for index, name in columns
        ):
            return
        for index, heading in columns:
            cell = cells[index][1]
            first = gap.end() + cells[index].start(1) + len(cell) - len(cell.lstrip(PADDING))
            yield heading, first, first + len(cell.strip(PADDING))


def last_header(text: str) -> str:
    """The last line that heads a private column, with its line break."""
    starts = {
        text.rfind("\n", max(word.start() - WIDEST_HEADER, 0), word.start()) + 1
        for word in re.finditer("|".join(_HEADINGS), text, re.IGNORECASE)
    }
    for start in sorted(starts, reverse=True):
        if any(any(_delimited_cells(text, start, wanted)) for wanted in _HEADINGS.values()):
            return text[start : text.find("\n", start, start + WIDEST_HEADER) + 1]
    return ""


def _inserted_cells(text: str, at: int, wanted: Callable[[str], object]) -> Iterator[Cell]:
    values = _VALUES.search(text, max(at - 16, 0), at + WIDEST_HEADER)
    opening = text.rfind("(", max(at - WIDEST_HEADER, 0), at) if values else -1
    if not values or opening < 0 or ")" in text[opening : values.start()]:
        return
    headings = [name.strip(PADDING + "[]\n") for name in text[opening + 1 : values.start()].split(",")]
    position, column = values.end(), 0
    while column < len(headings) and (cell := _SQL_CELL.match(text, position)):
        group = 1 if cell[1] is not None else 2 if cell[2] is not None else 3
        if wanted(headings[column]) and (group < 3 or cell[3].isdigit()):
            yield headings[column], *cell.span(group)
        position, column = cell.end(), column + 1 if cell[4] == "," else 0
        if cell[4] == ")":
            return


def _column_rule(kind: str, words: str, holds: Callable[[str, str], object], heading: str, example: str) -> Rule:
    wanted = re.compile(
        rf"(?i)(?:[\w .]*[ _.]|[a-z]+(?-i:(?=[A-Z]))|[\u4e00-\u9fff]*)?(?:{words})"
        r"(?:[ _]?(?:number|num|no\.?|hash|\d)|号码?)?"
    ).fullmatch
    _HEADINGS[words] = wanted

    def find(text: str, at: int) -> Iterable[Range]:
        window = text[max(at - WIDEST_HEADER, 0) : at - 1]
        # In JSON, a table's first line begins with its string.
        line_start = at - 1 - len(window) + max(*map(window.rfind, "\r\n\x0b"), window.rfind('":') + 1 or -1) + 1
        cells = [*_delimited_cells(text, line_start, wanted), *_inserted_cells(text, at, wanted)]
        return [(start, end) for name, start, end in cells if holds(name, text[start:end])]

    name = rf"(?:{words})(?:[ _]?(?:number|num|no\.?|hash|\d)|号码|号)?[\\\"'`\]]*"
    return Rule(
        f"{kind.lower().replace('_', '-')}-column",
        kind,
        rf"(?i){name}(?:[,;][\\\"'`a-z\x80-\xff\r\n]| *, *[a-z_][a-z_, ]*[\r\n\x0b]|[\t\x0c]| *\|"
        r"|, [a-z_, ]*\)\s*values|\)\s*values)"
        rf"|[,;\t\x0c|][ \\\"]*[a-z_ \x80-\xff]*{name} *[\r\n\x0b]",
        find,
        summary=f"A table column headed {heading} or the like",
        matches=(
            f"name,{heading},plan\nAda,«{example}»,pro\nBo,,free\n",
            f"name,{heading},\rAda,«{example}»,\r",
            f"name, {heading} , plan\nAda, «{example}» , pro\n",
            f'note,{heading}\n"two\nlines",«{example}»\nBo,«{example}»\n',
            f"     1\t{heading},plan\n     2\t«{example}»,pro\n",
            f"| name | {heading} |\n|---|---|\n| Ada | «{example}» |",
            f"INSERT INTO t (name, {heading}) VALUES ('Ada', '«{example}»');",
        ),
        rejects=(f"f(name,{heading},plan)\ng(a,{example[:2]},c)", f'// \t"{heading}",\n// \t"{example}",\n'),
    )


def _number(fewest: int, most: int) -> Callable[[str, str], object]:
    shape = re.compile(r"[+(]?[0-9A-Z][0-9A-Zx ()./-]*")
    return lambda _, cell: fewest <= len(digits_of(cell)) <= most and shape.fullmatch(cell) and not DATE.match(cell)


RULES = [
    _column_rule(
        "PHONE",
        "phone|telephone|tel|mobile|cell|fax|whatsapp|msisdn|电话|手机|联系方式",
        _number(6, 18),
        "phone",
        "61234567",
    ),
    _column_rule("SSN", "ssn|itin|social[ _]security", _number(9, 9), "ssn", "536904399"),
    _column_rule(
        "ID_CARD",
        "national[ _]?id|id[ _]?card|passport|cpf|dni|pesel|bsn|aadhaar|身份证|证件",
        _number(6, 18),
        "passport",
        "X1234567",
    ),
    _column_rule("BANK_CARD", "card|卡", _number(12, 19), "card_number", "4111111111111112"),
    _column_rule(
        "SECRET",
        "password|passwd|pwd|secret|token|api[ _]?key|access[ _]key|密码",
        lambda name, cell: (
            is_secret(cell, what_it_holds(name) if name.isascii() else Holds.PASSWORD) and not cell.endswith((")", ","))
        ),
        "password",
        "{alnum:9}",
    ),
]
