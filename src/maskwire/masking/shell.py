"""Reading a POSIX shell command far enough to put a value into it exactly.

The model cannot quote what it cannot see, so a value is escaped for the place in which its placeholder stands.
"""

import re
from bisect import bisect_right
from enum import Enum, auto
from typing import NamedTuple

from maskwire.masking.notation import PLAIN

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
    rf"{PLAIN}|\\.|(?<!<)<<-? *(?P<document>(?P<quote>[\"'\\]?)(?P<marker>[\w.-]+)[\"']?)|(?<!\S)#[^\n]*|\$\("
    rf"|['\"();&|\n`]",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r"\\.|\$\(|[\"`]", re.DOTALL)
_SUBSTITUTION = re.compile(r"\bs([^\w\s])")
_SHELL = r"\b(?:ba|z|da|k)?sh\b"
_SSH = r"\bssh +(?:-\w [^\s-]\S* +|-\S+ +)*[^\s-]\S*"
_RUNS_A_SHELL = re.compile(
    rf"(?:{_SHELL}(?: +-\w+(?: pipefail)?)* +(?:-\w*c|<<<)|\beval|\bsu\b.* -c|{_SSH}|\bwatch\b[^'\"]*) *\Z"
)
_RUNS_REMOTELY = re.compile(rf"{_SSH} +\S")
_SHELL_READS_IT = re.compile(rf"(?:{_SHELL}(?: +-\w+)*|{_SSH}) *<<|.*\| *(?:sudo +)?{_SHELL}")
_PIPED_TO_SHELL = re.compile(rf"[^'\"\n]*['\"] *\| *(?:sudo +)?{_SHELL}")
_FORMAT_OF_PRINTF = re.compile(r"\bprintf +(?:-- +)?['\"]\Z")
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
        closers: list[str] = []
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
                position = text.find("'", position) + 1 or len(text) + 1
                self.stretches.append(current._replace(start=position))
            elif mark[0] == '"':
                quoting = Quoting.NONE if current.quoting is Quoting.DOUBLE else Quoting.DOUBLE
                self.stretches.append(Stretch(position, quoting, current.command_start))
            elif mark[0] in closers[-1:]:
                closers.pop()
                self.stretches.append(outer.pop()._replace(start=position))
            elif mark[0] in ("$(", "(", ";", "&", "|", "\n", "`"):
                if mark[0][-1] in "(`":
                    outer.append(current)
                    closers.append(mark[0][-1].replace("(", ")"))
                while mark[0] == "\n" and documents:
                    position = self._read_document(position, *documents.pop(0))
                self.stretches.append(Stretch(position, Quoting.NONE, position))

    def _read_document(self, start: int, opener: re.Match[str], command_start: int) -> int:
        self.stretches.append(
            Stretch(start, Quoting.LITERAL_DOCUMENT if opener["quote"] else Quoting.DOCUMENT, command_start)
        )
        closer = re.compile(rf"^\t*{re.escape(opener['marker'])}$", re.MULTILINE).search(self.text, start)
        return closer.end() if closer else len(self.text)

    def stretch_at(self, offset: int) -> Stretch:
        return self.stretches[bisect_right(self._starts, offset) - 1]

    def spelling(self, value: str, offset: int) -> str | None:
        """How to write the value at this offset so that the program gets it as it is. None if no way is sure."""
        stretch = self.stretch_at(offset)
        lead = self.text[max(stretch.command_start, stretch.start - _LOOKED_BACK) : stretch.start]
        inside = self.text[max(stretch.start, offset - _LOOKED_BACK) : offset]
        if stretch.quoting in (Quoting.DOCUMENT, Quoting.LITERAL_DOCUMENT):
            inner = _in_document(value, lead.partition("\n")[0], inside, stretch.quoting)
        elif stretch.quoting is Quoting.NONE:
            inner = _for_program(value, lead + inside, "")
        elif _RUNS_A_SHELL.search(lead[:-1]) or _PIPED_TO_SHELL.match(self.text, offset):
            inside = inside.replace('\\"', '"') if stretch.quoting is Quoting.DOUBLE else inside
            inner = Command(inside).spelling(value, len(inside))
        else:
            inner = _for_program(value, lead, inside)
        return inner and _escaped(inner, stretch.quoting)


def _in_document(value: str, opening_line: str, before: str, quoting: Quoting) -> str | None:
    if _SHELL_READS_IT.search(opening_line):
        return Command(before).spelling(value, len(before))
    line = before.rpartition("\n")[2]
    is_in_substitution = line.rfind("$(") > line.rfind(")") or line.count("`") % 2
    return None if quoting is Quoting.DOCUMENT and is_in_substitution else value


def _for_program(value: str, lead: str, inside_quotes: str) -> str | None:
    """Some programs give characters a meaning of their own. `lead` is the command so far."""
    if _RUNS_REMOTELY.search(lead):  # ssh joins its arguments for another shell
        return _escaped(value, Quoting.NONE)
    if re.search(r"(?<![\w./-])g?sed ", lead):
        return _for_sed(value, lead + inside_quotes)
    if re.search(r"(?<![\w./-])perl ", lead) and re.search(r"[$@/]", value):
        return None
    return value.replace("%", "%%") if _FORMAT_OF_PRINTF.search(lead) else value


def _for_sed(value: str, script: str) -> str:
    delimiters = _SUBSTITUTION.findall(script)[-1:] or ["/"]
    return re.sub(f"[&$*\\[^{re.escape(delimiters[0])}]", r"\\\g<0>", value)


def _escaped(value: str, quoting: Quoting) -> str:
    if quoting is Quoting.NONE:
        return re.sub(r"[^\w@%+=:,./-]", r"\\\g<0>", value)
    return re.sub(r"[$\\]", r"\\\g<0>", value) if quoting in (Quoting.DOUBLE, Quoting.DOCUMENT) else value
