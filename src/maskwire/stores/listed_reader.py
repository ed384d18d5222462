"""The reader of the settings, with what users have allowed and hidden since."""

from maskwire.errors import DamagedError
from maskwire.masking.digests import Digests
from maskwire.masking.reading import Reader
from maskwire.stores.lists import ListEntry, in_force


class ListedReader:
    def __init__(self, plain: Reader, digests: Digests) -> None:
        self._plain, self._digests = plain, digests
        self._entries: tuple[ListEntry, ...] = ()
        self.latest = plain

    def following(self, entries: tuple[ListEntry, ...]) -> Reader:
        if entries is not self._entries:
            if entries != self._entries:
                self.latest = self._with(in_force(entries))
                self._plain.forget()
            self._entries = entries
        return self.latest

    def _with(self, entries: list[ListEntry]) -> Reader:
        if damaged := [entry.id for entry in entries if entry.kind == "damaged"]:
            raise DamagedError(
                "an entry of `maskwire lists` is damaged, and it may have hidden something. "
                f"Hide that again, then run: maskwire lists --undo {damaged[0]}"
            )
        listed = {digest for entry in entries for digest in entry.digests}
        return self._plain.with_lists(
            allow=[entry.text for entry in entries if entry.kind == "allow" and entry.text],
            is_listed=(lambda value: self._digests.of_value(value) in listed) if listed else None,
            hide=[entry.text for entry in entries if entry.kind == "hide"],
        )
