"""The settings that masking obeys."""

from collections.abc import Collection
from dataclasses import dataclass

from maskwire.masking.digests import Digests
from maskwire.masking.values import Form, Value


@dataclass(frozen=True)
class Policy:
    most_values: int
    # Every type that a placeholder of ours can have.
    types: Collection[str] = ()
    one_way: Collection[str] = ()
    replies_keep_placeholders: bool = False
    # Set when no value may be stored. Tables then hold these keyed hashes.
    hashing: Digests | None = None
    most_stable_values: int = 0

    def stored(self, value: Value) -> Value:
        """The value as a table holds it."""
        if self.hashing and value.form in (Form.TEXT, Form.NUMBER):
            return Value(value.type, self.hashing.of_value(value.text), Form.DIGEST)
        return value
