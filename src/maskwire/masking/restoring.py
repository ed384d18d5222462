"""Putting values back, in whole texts and in streams."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from maskwire.errors import RefusedError
from maskwire.masking import placeholders as grammar
from maskwire.masking.calls import Place, Places
from maskwire.masking.edits import Edit
from maskwire.masking.notation import PLAIN
from maskwire.masking.outbound import LONGEST_URL, Hosts, hosts_reached, image_host
from maskwire.masking.shell import NEEDS_QUOTING
from maskwire.masking.values import Form, Value

MOST_UNKNOWN = 1000
_MAY_OPEN = re.compile(r"[<＜&%\\]")
_MAY_OPEN_QUOTED = re.compile(r'[<＜&%\\"]')
_LETTER = "[0-9A-Za-z\u00c0-\u1fff]"
_TOUCHES = re.compile(rf"[<>](?:(?<={_LETTER}<)[A-Z]|(?<=[0-9]>)(?:{_LETTER}|<[A-Z]))")
_JOINED_WORD = re.compile(rf"(?:\\[nrt]|(?<!{_LETTER})(?<!\\))({_LETTER}{{0,64}}+(?:{PLAIN}{_LETTER}{{0,64}}+){{1,8}})")
_PLAIN = re.compile(PLAIN)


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
    tool: str = ""
    # The key of the argument, where the text is one and not the whole call.
    field: str = ""
    targets: tuple[str, ...] = ()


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
    """With `hosts`, values are kept from going to any other."""

    def __init__(self, rights: Rights, hosts: Hosts | None = None) -> None:
        self.rights, self._hosts = rights, hosts
        self._places: tuple[str, Destination, Places] | None = None
        self.pattern = grammar.QUOTED_PLACEHOLDER if rights.has_json_numbers else grammar.PLACEHOLDER
        self.restored: dict[str, None] = {}
        self.unknown: set[str] = set()
        # For each tool, the placeholders whose values its calls got.
        self.given_to: dict[str, dict[str, None]] = {}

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
        value = self.rights.value_of(text) if self.rights.has_json_numbers and _PLAIN.fullmatch(text) else None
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

    def replacement(self, match: re.Match[str], destination: Destination, earlier: Sequence[str] = ()) -> str:
        """`earlier` are the pieces of a stream that came before the text of the match."""
        placeholder = grammar.canonical(match)
        value = self._value(placeholder, destination)
        if value is None or (not destination.tool and self._is_in_strange_image(match, value, earlier)):
            return match[0]
        text = value.text if match[0] == placeholder else grammar.escape_like(match, value.text)
        is_quoted = destination.in_json
        if destination.is_call and _depends_on_its_place(value):
            place = self._place_of(match, destination)
            text, is_quoted = self._spelled_for(place, destination.tool, placeholder, value, text), place.is_quoted
        if is_quoted and "\\" in text:
            text = text.replace("\\", "\\\\")
        if match.re is grammar.PLACEHOLDER:
            return text
        left, right = match["left"] or "", match["right"] or ""
        return text if left == right and value.form is Form.NUMBER else left + text + right

    def needs_whole_call(self, match: re.Match[str]) -> bool:
        value = self.rights.value_of(grammar.canonical(match))
        return value is not None and _depends_on_its_place(value)

    def _place_of(self, match: re.Match[str], destination: Destination) -> Place:
        if not self._places or self._places[0] is not match.string or self._places[1] != destination:
            places = Places(match.string, destination.tool, destination.field, destination.in_json, destination.targets)
            self._places = match.string, destination, places
        return self._places[2].of(match)

    def _spelled_for(self, place: Place, tool: str, placeholder: str, value: Value, text: str) -> str:
        for host in hosts_reached(place) if self._hosts and value.type == "SECRET" else ():
            real = grammar.PLACEHOLDER.sub(self._public_part_of_host, host)
            if self._hosts and not self._hosts.allow(real, value.text):
                raise self._stopped(
                    tool,
                    f"a tool call would have sent {placeholder} to {host[:100]!r}, which you did not name, so it was "
                    "stopped. If that is right, name the host in your message or list it in MASKWIRE_TRUSTED_HOSTS",
                )
        command = place.argument.command
        spelling = command.spelling(text, place.offset) if command and NEEDS_QUOTING.search(text) else text
        if spelling is None:
            raise self._stopped(
                tool,
                f"the value of {placeholder} cannot be quoted safely where the model put it, so the call was stopped. "
                "Ask for it to be passed in a variable or written to a file",
            )
        return spelling

    def _stopped(self, tool: str, cause: str) -> RefusedError:
        self.given_to.pop(tool, None)
        return RefusedError(cause)

    def _public_part_of_host(self, match: re.Match[str]) -> str:
        value = self.rights.value_of(grammar.canonical(match))
        return value.text if value and value.type != "SECRET" else match[0]

    def _is_in_strange_image(self, match: re.Match[str], value: Value, earlier: Sequence[str]) -> bool:
        """Clients fetch a picture unasked."""
        if not self._hosts or ("//" not in match.string and not earlier):
            return False
        before = (
            "".join(earlier[-LONGEST_URL // 4 :]) + match.string[max(match.start() - LONGEST_URL, 0) : match.start()]
        )
        host = image_host(before[-LONGEST_URL:])
        return host is not None and not (host and self._hosts.allow(host, value.text))

    def _value(self, placeholder: str, destination: Destination) -> Value | None:
        if destination.denied and grammar.type_of(placeholder) in destination.denied:
            return None
        if value := self.rights.value_of(placeholder):
            self.restored[placeholder] = None
            if destination.tool:
                self.given_to.setdefault(destination.tool, {})[placeholder] = None
            return value
        if self.rights.is_left_on_purpose(placeholder):
            return None
        if destination.is_call and self.rights.may_hide_a_value(placeholder):
            raise self._stopped(
                destination.tool,
                f"the model put {placeholder} into a tool call, and this request holds no value for it. "
                "The call was stopped because it could overwrite real data: give the value again",
            )
        if len(self.unknown) < MOST_UNKNOWN:
            self.unknown.add(placeholder)
        return None


def _depends_on_its_place(value: Value) -> bool:
    return value.type == "SECRET" or bool(NEEDS_QUOTING.search(value.text))


class StreamRestorer:
    """Restores a text that arrives in pieces, holding back only a tail that could become a placeholder.

    From a secret, or a value that needs quoting, a tool call is held to its end: only then is it known where it goes.
    """

    __slots__ = ("_destination", "_done", "_may_open", "_rest_of_call", "_restorer", "_tail", "held")

    def __init__(self, restorer: Restorer, destination: Destination = READER) -> None:
        self._restorer, self._destination = restorer, destination
        quoted = restorer.pattern is grammar.QUOTED_PLACEHOLDER
        self._tail = grammar.QUOTED_TAIL if quoted else grammar.TAIL
        self._may_open = (_MAY_OPEN_QUOTED if quoted else _MAY_OPEN).search
        # What has been passed on, as the provider wrote it.
        self._done: list[str] = []
        self._rest_of_call: list[str] | None = None
        self.held = ""

    def feed(self, piece: str) -> str:
        if not self.held and not self._may_open(piece):
            self._done.append(piece)
            return piece
        if self._rest_of_call is not None:
            self._rest_of_call.append(piece)
            return ""
        parts: list[str] = []
        text, position = self.held + piece, 0
        hold = self._hold_from(text, 0)
        for match in self._restorer.pattern.finditer(text):
            if match.start() >= hold:
                break
            if self._destination.is_call and self._restorer.needs_whole_call(match):
                hold, self._rest_of_call = match.start(), []
                break
            parts += text[position : match.start()], self._restorer.replacement(match, self._destination, self._done)
            position = match.end()
            if position > hold:
                hold = self._hold_from(text, position)
        self.held = text[hold:]
        self._done.append(text[:hold])
        return "".join(parts) + text[position:hold]

    def flush(self) -> str:
        done = "".join(self._done)
        whole = done + self.held + "".join(self._rest_of_call or ())
        self._done, self._rest_of_call, self.held = [whole], None, ""
        parts, position = list[str](), len(done)
        for match in self._restorer.pattern.finditer(whole, position):
            parts += whole[position : match.start()], self._restorer.replacement(match, self._destination)
            position = match.end()
        return "".join(parts) + whole[position:]

    def _hold_from(self, text: str, start: int) -> int:
        tail = self._tail.search(text, max(start, len(text) - 2 * grammar.LONGEST))
        return tail.start() if tail else len(text)
