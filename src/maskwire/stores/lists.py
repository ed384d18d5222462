"""What users have allowed or hidden while a proxy ran. Every proxy on the store follows this log."""

import secrets
import time
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec


class ListEntry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """This is a stored format. A value that was allowed by its placeholder is kept only as `digests`."""

    # `damaged` stands for a record that does not open.
    kind: Literal["allow", "hide", "damaged"]
    type: str
    text: str = ""
    digests: tuple[str, ...] = ()
    # Hashes of its text or value, as it is and in lower case. Entries that share one are about the same thing.
    about: frozenset[str] = frozenset()
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(6))
    time: float = msgspec.field(default_factory=time.time)

    def __repr__(self) -> str:
        return f"<list entry {self.id}>"


def in_force(entries: Sequence[ListEntry]) -> list[ListEntry]:
    """Of those that are about the same thing, the latest. Undoing that one brings back the one before."""
    latest = {subject: entry for entry in entries for subject in entry.about}
    return [entry for entry in entries if all(latest[subject] is entry for subject in entry.about)]


class Lists:
    def __init__(self) -> None:
        # Replaced at each change, so that whoever built on it can tell by its identity.
        self.entries: tuple[ListEntry, ...] = ()

    def apply(self, record: "ListsRecord") -> None:
        self.entries = (*self.entries, *record.entries)


class ListsRecord(msgspec.Struct, gc=False):
    """This is a stored format. The log is written anew at each change, so nothing that was undone stays in it."""

    entries: list[ListEntry] = []


def as_records(entries: Iterable[ListEntry]) -> list[ListsRecord]:
    """One each, so that damage costs one entry. The empty one keeps the log from vanishing."""
    return [ListsRecord(), *(ListsRecord([entry]) for entry in entries)]
