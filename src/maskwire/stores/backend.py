"""What a store must offer: append-only logs of opaque records, and an index from keys to logs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from maskwire.errors import WrongKeyError

# A record begins with this many random bytes, by which a reader can tell that a log is still the one it knew.
TAG = 12
FORMAT = 2
OLDER_FORMATS = ("1",)
_ROTATING = "rotating"

# The first letter of a log's name. Each kind is capped and expired on its own; switches and lists never expire.
CONVERSATION, SECRETS, FILE, SWITCHES, LISTS = "c", "s", "f", "w", "l"
EXPIRING = (CONVERSATION, SECRETS, FILE)


class Position(NamedTuple):
    """How much of a log the caller knows: its first `seen` records, the last of which began with `tag`."""

    log: str
    seen: int = 0
    tag: bytes = b""


class Page(NamedTuple):
    """The records of a log from `start` on. `start` is 0, not `seen`, if the log is no longer the one known."""

    start: int
    records: Sequence[bytes]


class Mode(IntEnum):
    """What a write asks of its log, which must in any case still hold what the caller has seen."""

    APPEND = 0
    APPEND_NEXT = 1  # nothing else was added meanwhile
    REPLACE = 2  # the same, and the records then become the whole log


class Write(NamedTuple):
    at: Position
    records: Sequence[bytes]
    mode: Mode = Mode.APPEND
    # From now on these keys lead to this log. Spare keys do so only while no other log has them.
    keys: Sequence[str] = ()
    spare_keys: Sequence[str] = ()
    reply: bytes | None = None


class Read(NamedTuple):
    pages: Sequence[Page]
    # For each key that is known, its log.
    leads_to: Mapping[str, str]


class Written(NamedTuple):
    is_done: bool
    # Each log from the write's position on, so with the new records if they were written.
    pages: Sequence[Page]


class Limits(NamedTuple):
    logs: int
    idle_seconds: float

    @property
    def use_precision(self) -> float:
        """A read counts as use, but is worth a write only if the last use is longer ago than this."""
        return min(self.idle_seconds / 20, 60)


class Stamps(NamedTuple):
    """A store is stamped with its format and a fingerprint of its key. It is refused unless it has one of these."""

    current: str
    # At the first operation, these give way to the current one.
    replaced: Sequence[str] = ()


def stamps_for(fingerprint: str) -> Stamps:
    return Stamps(f"{FORMAT}:{fingerprint}", [f"{older}:{fingerprint}" for older in OLDER_FORMATS])


def rotating_stamp(old_fingerprint: str, new_fingerprint: str) -> str:
    return f"{FORMAT}:{_ROTATING}:{new_fingerprint}:{old_fingerprint}"


def wrong_stamp(found: str) -> WrongKeyError:
    written_in, _, rest = found.partition(":")
    if written_in not in (str(FORMAT), *OLDER_FORMATS):
        return WrongKeyError("store: it was written by a newer maskwire; nothing was changed")
    if rest.startswith(_ROTATING):
        return WrongKeyError(
            "store: its key is being rotated. If that was interrupted, run `maskwire key --rotate` again", True
        )
    return WrongKeyError(
        "store_key: this is not the key that the store was written with; nothing was changed. "
        "After a rotation, restart the proxy"
    )


def reply_name(log: str) -> str:
    """The name under which a log's last reply is encrypted."""
    return f"reply:{log}"


# Takes the name under which something is encrypted, and its bytes. Returns what is to stand in their place.
Recode = Callable[[str, bytes], bytes]


class Backend(ABC):
    """Failures are raised as StoreError. An idle log, or the least recently used of too many, is dropped."""

    def __init__(self, limits: Limits, stamps: Stamps) -> None:
        self._limits, self._stamps = limits, stamps

    @abstractmethod
    async def read(self, positions: Sequence[Position], keys: Sequence[str] = (), is_use: bool = True) -> Read: ...

    @abstractmethod
    async def write(self, writes: Sequence[Write]) -> Written:
        """Make all of the writes, or none if one of them cannot be made."""

    @abstractmethod
    async def reply(self, log: str) -> bytes | None: ...

    @abstractmethod
    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        """Live conversations and when each was last used, the latest first."""

    @abstractmethod
    async def delete(self, log: str) -> bool:
        """Drop a log with its reply and keys. False if there was none."""

    @abstractmethod
    async def sweep(self) -> None:
        """Drop idle logs that nobody has visited."""

    @abstractmethod
    async def recode(self, convert: Recode) -> None:
        """Convert every record and reply in place. Nothing counts as use."""

    async def probe(self) -> None:  # noqa: B027
        """Fail if reading works but some write would not."""

    async def close(self) -> None:  # noqa: B027
        pass


def allows(page: Page, write: Write) -> bool:
    """Whether a write can be made, given what its log holds from the write's position on."""
    return page.start == write.at.seen and (write.mode is Mode.APPEND or not page.records)


def page_after(page: Page, write: Write) -> Page:
    return Page(0, write.records) if write.mode is Mode.REPLACE else Page(page.start, [*page.records, *write.records])
