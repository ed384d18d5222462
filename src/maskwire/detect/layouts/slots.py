"""What layouts are given, and what they hand to judges."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import msgspec

from maskwire.detect.labels.kinds import Label
from maskwire.detect.labels.meanings import Meanings
from maskwire.detect.rule import Range


@dataclass(slots=True)
class Page:
    """One text that is being read."""

    text: str
    meanings: Meanings
    # No table begins before this offset, because that much has been read as one.
    tables_read_until: int = 0
    # The lines before this offset have been tried as the header of a table in plain text.
    headers_tried_until: int = 0
    # The headers that had rows under them.
    headers: list[Range] = field(default_factory=list)
    # The lines before this offset have been read as the values below some label.
    lists_read_until: int = 0


class Mention(NamedTuple):
    """A label in a text. `lead` is what precedes it on its line."""

    start: int
    end: int
    name: str
    lead: str
    labels: tuple[Label, ...]


class Setting(Enum):
    QUOTED = auto()  # a string literal, or the content of an element
    CELL = auto()  # a cell of a table, or a line of a form
    BARE = auto()  # unquoted after an operator, so in source code it would be an expression
    SPOKEN = auto()  # the rest of a sentence, somewhere in which the value may be
    ANSWER = auto()  # the reply to a question
    NEARBY = auto()  # the text around a label, where only a value of a telling shape counts
    OUTPUT = auto()  # a line that a command printed


class Joint(Enum):
    """What ties an unquoted value to its label."""

    OPERATOR = auto()
    SPACE = auto()


class Slot(msgspec.Struct, gc=False):
    start: int
    end: int
    setting: Setting
    # Set where they are not the mention's, as in the other columns of a table.
    labels: tuple[Label, ...] | None = None
    # For a bare value: what ties it to its label, as it is written, and where its line or field ends.
    joint: Joint = Joint.OPERATOR
    operator: str = ""
    limit: int = 0
    # The label merely stands near it, as in `log("token", "x")`.
    is_loose: bool = False
    # It counts only if the slot before it held a value, as the next item of a list does.
    follows: bool = False
    # Only the beginning of a long literal is judged. This gives all of it, and the literals that continue it.
    whole: Callable[[], Iterable[Range]] | None = None


class Column(NamedTuple):
    """Many cells of a long table that stand under one heading. Judging them together is several times faster."""

    cells: Sequence[Range]
    labels: tuple[Label, ...]


Layout = Callable[[Page, Mention], Iterable[Slot | Column]]

# Parts of the layouts' patterns. In nested JSON, each level doubles the backslashes before a quote.
QUOTE = r"\\*+[\"'`]"
SPACE = r"[ \t\x0c\u3000]{0,40}"
LINE_BREAK = r"(?:\r?\n|\r|\x0b++)"
REST_OF_LINE = r"[^\r\n\x0b]*+"
_CELL = Setting.CELL
PADDING = " \t\x0c\"'`\\*\ufeff\u3000"


def cell(text: str, start: int, end: int, labels: tuple[Label, ...] | None = None, follows: bool = False) -> Slot:
    """The slot for `text[start:end]` without the quotes and the space around it."""
    written = text[start:end]
    bare = written.strip(PADDING)
    if bare is not written:
        start += len(written) - len(written.lstrip(PADDING))
    return Slot(start, start + len(bare), _CELL, labels, follows=follows)
