"""This process's copies of the logs. They only save time: each is checked against the store before it is used."""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from maskwire.conversation.format1 import Format1Record
from maskwire.conversation.records import Record
from maskwire.conversation.state import Conversation
from maskwire.errors import DamagedError
from maskwire.stores.backend import CONVERSATION, LISTS, SECRETS, SWITCHES, TAG, Page, Position
from maskwire.stores.cipher import Cipher
from maskwire.stores.lists import ListEntry, Lists, ListsRecord
from maskwire.stores.shared_state import LearnedSecrets, Secrets, Switches, SwitchRecord

# Python objects take about this many times the size of the records that they were built from.
EXPANSION = 10
EMPTY_COPY = 4000
# A copy this heavy takes long to build again, so some are kept beyond the budget while they are in use.
COSTLY = 1 << 18
MOST_COSTLY = 32
COSTLY_IDLE_SECONDS = 900

S = TypeVar("S")
# A conversation's record begins with this byte. One of format 1 is a MessagePack map, which never does.
_FORMAT_2 = b"\x02"
_encode = msgspec.msgpack.Encoder().encode
_decode_current = msgspec.msgpack.Decoder(Record).decode
_decode_format1 = msgspec.msgpack.Decoder(Format1Record).decode


def _decode_conversation(content: bytes) -> Any:
    return _decode_current(content[1:]) if content.startswith(_FORMAT_2) else _decode_format1(content)


class _Kind(NamedTuple):
    new: Callable[[str], Any]
    decode: Callable[[bytes], Any]
    prefix: bytes = b""
    # What stands for a record that does not open, given its tag. A conversation cannot do without one.
    stand_in: Callable[[bytes], Any] | None = None


_KINDS = {
    CONVERSATION: _Kind(Conversation, _decode_conversation, _FORMAT_2),
    SECRETS: _Kind(
        lambda _: Secrets(), msgspec.msgpack.Decoder(LearnedSecrets).decode, stand_in=lambda _: LearnedSecrets()
    ),
    SWITCHES: _Kind(
        lambda _: Switches(),
        msgspec.msgpack.Decoder(SwitchRecord).decode,
        stand_in=lambda _: SwitchRecord(is_damaged=True),
    ),
    LISTS: _Kind(
        lambda _: Lists(),
        msgspec.msgpack.Decoder(ListsRecord).decode,
        stand_in=lambda tag: ListsRecord([ListEntry("damaged", "", id=tag.hex()[:12] or "empty")]),
    ),
}


@dataclass(slots=True, eq=False)
class Copy(Generic[S]):
    state: S
    at: Position
    weight: int = EMPTY_COPY
    used: float = 0.0


class Copies:
    def __init__(self, cipher: Cipher, budget: int) -> None:
        self._cipher, self._room = cipher, budget
        # The logs in which this process has met a record that does not open.
        self.damaged: set[str] = set()
        # Both have the least recently used first.
        self._budgeted: OrderedDict[str, Copy[Any]] = OrderedDict()
        self._costly: OrderedDict[str, Copy[Any]] = OrderedDict()

    def get(self, log: str) -> Copy[Any]:
        """The copy as far as it is known, which for most logs is not at all."""
        return self._budgeted.get(log) or self._costly.get(log) or self.empty(log)

    def empty(self, log: str) -> Copy[Any]:
        return Copy(_KINDS[log[0]].new(log), Position(log))

    def encrypt(self, log: str, record: msgspec.Struct) -> bytes:
        return self._cipher.encrypt(log, _KINDS[log[0]].prefix + _encode(record))

    def catch_up(self, copy: Copy[S], asked: Position, page: Page, own: Mapping[bytes, Any] | None = None) -> Copy[S]:
        """Apply the page that the store gave for `asked`. If the log has become another, so does the copy.

        `own` has the records that this process has just written, by their tags, and spares it decoding them.
        """
        log = asked.log
        if page.start != asked.seen or not _agree(copy.at, page):
            if page.start:
                return copy  # it went another way meanwhile, which its next use will find out
            copy = self.empty(log)
            self.damaged.discard(log)
        self.drop(log)
        # Another request may have brought some of these already.
        for record in page.records[copy.at.seen - page.start :]:
            tag = record[:TAG]
            decoded = own[tag] if own and tag in own else self._decoded(log, record)
            copy.state.apply(decoded)  # type: ignore[attr-defined]
            copy.at = Position(log, copy.at.seen + 1, tag)
            copy.weight += EXPANSION * len(record)
        if copy.at.seen:
            self._keep(copy)
        return copy

    def _decoded(self, log: str, record: bytes) -> Any:
        kind = _KINDS[log[0]]
        try:
            return kind.decode(self._cipher.decrypt(log, record))
        except DamagedError:
            if log not in self.damaged:
                self.damaged.add(log)
                logging.getLogger("maskwire").error("a record in the store's log %s is damaged", log)
            if not kind.stand_in:
                raise
            return kind.stand_in(record[:TAG])

    def _keep(self, copy: Copy[Any]) -> None:
        copy.used = time.monotonic()
        self._budgeted[copy.at.log] = copy
        self._room -= copy.weight
        while self._room < 0:
            log, oldest = self._budgeted.popitem(last=False)
            self._room += oldest.weight
            if oldest.weight >= COSTLY:
                self._costly[log] = oldest
        while len(self._costly) > MOST_COSTLY:
            self._costly.popitem(last=False)

    def drop(self, log: str) -> None:
        self._costly.pop(log, None)
        if copy := self._budgeted.pop(log, None):
            self._room += copy.weight

    def sweep(self, live_conversations: set[str]) -> None:
        """Values must not outlast their conversation in memory."""
        gone = [
            log for log in (*self._budgeted, *self._costly) if log[0] == CONVERSATION and log not in live_conversations
        ]
        self.damaged = {log for log in self.damaged if log[0] != CONVERSATION or log in live_conversations}
        idle = [log for log, copy in self._costly.items() if time.monotonic() - copy.used > COSTLY_IDLE_SECONDS]
        for log in (*gone, *idle):
            self.drop(log)


def _agree(at: Position, page: Page) -> bool:
    """Whether a copy that another request has moved on since still lies on the same log as this page."""
    last = at.seen - page.start - 1
    return not 0 <= last < len(page.records) or page.records[last].startswith(at.tag)
