"""Reading conversations that were stored in format 1.

Its records list the values that a request wanted, and numbers come from replaying them. For a text that was sent
they hold only what the rules of that time had not found.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec

from maskwire.conversation.links import Links, Origin, positions_in, set_of
from maskwire.conversation.outline import Outline, Speaker
from maskwire.conversation.records import RequestRecord
from maskwire.detect.literals import KnownValues
from maskwire.detect.spans import Span, merge
from maskwire.masking.cuts import Cut
from maskwire.masking.finding import cuts_with_disclosures
from maskwire.masking.passages import Passage
from maskwire.masking.placeholders import PLACEHOLDER, canonical
from maskwire.masking.policy import Policy
from maskwire.masking.reading import Reading
from maskwire.masking.table import Additions, Table
from maskwire.masking.values import Form, Value, itself
from maskwire.masking.watchlist import Known


class Format1Record(msgspec.Struct, gc=False):
    values: list[Value] = msgspec.field(name="wants", default_factory=list)
    adopted: list[tuple[Value, str]] = []
    first_far_number: int = msgspec.field(name="floor", default=0)
    known: list[Known] = []
    sent: dict[bytes, list[Span]] = {}
    links: list[str] = []
    carried: bytes = b""
    has_note: bool = msgspec.field(name="taught", default=False)
    has_lost_values: bool = msgspec.field(name="forgetful", default=False)
    locked: bool = False
    disclosures: list[str] = []
    secrets_log: str = msgspec.field(name="partner", default="")
    doubtful: list[str] = msgspec.field(name="doubted", default_factory=list)


class SentText(NamedTuple):
    beyond_rules: list[Span]
    # How many values the table held once the text was sent. Later ones were not masked in it.
    values_then: int


def text_digest(passage: Passage) -> bytes:
    return sha256(f"{passage.label}\0{passage.text}".encode("utf-8", "surrogatepass")).digest()[:12]


def opening_of(outline: Outline) -> list[str]:
    """What format 1 hashed to find a conversation with no name: the first user message and the end user."""
    first = next((message for message in outline.messages if message.speaker is Speaker.USER), None)
    return [*(text_digest(passage).hex() for passage in first.passages), *outline.format1_person] if first else []


def text_keys(outline: Outline) -> dict[Passage, bytes]:
    """The keys under which format 1 recorded a request's texts. It counted repeats of the same words."""
    keys, seen = {}, Counter[bytes]()
    for section in outline.sections:
        for passage in section.passages if section.place else ():
            seen[digest := text_digest(passage)] += 1
            keys[passage] = digest + (b"%d" % seen[digest] if seen[digest] > 1 else b"")
    return keys


class Format1State:
    def __init__(self, table: Table, links: Links) -> None:
        self._table, self._links = table, links
        self.sent: dict[bytes, SentText] = {}
        self.placeholders: dict[Value, str] = {}
        self._order: dict[str, int] = {}  # of the placeholders that have a value
        self._values = KnownValues()
        self._literals: list[str] = []
        self._next: dict[str, int] = {}
        self._first_number = 1
        self._reserved: set[str] = set()

    def upgrade(self, old: Format1Record) -> RequestRecord:
        added = Additions(doubtful=old.doubtful, has_lost_values=old.has_lost_values)
        for value, placeholder in old.adopted:
            if value not in self.placeholders and self._is_free(placeholder):
                self._enter(placeholder, value, added)
        if old.first_far_number and self._first_number == 1:
            self._first_number, self._next, added.numbers_far = old.first_far_number, {}, True
        for value in old.values:
            if value not in self.placeholders and not self._keeps_its_number(value, added):
                self._enter(self._next_placeholder(value.type), value, added)
        self._values.add((value.text, value.type) for value in added.entries.values() if value.form <= Form.NUMBER)
        for key, spans in old.sent.items():
            self.sent.setdefault(key, SentText(spans, len(self._order)))
        self._table.add(added)  # links point at positions in the table, so it must grow first
        self._link(old)
        return RequestRecord(
            added, old.known, caller=old.secrets_log[1:], withheld_topics=old.disclosures, is_locked=old.locked
        )

    def _is_free(self, placeholder: str) -> bool:
        return placeholder not in self._order and placeholder not in self._reserved

    def _enter(self, placeholder: str, value: Value, added: Additions) -> None:
        self._order[placeholder] = len(self._order)
        added.entries[placeholder], self.placeholders[value] = value, placeholder

    def _next_placeholder(self, kind: str) -> str:
        number = self._next.get(kind, self._first_number)
        while not self._is_free(f"<{kind}_{number}>"):
            number += 1
        self._next[kind] = number + 1
        return f"<{kind}_{number}>"

    def _keeps_its_number(self, value: Value, added: Additions) -> bool:
        literal = PLACEHOLDER.fullmatch(value.text) if value.form in (Form.LITERAL, Form.MENTION) else None
        if not literal:
            return False
        placeholder = canonical(literal)
        if placeholder in self._order:
            return value.form is Form.MENTION
        self._reserved.add(placeholder)
        added.reserved.append(placeholder)
        if value.form is Form.LITERAL:
            added.entries[placeholder] = itself(value.type)
            self._literals.append(placeholder)
        return True

    def _link(self, old: Format1Record) -> None:
        if not old.links:
            return
        in_order, positions = list(self._order), self._links.positions()
        carried = [in_order[at] for at in positions_in(int.from_bytes(old.carried, "little")) if at < len(in_order)]
        entries = set_of(positions[placeholder] for placeholder in [*carried, *self._literals])
        for key in old.links:
            self._links.link(key, Origin(entries, has_note=old.has_note))

    def cuts_as_sent(self, sent: SentText, reading: Reading, policy: Policy) -> list[Cut]:
        """What was masked in a text back then. Today's rules may find more or less, so the table has the last word."""
        text = reading.text
        groups: Sequence[Sequence[Span]] = (sent.beyond_rules, reading.spans, merge(self._values.find(text)))
        candidates = [piece.whole or piece for spans in groups for piece in cuts_with_disclosures(text, merge(spans))]
        held = [piece for piece in candidates if self._held(policy.stored(piece.value), sent)]
        cuts: list[Cut] = []
        for piece in sorted(held, key=lambda piece: (piece.start, -piece.end)):
            if not cuts or piece.start >= cuts[-1].end:
                cuts.append(piece)
        return cuts

    def _held(self, value: Value, sent: SentText) -> bool:
        as_number = Value(value.type, value.text, Form.NUMBER)
        placeholder = self.placeholders.get(value) or self.placeholders.get(as_number)
        return self._order[placeholder] < sent.values_then if placeholder else value.form is Form.WITHHELD
