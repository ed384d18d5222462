"""The links that a conversation has relayed, and the entries of its table that each of them carries.

A set of entries is an integer with one bit for each, in table order. It is stored as its difference from an
earlier set, so a log grows with what each turn adds and not with all that it carries.
"""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from maskwire.conversation.records import NO_BASE, PREVIOUS, LinkRecord
from maskwire.masking.table import Table

# Sub-agents take turns in one conversation, so the nearest set is not always the last.
_BASES_TRIED = 16
_ONE = re.compile("1")


class Origin(NamedTuple):
    """The request that a link leads to."""

    carried: int
    history: bytes = b""
    end_user: str = ""
    has_note: bool = False
    is_lost: bool = False


def positions_in(entries: int) -> list[int]:
    return [one.start() for one in _ONE.finditer(f"{entries:b}"[::-1])]


def set_of(positions: Iterable[int]) -> int:
    bits = bytearray()
    for position in positions:
        if position >> 3 >= len(bits):
            bits += bytes((position >> 3) + 1 - len(bits))
        bits[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(bits, "little")


class Links:
    def __init__(self, table: Table) -> None:
        self.origins: dict[str, Origin] = {}
        self._table = table
        self._sets: list[int] = []
        self._positions: dict[str, int] = {}

    def add(self, records: Iterable[LinkRecord]) -> None:
        for record in records:
            base = 0 if record.base == NO_BASE else self._sets[-1 if record.base == PREVIOUS else record.base]
            self._sets.append(base ^ set_of(record.switched) if record.switched else base)
            origin = Origin(self._sets[-1], record.history, record.end_user, record.has_note, record.is_lost)
            for key in record.keys:
                self.link(key, origin)

    def link(self, key: str, origin: Origin) -> None:
        if earlier := self.origins.get(key):  # a container holds all that was ever added to it
            origin = origin._replace(
                carried=origin.carried | earlier.carried, end_user=origin.end_user or earlier.end_user
            )
        self.origins[key] = origin

    def record(self, keys: list[str], origin: Origin, previous: Origin | None = None) -> LinkRecord:
        """`previous` is the origin of the record just before this one, if they are stored together."""
        bases = {NO_BASE: 0} | {
            index: self._sets[index] for index in range(max(len(self._sets) - _BASES_TRIED, 0), len(self._sets))
        }
        if previous:
            bases[PREVIOUS] = previous.carried
        base = min(bases, key=lambda index: (bases[index] ^ origin.carried).bit_count())
        switched = positions_in(bases[base] ^ origin.carried)
        return LinkRecord(keys, base, switched, origin.history, origin.end_user, origin.has_note, origin.is_lost)

    def positions(self) -> dict[str, int]:
        """Where each entry stands in the table. Most conversations have no links, so it is worked out late."""
        done = len(self._positions)
        if done < len(self._table.entries):
            added = list(islice(self._table.entries, done, None))
            self._positions.update(zip(added, range(done, done + len(added)), strict=True))
        return self._positions
