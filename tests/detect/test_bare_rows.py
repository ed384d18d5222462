"""Rows with no header over them, and the values that a log gives for a statement's marks."""

import pytest

from maskwire import Masker
from tests.support.invented import marked

MASKER = Masker()
PEOPLE = [
    ("411", "«Marta»", "«Okonkwo»", "«1984-03-14»", "active", "2023-05-02"),
    ("412", "«Henrik»", "«Lindqvist»", "«1979-11-02»", "closed", "2024-01-19"),
    ("413", "«Paula»", "«Ferreira»", "«1991-07-30»", "active", "2024-06-08"),
]
GOODS = [
    ("1", "Chardonnay", "Burgundy", "1998-09-01", "12", "2023-05-02"),
    ("2", "Riesling", "Mosel", "2001-10-12", "6", "2024-01-19"),
    ("3", "Malbec", "Mendoza", "2004-03-20", "24", "2024-06-08"),
]


def literals(row):
    return ", ".join(cell if cell.isdigit() else f"'{cell}'" for cell in row)


LAYOUTS = {
    "sqlite3": lambda rows: "\n".join(map("|".join, rows)),
    "tabs": lambda rows: "\n".join(map("\t".join, rows)),
    "tail of an export": lambda rows: "\r\n".join(map(",".join, rows)),
    "fetchall": lambda rows: "[" + ", ".join(f"({literals(row)})" for row in rows) + "]",
    "dump": lambda rows: "INSERT INTO `t` VALUES " + ",".join(f"({literals(row)})" for row in rows) + ";",
    "lists in JSON": lambda rows: ("[" + ",\n".join(f"[{literals(row)}]" for row in rows) + "]").replace("'", '"'),
}
INSERT = "INSERT INTO users (plan, password, dob) VALUES (?, ?, ?)"
BOUND = [
    f"[SQL: {INSERT}]\n[parameters: ('free', '«otterlake»', '«1984-03-14»')]",
    f"==> Preparing: {INSERT}\n==> Parameters: free(String), «otterlake»(String), «1984-03-14»(Date)",
    f"{INSERT}\nbinding parameter [1] as [VARCHAR] - [free]\nbinding parameter [2] as [VARCHAR] - [«otterlake»]\n"
    "binding parameter [3] as [DATE] - [«1984-03-14»]",
    f"cursor.execute('{INSERT}', (plan, password, dob))",
]


def assert_only_the_marked_is_found(example):
    text, ranges = marked(example)
    assert [text[span.start : span.end] for span in MASKER.detect(text)] == [text[start:end] for start, end in ranges]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rows", [PEOPLE, GOODS], ids=["people", "goods"])
def test_a_column_is_told_from_its_cells(layout, rows):
    assert_only_the_marked_is_found(LAYOUTS[layout](rows))


def test_a_header_overrules_the_cells():
    rows = "1,Charlotte,Russe,1984-03-14\n2,Madeleine,Sponge,1979-11-02"
    assert "BIRTH_DATE" in {span.type for span in MASKER.detect(rows)}
    assert "BIRTH_DATE" not in {span.type for span in MASKER.detect(f"id,cake,filling,since\n{rows}")}


@pytest.mark.parametrize("example", BOUND)
def test_a_bound_value_stands_under_its_column(example):
    assert_only_the_marked_is_found(example)
