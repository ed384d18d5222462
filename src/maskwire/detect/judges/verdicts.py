"""What a judge answers."""

from collections.abc import Callable, Sequence

import msgspec

from maskwire.detect.labels.kinds import Label
from maskwire.detect.layouts.slots import Mention, Slot
from maskwire.detect.rule import Range


class Case(msgspec.Struct, frozen=True, gc=False):
    """A place that a layout put under a label."""

    text: str
    slot: Slot
    label: Label
    mention: Mention

    @property
    def value(self) -> str:
        return self.text[self.slot.start : self.slot.end]

    @property
    def is_doubtful(self) -> bool:
        """Whether the label may well mean something else, or belong to something else."""
        return self.label.is_weak or self.slot.is_loose


# The ranges that hold the value, or else the reason why there is none, in words that `--explain` can print.
Verdict = Sequence[Range] | str
Judge = Callable[[Case], Verdict]

NO_VALUE = "nothing of that kind follows"
