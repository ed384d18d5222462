"""The record of a request while it is being planned."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from maskwire.conversation.links import Origin, positions_in, set_of
from maskwire.conversation.outline import Outline
from maskwire.conversation.records import RequestRecord, Sent, Wording
from maskwire.conversation.state import Conversation
from maskwire.masking.numbering import Numbering


@dataclass
class IndexKeys:
    """The keys that are to lead to a conversation."""

    own: list[str] = field(default_factory=list)
    # Taken over from a parent. They lead here only once the parent is gone.
    spare: list[str] = field(default_factory=list)


class Draft:
    """It reads as the conversation will once the record is stored. The conversation itself is not changed."""

    def __init__(self, outline: Outline, conversation: Conversation) -> None:
        self.outline, self.conversation = outline, conversation
        self.numbering = Numbering(conversation.table)
        self.record = RequestRecord(self.numbering.additions)
        self.keys = IndexKeys()
        self.inherited_places: set[bytes] = set()
        self._origins: dict[str, Origin] = {}
        self._last_origin: Origin | None = None
        self._added_positions: dict[str, int] = {}

    def sent(self, place: bytes) -> Sent | None:
        return self.conversation.sent.get(place) or self.record.sent.get(place)

    def origins(self) -> list[Origin]:
        """Where the request's links lead."""
        stored = self.conversation.links.origins
        found = (origins.get(link.key) for link in self.outline.links for origins in (stored, self._origins))
        return [origin for origin in found if origin]

    def add_link(self, keys: list[str], origin: Origin) -> None:
        self.record.links.append(self.conversation.links.record(keys, origin, self._last_origin))
        self._origins.update(dict.fromkeys(keys, origin))
        self._last_origin = origin

    def add_wording(self, digest: bytes, wording: Wording, index: list[str]) -> None:
        if digest not in self.conversation.wordings and digest not in self.record.wordings:
            self.record.wordings[digest] = wording
            index.append(self.outline.owner.index_key(digest))

    def entry_set(self, placeholders: Iterable[str]) -> int:
        stored, added = self.conversation.links.positions(), self._added_positions
        if len(added) < len(self.record.table.entries):
            first = len(self.conversation.table.entries)
            added.update(
                zip(self.record.table.entries, range(first, first + len(self.record.table.entries)), strict=True)
            )
        return set_of(added[name] if name in added else stored[name] for name in placeholders)

    def placeholders_in(self, entries: int) -> list[str]:
        in_order = [*self.conversation.table.entries, *self.record.table.entries] if entries else []
        return [in_order[position] for position in positions_in(entries)]
