"""What is remembered between requests. Each kind of state is the sum of an append-only log of changes."""

from collections import Counter
from collections.abc import Collection

import msgspec

from maskwire.detect.literals import KnownValues
from maskwire.detect.spans import Span
from maskwire.masking.table import Table, Want, values_of

# Texts remembered for one conversation. Past this, new texts are masked afresh on each turn.
MOST_TEXTS = 200_000


class Change(msgspec.Struct, omit_defaults=True, gc=False):
    """One record of a log. This is a stored format: add fields, and never rename or drop one."""

    wants: list[Want] = []
    adopted: list[tuple[Want, str]] = []
    floor: int = 0
    known: list[tuple[str, str]] = []
    sent: dict[bytes, list[Span]] = {}
    links: list[str] = []
    carried: bytes = b""
    taught: bool = False
    forgetful: bool = False
    locked: bool = False
    disclosures: list[str] = []
    # In a conversation's log, the caller's log of secrets; there, the conversation that they came from.
    partner: str = ""
    # The feature, the conversation, and its position. None returns it to the position for all.
    switch: tuple[str, str, bool | None] | None = None
    doubted: list[str] = []

    def __repr__(self) -> str:
        return "<Change>"


NO_CHANGE = Change()


class Conversation:
    __slots__ = (
        "disclosures",
        "doubted",
        "forgetful",
        "known",
        "links",
        "locked",
        "secrets_log",
        "sent",
        "table",
        "taught",
        "taught_links",
    )

    def __init__(self) -> None:
        self.table = Table()
        self.known = KnownValues()
        # For each text already sent, what was masked in it beyond the rules' findings.
        self.sent: dict[bytes, list[Span]] = {}
        # For each block or id of the provider's that we relayed, the entries that its request carried.
        self.links: dict[str, tuple[bytes, ...]] = {}
        self.taught = False
        self.taught_links: set[str] = set()
        # Whether the provider may hold placeholders from a table that is gone.
        self.forgetful = False
        # Placeholders that may mean something else to the provider, restored only for requests that carry them.
        self.doubted: frozenset[str] = frozenset()
        self.locked = False
        self.disclosures: tuple[str, ...] = ()
        self.secrets_log = ""

    def apply(self, change: Change) -> None:
        for want, placeholder in change.adopted:
            self.table.adopt(want, placeholder)
        if change.floor:
            self.table.start_from(change.floor)
        if change.wants:
            self.table.add(change.wants)
            self.known.add(values_of(change.wants))
        if change.known:
            self.known.add(change.known)
        if len(self.sent) < MOST_TEXTS:
            for key, spans in change.sent.items():
                self.sent.setdefault(key, spans)
        for link in change.links:
            self.links[link] = (*self.links.get(link, ()), change.carried)
        if change.doubted:
            self.doubted |= set(change.doubted)
        if change.taught:
            self.taught = True
            self.taught_links.update(change.links)
        self.forgetful |= change.forgetful
        self.locked |= change.locked
        self.disclosures += tuple(change.disclosures)
        self.secrets_log = change.partner or self.secrets_log

    def carried_by(self, links: Collection[str]) -> set[str]:
        return self.table.unpack(bits for link in links for bits in self.links.get(link, ())) if links else set()

    def withheld(self) -> dict[str, int]:
        return dict(Counter(self.disclosures))


class Secrets:
    """A caller's distinctive secrets, from all of its conversations."""

    __slots__ = ("changes", "known")

    def __init__(self) -> None:
        self.known = KnownValues()
        self.changes: list[Change] = []

    def apply(self, change: Change) -> None:
        self.known.add(change.known)
        self.changes.append(change)


class Switches:
    """Runtime switches. Setting one for everything clears what was set for single conversations."""

    __slots__ = ("positions",)

    def __init__(self) -> None:
        self.positions: dict[str, dict[str, bool]] = {"masking": {}, "guardian": {}}

    def apply(self, change: Change) -> None:
        if change.switch:
            feature, conversation, on = change.switch
            positions = {**(self.positions[feature] if conversation else {}), conversation: on}
            self.positions[feature] = {name: position for name, position in positions.items() if position is not None}

    def is_on(self, feature: str, conversation: str = "", default: bool = True) -> bool:
        positions = self.positions[feature]
        return positions.get(conversation, positions.get("", default))
