"""A masked request as it left, for showing to the user later. Nothing here refers to a value."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from maskwire.conversation.outline import Section, Speaker
from maskwire.dialects.dialect import Dialect
from maskwire.proxy.receipts import Receipt


class SectionPlace(NamedTuple):
    speaker: Speaker
    from_end: int


def place_of(section: Section) -> SectionPlace:
    return SectionPlace(section.speaker, section.from_end)


@dataclass(slots=True, weakref_slot=True)
class Snapshot:
    """It is made for every request, so it only holds on to what exists anyway. The work is done when it is shown."""

    receipt: Receipt
    dialect: Dialect
    body: bytes
    # The conversation's placeholders that it holds, itself or through its links.
    carried: Collection[str]
    # The rule behind each placeholder of the conversation, and behind each stable one.
    rules: Mapping[str, str]
    stable_rules: Mapping[str, str]
    new_places: Collection[SectionPlace]
    # A note for each file that was withheld.
    withheld: Sequence[str]
    # The method and the masked path.
    target: str = ""
    # For each tool, the placeholders whose values it got.
    given_to: Mapping[str, Collection[str]] = field(default_factory=dict)
