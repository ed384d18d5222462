"""Counting each value once, however often it is sent again."""

import time
from collections import Counter
from collections.abc import Collection

from maskwire.masking.values import Form, Value
from maskwire.proxy.receipts import Receipt

SLOTS = 60
# A value that has not been sent while this many others were is counted again.
REMEMBERED = 100_000

# The type of each value, by a hash that means something only in this proxy's processes.
Marks = dict[int, str]


def marks_of(receipt: Receipt, values: Collection[Value]) -> Marks:
    literal = Form.LITERAL
    marks = {hash(value.text): value.type for value in values if value.form is not literal}
    # What is withheld has no value. It is known by its conversation and by how many came before it.
    for kind in receipt.counts.keys() - marks.values():
        marks |= {hash((receipt.conversation, kind, number)): kind for number in range(receipt.counts[kind])}
    return marks


class Tally:
    def __init__(self, started: float) -> None:
        self.totals: Counter[str] = Counter()
        self._young: set[int] = set()
        self._old: set[int] = set()
        # When the values were first seen. The slots always cover the whole time since the start.
        self._started, self._step = started, 1
        self._slots: list[Counter[str]] = [Counter() for _ in range(SLOTS)]

    def add(self, marks: Marks) -> Marks:
        """Returns those that are new."""
        unseen = marks.keys() - self._young
        if not unseen:
            return {}
        if len(self._young) > REMEMBERED:
            self._old, self._young = self._young, set()
        self._young |= unseen
        new = {mark: marks[mark] for mark in unseen - self._old}
        counts = Counter(new.values())
        self.totals.update(counts)
        slot = self._current_slot()
        self._slots[slot].update(counts)
        return new

    def _current_slot(self) -> int:
        while (slot := int(max(time.time() - self._started, 0) / self._step)) >= SLOTS:
            merged = [first + second for first, second in zip(self._slots[::2], self._slots[1::2], strict=True)]
            self._slots, self._step = merged + [Counter() for _ in merged], 2 * self._step
        return slot

    def timeline(self) -> dict[str, object]:
        last = self._current_slot()
        return {"step_seconds": self._step, "slots": self._slots[: last + 1]}
