"""What a store must offer: append-only logs of opaque records.

Numbering needs no lock and no retry. A request appends what it wants, gets back every record up to its
own, and replays them; all replicas replay the same log, so all arrive at the same numbers.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from maskwire.errors import SettingsError

# A record begins with this many random bytes, by which a reader can tell that a log is still the one it knew.
TAG = 12
FORMAT = 1

# The first letter of a log's name. Each kind is capped and expired on its own; switches are kept for good.
CONVERSATION, SECRETS, SWITCHES = "c", "s", "w"


class Step(NamedTuple):
    """One visit to a log. The caller knows its first `seen` records, the last of which began with `tag`."""

    log: str
    seen: int = 0
    tag: bytes = b""
    # Appended, unless the log has diverged. With `replace`, these become the log, if it still ends at `seen`.
    records: Sequence[bytes] = ()
    replace: bool = False
    # Names by which later steps can find this log.
    links: Sequence[str] = ()
    reply: bytes | None = None
    # Visit, from its start, the log that the first known of these links names, if that is another.
    follow: Sequence[str] = ()
    # Whether the visit counts as use.
    touch: bool = True


class Page(NamedTuple):
    """The records of `log` from `start` on. `start` is 0, not the step's `seen`, if the log has diverged."""

    log: str
    start: int
    records: Sequence[bytes]


class Limits(NamedTuple):
    logs: int
    idle_seconds: float


class Backend(ABC):
    """`stamp` holds the format version and a fingerprint of the key. Failures are raised as StoreError."""

    def __init__(self, limits: Limits, stamp: str) -> None:
        self._limits, self._stamp = limits, stamp

    @abstractmethod
    async def exchange(self, steps: Sequence[Step]) -> list[Page]:
        """Take all steps atomically, in one round trip. Idle logs and those over the cap are dropped."""

    @abstractmethod
    async def reply(self, log: str) -> bytes | None: ...

    @abstractmethod
    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        """Live conversations and when each was last used, the latest first."""

    @abstractmethod
    async def delete(self, log: str) -> bool:
        """Drop a log with its reply and links. False if there was none."""

    @abstractmethod
    async def sweep(self) -> None:
        """Drop idle logs that nobody has visited."""

    async def close(self) -> None:  # noqa: B027
        pass

    def _wrong_stamp(self, found: str) -> SettingsError:
        if found.partition(":")[0] != str(FORMAT):
            return SettingsError("store: it was written by a newer maskwire; nothing was changed")
        return SettingsError("store_key: this is not the key that the store was written with; nothing was changed")
