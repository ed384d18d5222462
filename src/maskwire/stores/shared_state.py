"""The two kinds of log that belong to no conversation: a caller's secrets, and the switches."""

from typing import NamedTuple

import msgspec

from maskwire.masking.digests import Digests
from maskwire.masking.stable import StableTable, fingerprint
from maskwire.masking.values import Value
from maskwire.masking.watchlist import Known, Watchlist


class LearnedSecrets(msgspec.Struct, omit_defaults=True, gc=False):
    """This is a stored format."""

    known: list[Known] = []
    # The conversation that they came from, so that forgetting it removes them.
    conversation: str = msgspec.field(name="partner", default="")
    # Stable placeholders are kept in the same log, since every request of the caller reads it.
    stable: dict[str, Value] = {}
    retired: dict[str, str] = {}


class Secrets:
    """A caller's distinctive secrets, from all of its conversations, and its stable placeholders."""

    def __init__(self) -> None:
        self.watchlist = Watchlist()
        self.stable = StableTable()
        self.records: list[LearnedSecrets] = []

    def apply(self, record: LearnedSecrets) -> None:
        self.watchlist.add(record.known)
        self.stable.add(record.stable, record.retired)
        if record.known:
            self.records.append(LearnedSecrets(record.known, record.conversation))

    def compacted(self, kept: list[LearnedSecrets], most_stable: int, digests: Digests) -> list[LearnedSecrets]:
        """A log with only these records of secrets, and the stable placeholders that were used last."""
        entries = list(self.stable.entries.items())
        dropped = max(len(entries) - most_stable, 0)
        retired = self.stable.retired | {name: fingerprint(digests, value) for name, value in entries[:dropped]}
        return [*kept, *[LearnedSecrets(stable=dict(entries[dropped:]), retired=retired)] * bool(entries or retired)]


class Switch(NamedTuple):
    feature: str
    # Empty for all conversations.
    conversation: str
    # None returns a conversation to the position for all.
    is_on: bool | None


class SwitchRecord(msgspec.Struct, omit_defaults=True, gc=False):
    """This is a stored format."""

    switch: Switch | None = None
    # Stands for a record that does not open. It may have switched masking on.
    is_damaged: bool = False


class Switches:
    """Runtime switches. Setting one for everything clears what was set for single conversations."""

    def __init__(self) -> None:
        self.positions: dict[str, dict[str, bool]] = {"masking": {}, "guardian": {}}

    def apply(self, record: SwitchRecord) -> None:
        if record.is_damaged:
            self.positions["masking"] = {}
        if record.switch:
            feature, conversation, on = record.switch
            positions = {**(self.positions[feature] if conversation else {}), conversation: on}
            self.positions[feature] = {name: position for name, position in positions.items() if position is not None}

    def is_on(self, feature: str, conversation: str = "", default: bool = True) -> bool:
        positions = self.positions[feature]
        return positions.get(conversation, positions.get("", default))
