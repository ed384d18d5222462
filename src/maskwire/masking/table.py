"""The restore table: which placeholder stands for which value."""

from collections.abc import Iterable
from typing import Final

from maskwire.masking.placeholders import PLACEHOLDER, canonical

# What a request wants from the table: (type, value, form).
Want = tuple[str, str, int]

TEXT: Final = 0
NUMBER: Final = 1  # a JSON number, which comes back without quotes
LITERAL: Final = 2  # looks like a placeholder: keeps its number if that is free, or else is masked itself
RESERVED: Final = 3  # a placeholder that passes as it is, and whose number must not be given out
DIGEST: Final = 4  # stands in for a value that must not be stored


class Table:
    """Append-only. The same wants in the same order always give the same table."""

    __slots__ = ("_floor", "_next", "entries", "has_numbers", "literals", "placeholders", "reserved")

    def __init__(self) -> None:
        self.placeholders: dict[Want, str] = {}
        self.entries: dict[str, Want] = {}
        self.reserved: set[str] = set()
        self.literals: set[str] = set()  # those of the reserved that are the client's own text
        self.has_numbers = False
        self._next: dict[str, int] = {}
        self._floor = 1

    def __repr__(self) -> str:
        return f"<Table of {len(self.entries)} values>"

    @property
    def starts_far(self) -> bool:
        return self._floor > 1

    def start_from(self, floor: int) -> None:
        if not self.starts_far:
            self._floor = floor
            self._next.clear()

    def add(self, wants: Iterable[Want]) -> None:
        placeholders, entries, reserved, upcoming = self.placeholders, self.entries, self.reserved, self._next
        for want in wants:
            if want in placeholders:
                continue
            kind, value, form = want
            if form == NUMBER:
                self.has_numbers = True
            elif form and form != DIGEST and (literal := PLACEHOLDER.fullmatch(value)):
                spelled = canonical(literal)
                if spelled not in entries:
                    reserved.add(spelled)
                    if form == LITERAL:
                        self.literals.add(spelled)
                if form == RESERVED or spelled in reserved:
                    placeholders[want] = value
                    continue
            number = upcoming.get(kind, self._floor)
            while (placeholder := f"<{kind}_{number}>") in reserved or placeholder in entries:
                number += 1
            upcoming[kind] = number + 1
            entries[placeholder], placeholders[want] = want, placeholder

    def adopt(self, want: Want, placeholder: str) -> None:
        """Keep the number that a lost table gave, unless it has been taken since."""
        if want not in self.placeholders and placeholder not in self.entries and placeholder not in self.reserved:
            self.has_numbers |= want[2] == NUMBER
            self.entries[placeholder], self.placeholders[want] = want, placeholder

    def numbers_of(self, wants: Iterable[Want]) -> list[tuple[Want, str]]:
        """The placeholders that this table gave to any of `wants`."""
        given = ((want, self.placeholders.get(want, "")) for want in wants)
        return [(want, placeholder) for want, placeholder in given if self.entries.get(placeholder) == want]

    def counts(self) -> dict[str, int]:
        return count_types(self.entries.values())

    def pack(self, placeholders: set[str] | None) -> bytes:
        """A set of entries (None: all) as one bit each, in table order."""
        bits = "".join(["1" if placeholders is None or entry in placeholders else "0" for entry in self.entries])
        return int(bits[::-1] or "0", 2).to_bytes((len(bits) + 7) // 8, "little")

    def unpack(self, packed: Iterable[bytes]) -> set[str]:
        union = 0
        for bits in packed:
            union |= int.from_bytes(bits, "little")
        return {entry for entry, bit in zip(list(self.entries), f"{union:b}"[::-1], strict=False) if bit == "1"}


def count_types(wants: Iterable[Want]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for kind, _, form in wants:
        if form not in (LITERAL, RESERVED):
            counts[kind] = counts.get(kind, 0) + 1
    return counts


def values_of(wants: Iterable[Want]) -> list[tuple[str, str]]:
    """The real values among `wants`, each with its type."""
    return [(value, kind) for kind, value, form in wants if form in (TEXT, NUMBER)]
