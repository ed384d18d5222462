"""Placeholders for text that outlives its request at the provider, where there is no conversation to number by.

The number comes from a keyed hash of the caller and the value, so it is the same in every request and every replica.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from maskwire.detect.rules.wallet_phrases import seed_words
from maskwire.masking.cuts import Cut
from maskwire.masking.digests import Digests
from maskwire.masking.edits import Edit
from maskwire.masking.placeholders import number_of
from maskwire.masking.values import Form, Value

STABLE_NUMBERS = range(100_000_000, 1_000_000_000)


class StableTable:
    """A caller's stable placeholders that can be restored, the least recently used first."""

    def __init__(self) -> None:
        self.entries: dict[str, Value] = {}
        # For each placeholder whose value was dropped, a hash of that value. No other may have its number.
        self.retired: dict[str, str] = {}
        self.has_json_numbers = False
        # How many entries were ever added, and what that count was when each was last added.
        self._added = 0
        self._added_at: dict[str, int] = {}

    def add(self, entries: dict[str, Value], retired: dict[str, str]) -> None:
        self.retired |= retired
        for placeholder, value in entries.items():
            self.entries.pop(placeholder, None)
            self.entries[placeholder], self._added_at[placeholder] = value, self._added
            self.has_json_numbers |= value.form is Form.NUMBER
            self._added += 1

    def clashes_with(self, entries: Mapping[str, Value]) -> bool:
        return any(self.entries.get(placeholder, value).text != value.text for placeholder, value in entries.items())

    def needs_storing(self, placeholder: str, most: int) -> bool:
        """A use is worth recording only for an entry that is halfway to being dropped."""
        return placeholder not in self.entries or self._added - self._added_at[placeholder] > most // 2


def fingerprint(digests: Digests, value: Value) -> str:
    return digests.of("stable value", value.type, value.text)


def _words_for(placeholder: str) -> str:
    words = seed_words()
    rest, last = divmod(number_of(placeholder), len(words))
    return f"{words[rest % len(words)]} {words[last]}"


class StableNumbering:
    """Serves one request. The table is only read, and `used` collects what the request holds."""

    def __init__(self, table: StableTable, digests: Digests, caller: str) -> None:
        self.table, self._digests, self._caller = table, digests, caller
        self.used: dict[str, Value] = {}
        self.rules: dict[str, str] = {}
        self._placeholders: dict[Value, str] = {}

    def edits(self, cuts: Iterable[Cut], with_words: bool = False) -> list[Edit]:
        """They name no placeholder, since none of these stands in a conversation's table.

        An embedding model can hardly tell long numbers apart, so `with_words` adds two words that follow from each.
        """
        edits = []
        for piece in cuts:
            if piece.value.form in (Form.TEXT, Form.NUMBER):
                placeholder = self._placeholder(piece.value)
                self.rules.setdefault(placeholder, piece.rule)
                spelling = f"{placeholder} {_words_for(placeholder)}" if with_words else placeholder
                edits.append(Edit(piece.start, piece.end, "", piece.quote + spelling + piece.quote))
            elif piece.value.form is Form.WITHHELD:
                edits.append(Edit(piece.start, piece.end, "", f"[{piece.value.type}]"))
        return edits

    def _placeholder(self, value: Value) -> str:
        if value not in self._placeholders:
            placeholder = next(name for name in self._candidates(value) if self._is_free(name, value))
            self._placeholders[value] = placeholder
            self.used.setdefault(placeholder, value)
        return self._placeholders[value]

    def _candidates(self, value: Value) -> Iterator[str]:
        for attempt in count():
            digest = self._digests.of("stable", self._caller, value.text, str(attempt))
            yield f"<{value.type}_{STABLE_NUMBERS[int(digest, 16) % len(STABLE_NUMBERS)]}>"

    def _is_free(self, placeholder: str, value: Value) -> bool:
        """After a collision the later value takes the next number of its own sequence."""
        if holder := self.used.get(placeholder) or self.table.entries.get(placeholder):
            return holder.text == value.text
        retired = self.table.retired.get(placeholder)
        return retired is None or retired == fingerprint(self._digests, value)
