"""Giving out placeholders. The table is only read: what is new collects in `additions`, to be stored first."""

import secrets
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from maskwire.masking.placeholders import number_of
from maskwire.masking.table import Additions, Table
from maskwire.masking.values import Value

# Far numbers start at random in here, so they meet neither a small number nor those of a lost table.
FAR_NUMBERS = range(1_000_000, 900_000_000)


def is_far(placeholder: str) -> bool:
    return number_of(placeholder) >= FAR_NUMBERS.start


class Numbering:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.additions = Additions()
        self._placeholders: dict[Value, str] = {}
        self._reserved: set[str] = set()
        self._doubtful: set[str] = set()
        self._next_small: dict[str, int] = {}
        self._next_far: dict[str, int] = {}

    @property
    def numbers_far(self) -> bool:
        return self.table.numbers_far or self.additions.numbers_far

    def meaning(self, placeholder: str) -> Value | None:
        return self.additions.entries.get(placeholder) or self.table.entries.get(placeholder)

    def meanings(self, placeholders: Collection[str]) -> Iterator[Value]:
        """Of those that have one."""
        found = chain(map(self.additions.entries.get, placeholders), map(self.table.entries.get, placeholders))
        return filter(None, found)

    def is_doubtful(self, placeholder: str) -> bool:
        return placeholder in self._doubtful or placeholder in self.table.doubtful

    def has_placeholder(self, value: Value) -> bool:
        return value in self._placeholders or value in self.table.placeholders

    def placeholder_for(self, value: Value, rule: str) -> str:
        """The value's placeholder. A new value takes the lowest free number of its type, or a far one."""
        table, additions, kind = self.table, self.additions, value.type
        given = self._placeholders.get(value) or table.placeholders.get(value)
        if given and given not in self._doubtful and given not in table.doubtful:
            return given
        if given or table.numbers_far or additions.numbers_far:
            upcoming, number = self._next_far, self._next_far.get(kind) or secrets.choice(FAR_NUMBERS)
        else:
            upcoming, number = self._next_small, self._next_small.get(kind) or table.lowest_free_number(kind)
        while not self._is_free(placeholder := f"<{kind}_{number}>"):
            number += 1
        upcoming[kind] = number + 1
        additions.entries[placeholder], additions.rules[placeholder] = value, rule
        self._placeholders[value] = placeholder
        return placeholder

    def _is_free(self, placeholder: str) -> bool:
        return not (
            placeholder in self.table.entries
            or placeholder in self.additions.entries
            or placeholder in self._reserved
            or placeholder in self.table.reserved
        )

    def adopt(self, placeholder: str, value: Value, rule: str = "") -> None:
        """Keep a number that was not chosen here. It must mean nothing else yet."""
        if self.meaning(placeholder) is None:
            self.additions.entries[placeholder], self.additions.rules[placeholder] = value, rule
            if not self.has_placeholder(value) or self.is_doubtful(self._placeholders.get(value, "")):
                self._placeholders[value] = placeholder

    def reserve(self, placeholder: str) -> None:
        if self._is_free(placeholder):
            self._reserved.add(placeholder)
            self.additions.reserved.append(placeholder)

    def doubt(self, placeholders: Iterable[str]) -> None:
        for placeholder in placeholders:
            if not self.is_doubtful(placeholder):
                self.reserve(placeholder)
                self._doubtful.add(placeholder)
                self.additions.doubtful.append(placeholder)

    def doubt_small_numbers(self) -> None:
        self.doubt([name for name in [*self.table.entries, *self.additions.entries] if not is_far(name)])

    def note_lost_values(self, number_far: bool) -> None:
        self.additions.has_lost_values = not self.table.has_lost_values
        self.additions.numbers_far |= number_far and not self.table.numbers_far
