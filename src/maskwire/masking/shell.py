"""Reading a POSIX shell command far enough to put a value into it exactly.

The model cannot quote what it cannot see, so a value is escaped for the place in which its placeholder stands.
"""

import re
from bisect import bisect_right
from enum import Enum, auto
from typing import NamedTuple

from maskwire.masking.placeholders import PLAIN

NEEDS_QUOTING = re.compile(r"[^\w@+=:,.-]")


class Quoting(Enum):
    NONE = auto()
    SINGLE = auto()
    DOUBLE = auto()
    DOCUMENT = auto()  # a here-document in which `$` is expanded
    LITERAL_DOCUMENT = auto()


class Stretch(NamedTuple):
    start: int
    quoting: Quoting
    # Where the simple command that it belongs to begins.
    command_start: int


_UNQUOTED = re.compile(
    rf"{PLAIN}|\\.|(?<!<)<<-? *(?P<document>(?P<quote>[\"'\\]?)(?P<marker>\w+)[\"']?)|(?<!\S)#[^\n]*|\$\("
    rf"|['\"();&|\n`]",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r"\\.|\$\(|\"", re.DOTALL)
_SUBSTITUTION = re.compile(r"\bs([^\w\s])")
_RUNS_A_SHELL = re.compile(r"\b(?:(?:ba|z|da|k)?sh(?: +-\w+)* +-\w*c|eval|su\b.* -c|ssh +[^'\"]+|watch\b[^'\"]*) *\Z")
_SHELL_READS_IT = re.compile(r"\s*(?:sudo +)?(?:(?:ba|z|da)?sh|ssh)\b[^>\n]*\Z")
_LOOKED_BACK = 2000


class Command:
    def __init__(self, text: str) -> None:
        self.text = text
        self.stretches = [Stretch(0, Quoting.NONE, 0)]
        self._read()
        self._starts = [stretch.start for stretch in self.stretches]

    def _read(self) -> None:
        text, position = self.text, 0
        # What each open bracket interrupted, and the here-documents that begin with the next line.
        outer: list[Stretch] = []
        documents: list[tuple[re.Match[str], int]] = []
        while True:
            current = self.stretches[-1]
            mark = (_IN_DOUBLE_QUOTES if current.quoting is Quoting.DOUBLE else _UNQUOTED).search(text, position)
            if not mark:
                return
            position = mark.end()
            if mark.lastgroup == "document":
                documents.append((mark, current.command_start))
            elif mark[0] == "'":
                self.stretches.append(Stretch(position, Quoting.SINGLE, current.command_start))
                position = text.find("'", position) + 1 or len(text)
                self.stretches.append(current._replace(start=position))
            elif mark[0] == '"':
                quoting = Quoting.NONE if current.quoting is Quoting.DOUBLE else Quoting.DOUBLE
                self.stretches.append(Stretch(position, quoting, current.command_start))
            elif mark[0] == ")" and outer:
                self.stretches.append(outer.pop()._replace(start=position))
            elif mark[0] in ("$(", "(", ";", "&", "|", "\n", "`"):
                outer += [current] * mark[0].endswith("(")
                while mark[0] == "\n" and documents:
                    position = self._read_document(position, *documents.pop(0))
                self.stretches.append(Stretch(position, Quoting.NONE, position))

    def _read_document(self, start: int, opener: re.Match[str], command_start: int) -> int:
        self.stretches.append(
            Stretch(start, Quoting.LITERAL_DOCUMENT if opener["quote"] else Quoting.DOCUMENT, command_start)
        )
        closer = re.compile(rf"^\t*{opener['marker']}$", re.MULTILINE).search(self.text, start)
        return closer.end() if closer else len(self.text)

    def stretch_at(self, offset: int) -> Stretch:
        return self.stretches[bisect_right(self._starts, offset) - 1]

    def spelling(self, value: str, offset: int) -> str | None:
        """How to write the value at this offset so that the program gets it as it is. None if no way is sure."""
        stretch = self.stretch_at(offset)
        lead = self.text[max(stretch.command_start, stretch.start - _LOOKED_BACK) : stretch.start]
        inside = self.text[max(stretch.start, offset - _LOOKED_BACK) : offset]
        is_quoted = stretch.quoting in (Quoting.SINGLE, Quoting.DOUBLE)
        program = (lead if is_quoted else lead + inside).split("\n")[0]
        inner: str | None = value
        if is_quoted and _RUNS_A_SHELL.search(lead[:-1]):
            inside = inside.replace('\\"', '"') if stretch.quoting is Quoting.DOUBLE else inside
            inner = Command(inside).spelling(value, len(inside))
        elif "DOCUMENT" in stretch.quoting.name:
            inner = Command(inside).spelling(value, len(inside)) if _SHELL_READS_IT.match(program) else value
        elif re.match(r"\s*(?:sudo +)?g?sed\b", program):
            inner = _for_sed(value, lead + inside)
        elif re.match(r"\s*(?:sudo +)?perl\b", program) and re.search(r"[$@/]", value):
            inner = None
        elif re.fullmatch(r"\s*printf +['\"]", program):
            inner = value.replace("%", "%%")
        return inner and _escaped(inner, stretch.quoting)


def _for_sed(value: str, script: str) -> str:
    delimiters = _SUBSTITUTION.findall(script)[-1:] or ["/"]
    return re.sub(f"[&$*\\[^{re.escape(delimiters[0])}]", r"\\\g<0>", value)


def _escaped(value: str, quoting: Quoting) -> str:
    if quoting is Quoting.NONE:
        return re.sub(r"[^\w@%+=:,./-]", r"\\\g<0>", value)
    return re.sub(r"[$\\]", r"\\\g<0>", value) if quoting in (Quoting.DOUBLE, Quoting.DOCUMENT) else value
