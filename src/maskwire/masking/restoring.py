"""Putting values back, in whole texts and in streams."""

import re
from collections.abc import Collection, Iterator

from maskwire.errors import RefusedError
from maskwire.masking import placeholders as grammar
from maskwire.masking.table import DIGEST, NUMBER, Table

_MAY_OPEN = re.compile(r"[<&%\\]")
_MAY_OPEN_QUOTED = re.compile(r'[<&%\\"]')
_LETTER = "[0-9A-Za-z\u00c0-\u1fff]"
_TOUCHES = re.compile(rf"[<>](?:(?<={_LETTER}<)[A-Z]|(?<=[0-9]>)(?:{_LETTER}|<[A-Z]))")
_JOINED_WORD = re.compile(
    rf"(?:\\[nrt]|(?<!{_LETTER})(?<!\\))({_LETTER}{{0,64}}+(?:{grammar.PLAIN}{_LETTER}{{0,64}}+){{1,8}})"
)
_PLAIN = re.compile(grammar.PLAIN)


class Restorer:
    """One caller's view of a table.

    `allowed` limits it to some placeholders (None: all). `lost_types` are the types of which the provider
    may know placeholders that the table does not.
    """

    def __init__(
        self,
        table: Table,
        allowed: Collection[str] | None = None,
        one_way: Collection[str] = (),
        lost_types: Collection[str] = (),
    ) -> None:
        self._table, self._allowed, self._one_way, self._lost_types = table, allowed, one_way, lost_types
        self.pattern = grammar.QUOTED_PLACEHOLDER if table.has_numbers else grammar.PLACEHOLDER
        self.restored: dict[str, None] = {}
        self.unknown: set[str] = set()

    def restore(self, text: str, *, in_json: bool = False, call: Collection[str] | None = None) -> str:
        """`call` is given for a tool call that the client will run: the types that it must not get."""
        if "_" not in text:
            return text
        return self.pattern.sub(lambda match: self.replacement(match, in_json, call), text)

    def number(self, text: str, call: Collection[str] | None = None) -> str | None:
        """The JSON number that a whole string stands for, if it does."""
        entry = self._table.entries.get(text)
        return self._value(text, call) if entry and entry[2] == NUMBER else None

    def joined_words(self, masked: str) -> Iterator[tuple[str, str, int]]:
        """Each word in which a placeholder touches something else: restored, its type, and how many values it has."""
        for word in dict.fromkeys(_JOINED_WORD.findall(masked)) if _TOUCHES.search(masked) else ():
            names = [name for name in _PLAIN.findall(word) if name in self.restored]
            if names and word != names[0]:
                yield self.restore(word), self._table.entries[names[0]][0], len(names)

    def shift(self, masked: str, offset: int) -> int:
        """Where an offset into a masked text lies once that is restored."""
        moved = offset
        for match in self.pattern.finditer(masked, 0, offset + grammar.LONGEST):
            if match.start() < offset:
                grown = len(self.replacement(match, False, None)) - len(match[0])
                moved += grown + max(match.end() - offset, 0)
        return moved

    def replacement(self, match: re.Match[str], in_json: bool, call: Collection[str] | None) -> str:
        placeholder = grammar.canonical(match)
        value = self._value(placeholder, call)
        if value is None:
            return match[0]
        if match[0] != placeholder:
            value = grammar.escape_like(match, value)
        if in_json and "\\" in value:
            value = value.replace("\\", "\\\\")
        if match.re is grammar.PLACEHOLDER:
            return value
        left, right = match["left"] or "", match["right"] or ""
        return value if left == right and self._table.entries[placeholder][2] == NUMBER else left + value + right

    def _value(self, placeholder: str, call: Collection[str] | None) -> str | None:
        entry = self._table.entries.get(placeholder)
        kind = entry[0] if entry else grammar.type_of(placeholder)
        if kind in self._one_way or (call and kind in call) or placeholder in self._table.literals:
            return None
        if entry and entry[2] != DIGEST and (self._allowed is None or placeholder in self._allowed):
            self.restored[placeholder] = None
            return entry[1]
        if call is not None and (entry or kind in self._lost_types):
            raise RefusedError(
                f"the model put {placeholder} into a tool call, and this request holds no value for it. "
                "The call was stopped because it could overwrite real data: give the value again"
            )
        if len(self.unknown) < 1000:
            self.unknown.add(placeholder)
        return None


class StreamRestorer:
    """Restores a text that arrives in pieces, holding back only a tail that could become a placeholder."""

    __slots__ = ("_call", "_in_json", "_may_open", "_restorer", "_tail", "held")

    def __init__(self, restorer: Restorer, in_json: bool = False, call: Collection[str] | None = None) -> None:
        self._restorer, self._in_json, self._call = restorer, in_json, call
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
            parts += text[position : match.start()], self._restorer.replacement(match, self._in_json, self._call)
            position = match.end()
            if position > hold:
                hold = self._hold_from(text, position)
        self.held = text[hold:]
        return "".join(parts) + text[position:hold]

    def flush(self) -> str:
        text, self.held = self.held, ""
        return self._restorer.restore(text, in_json=self._in_json, call=self._call)

    def _hold_from(self, text: str, start: int) -> int:
        tail = self._tail.search(text, max(start, len(text) - 2 * grammar.LONGEST))
        return tail.start() if tail else len(text)
