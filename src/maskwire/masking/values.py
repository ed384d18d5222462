"""What a placeholder stands for."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

import msgspec


class Form(IntEnum):
    """The numbers are stored, so they never change."""

    TEXT = 0
    NUMBER = 1  # a JSON number, which comes back without quotes
    LITERAL = 2  # the client's own text, which happens to look like a placeholder
    MENTION = 3  # a real placeholder, which passes as it is
    DIGEST = 4  # a keyed hash in place of a value that must not be stored
    WITHHELD = 5  # a disclosure, which is neither numbered nor stored


class Value(msgspec.Struct, frozen=True, array_like=True, gc=False):
    type: str
    text: str
    form: Form = Form.TEXT

    def __repr__(self) -> str:
        return f"<a value of type {self.type}>"

    @property
    def is_itself(self) -> bool:
        """Whether this marks a literal that kept its number, so that the placeholder means just what it says."""
        return not self.text


def itself(kind: str) -> Value:
    return Value(kind, "", Form.LITERAL)


def count_types(values: Iterable[Value]) -> dict[str, int]:
    literal = Form.LITERAL
    return dict(Counter([value.type for value in values if value.form is not literal]))


def count_withheld(kinds: Iterable[str]) -> dict[str, int]:
    return dict(Counter(kind.replace(":", "_") for kind in kinds))
