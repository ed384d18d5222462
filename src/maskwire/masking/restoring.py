"""Putting values back, in whole texts and in streams."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from maskwire.errors import RefusedError
from maskwire.masking import placeholders as grammar
from maskwire.masking.edits import Edit
from maskwire.masking.values import Form, Value

MOST_UNKNOWN = 1000
_MAY_OPEN = re.compile(r"[<＜&%\\]")
_MAY_OPEN_QUOTED = re.compile(r'[<＜&%\\"]')
_LETTER = "[0-9A-Za-z\u00c0-\u1fff]"
_TOUCHES = re.compile(rf"[<>](?:(?<={_LETTER}<)[A-Z]|(?<=[0-9]>)(?:{_LETTER}|<[A-Z]))")
_JOINED_WORD = re.compile(
    rf"(?:\\[nrt]|(?<!{_LETTER})(?<!\\))({_LETTER}{{0,64}}+(?:{grammar.PLAIN}{_LETTER}{{0,64}}+){{1,8}})"
)
_PLAIN = re.compile(grammar.PLAIN)


class Rights(Protocol):
    """What one reply may have of a table."""

    @property
    def has_json_numbers(self) -> bool: ...

    def value_of(self, placeholder: str) -> Value | None:
        """The value, if it may be restored."""

    def is_left_on_purpose(self, placeholder: str) -> bool:
        """Whether it is the client's own text, or of a type that never comes back."""

    def may_hide_a_value(self, placeholder: str) -> bool:
        """Whether the model may mean a real value by it."""


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a restored text goes."""

    in_json: bool = False
    # Input for a tool that the client runs, and the types that this tool must not get.
    is_call: bool = False
    denied: Collection[str] = ()


READER = Destination()


class Restored(NamedTuple):
    text: str
    # They turn `text` back into what the model wrote.
    edits: list[Edit]


class JoinedWord(NamedTuple):
    """A restored word in which a placeholder touched something else."""

    text: str
    placeholders: list[str]


class Restorer:
    def __init__(self, rights: Rights) -> None:
        self.rights = rights
        self.pattern = grammar.QUOTED_PLACEHOLDER if rights.has_json_numbers else grammar.PLACEHOLDER
        self.restored: dict[str, None] = {}
        self.unknown: set[str] = set()

    def restore(self, text: str, destination: Destination = READER) -> str:
        if not grammar.may_hold_placeholder(text):
            return text
        return self.pattern.sub(lambda match: self.replacement(match, destination), text)

    def trace(self, text: str, destination: Destination) -> Restored:
        """Restore a text, and say where each placeholder ended up, whether it was restored or not."""
        parts: list[str] = []
        edits: list[Edit] = []
        position = length = 0
        for match in self.pattern.finditer(text) if grammar.may_hold_placeholder(text) else ():
            replacement, placeholder = self.replacement(match, destination), grammar.canonical(match)
            start = length + match.start() - position
            length = start + len(replacement)
            edits.append(Edit(start, length, placeholder, "" if match[0] == placeholder else match[0]))
            parts += text[position : match.start()], replacement
            position = match.end()
        return Restored("".join(parts) + text[position:], edits)

    def number(self, text: str, destination: Destination) -> str | None:
        """The JSON number that a whole string stands for, if it does."""
        value = self.rights.value_of(text) if self.rights.has_json_numbers else None
        return value.text if value and value.form is Form.NUMBER and self._value(text, destination) else None

    def joined_words(self, masked: str) -> Iterator[JoinedWord]:
        for word in dict.fromkeys(_JOINED_WORD.findall(masked)) if _TOUCHES.search(masked) else ():
            placeholders = [placeholder for placeholder in _PLAIN.findall(word) if placeholder in self.restored]
            if placeholders and word != placeholders[0]:
                yield JoinedWord(self.restore(word), placeholders)

    def shift(self, masked: str, offset: int) -> int:
        """Where an offset into a masked text lies once that is restored."""
        moved = offset
        for match in self.pattern.finditer(masked, 0, offset + grammar.LONGEST):
            if match.start() < offset:
                grown = len(self.replacement(match, READER)) - len(match[0])
                moved += grown + max(match.end() - offset, 0)
        return moved

    def replacement(self, match: re.Match[str], destination: Destination) -> str:
        placeholder = grammar.canonical(match)
        value = self._value(placeholder, destination)
        if value is None:
            return match[0]
        text = value.text if match[0] == placeholder else grammar.escape_like(match, value.text)
        if destination.in_json and "\\" in text:
            text = text.replace("\\", "\\\\")
        if match.re is grammar.PLACEHOLDER:
            return text
        left, right = match["left"] or "", match["right"] or ""
        return text if left == right and value.form is Form.NUMBER else left + text + right

    def _value(self, placeholder: str, destination: Destination) -> Value | None:
        if destination.denied and grammar.type_of(placeholder) in destination.denied:
            return None
        if value := self.rights.value_of(placeholder):
            self.restored[placeholder] = None
            return value
        if self.rights.is_left_on_purpose(placeholder):
            return None
        if destination.is_call and self.rights.may_hide_a_value(placeholder):
            raise RefusedError(
                f"the model put {placeholder} into a tool call, and this request holds no value for it. "
                "The call was stopped because it could overwrite real data: give the value again"
            )
        if len(self.unknown) < MOST_UNKNOWN:
            self.unknown.add(placeholder)
        return None


class StreamRestorer:
    """Restores a text that arrives in pieces, holding back only a tail that could become a placeholder."""

    __slots__ = ("_destination", "_may_open", "_restorer", "_tail", "held")

    def __init__(self, restorer: Restorer, destination: Destination = READER) -> None:
        self._restorer, self._destination = restorer, destination
        quoted = restorer.pattern is grammar.QUOTED_PLACEHOLDER
        self._tail = grammar.QUOTED_TAIL if quoted else grammar.TAIL
        self._may_open = (_MAY_OPEN_QUOTED if quoted else _MAY_OPEN).search
        self.held = ""

    def feed(self, piece: str) -> str:
        if not self.held and not self._may_open(piece):
            return piece
        parts: list[str] = []
        text, position = self.held + piece, 0
        hold = self._hold_from(text, 0)
        for match in self._restorer.pattern.finditer(text):
            if match.start() >= hold:
                break
            parts += text[position : match.start()], self._restorer.replacement(match, self._destination)
            position = match.end()
            if position > hold:
                hold = self._hold_from(text, position)
        self.held = text[hold:]
        return "".join(parts) + text[position:hold]

    def flush(self) -> str:
        text, self.held = self.held, ""
        return self._restorer.restore(text, self._destination)

    def _hold_from(self, text: str, start: int) -> int:
        tail = self._tail.search(text, max(start, len(text) - 2 * grammar.LONGEST))
        return tail.start() if tail else len(text)
