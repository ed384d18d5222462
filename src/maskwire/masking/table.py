"""The restore table: which placeholder stands for which value."""

import msgspec

from maskwire.masking.values import Form, Value, count_types


class Additions(msgspec.Struct, omit_defaults=True, gc=False):
    """How a table grows. This is a stored format: add fields, and never rename or drop one."""

    entries: dict[str, Value] = {}
    reserved: list[str] = []
    doubtful: list[str] = []
    numbers_far: bool = False
    has_lost_values: bool = False
    # For each entry, the rule that first found its value.
    rules: dict[str, str] = {}


class Table:
    """Append-only: an entry is never changed or removed."""

    def __init__(self) -> None:
        self.entries: dict[str, Value] = {}
        self.rules: dict[str, str] = {}
        # The placeholder that each value gets in new text, unless that is doubtful.
        self.placeholders: dict[Value, str] = {}
        # The provider has seen these without a value, so they are not given out.
        self.reserved: set[str] = set()
        # The provider may know these as something else, so they are never restored.
        self.doubtful: set[str] = set()
        # Whether small numbers are unsafe, because the provider holds text that we cannot read.
        self.numbers_far = False
        # Whether the provider may know placeholders that this table does not.
        self.has_lost_values = False
        self.has_json_numbers = False
        self._lowest_free: dict[str, int] = {}

    def __repr__(self) -> str:
        return f"<Table of {len(self.entries)} values>"

    def add(self, additions: Additions) -> None:
        self.doubtful.update(additions.doubtful)
        self.reserved.update(additions.reserved)
        self.entries.update(additions.entries)
        self.rules.update(additions.rules)
        placeholders, doubtful, number = self.placeholders, self.doubtful, Form.NUMBER
        for placeholder, value in additions.entries.items():
            if placeholders.setdefault(value, placeholder) in doubtful:
                placeholders[value] = placeholder
            if value.form is number:
                self.has_json_numbers = True
        self.numbers_far |= additions.numbers_far
        self.has_lost_values |= additions.has_lost_values

    def lowest_free_number(self, kind: str) -> int:
        number = self._lowest_free.get(kind, 1)
        while f"<{kind}_{number}>" in self.entries:
            number += 1
        self._lowest_free[kind] = number
        return number

    def counts(self) -> dict[str, int]:
        return count_types(list(self.placeholders))
