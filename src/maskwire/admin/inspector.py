"""The latest masked requests, kept in memory within a cap."""

import time
from collections import OrderedDict
from collections.abc import Callable

from maskwire.proxy.snapshots import Snapshot

MOST_KEPT = 500
# Bytes that Python's objects take: for a snapshot, and for each placeholder that it holds on to.
_FOR_A_SNAPSHOT, _FOR_A_PLACEHOLDER = 2000, 100


class Inspector:
    def __init__(self, budget: int) -> None:
        self.budget, self._used = budget, 0
        # The oldest first.
        self._kept: OrderedDict[str, Snapshot] = OrderedDict()
        self._sizes: dict[str, int] = {}

    def keep(self, snapshot: Snapshot) -> None:
        placeholders = len(snapshot.carried) + len(snapshot.rules) + len(snapshot.stable_rules)
        size = len(snapshot.body) + _FOR_A_SNAPSHOT + _FOR_A_PLACEHOLDER * placeholders
        if size <= self.budget:
            request = snapshot.receipt.id
            self._kept[request], self._sizes[request] = snapshot, size
            self._used += size
        while self._used > self.budget or len(self._kept) > MOST_KEPT:
            self._drop(next(iter(self._kept)))

    def get(self, request: str) -> Snapshot | None:
        return self._kept.get(request)

    def all(self) -> list[Snapshot]:
        return list(self._kept.values())

    def forget(self, conversation: str) -> None:
        self._drop_all(lambda snapshot: snapshot.receipt.conversation == conversation)

    def sweep(self, idle_seconds: float) -> None:
        self._drop_all(lambda snapshot: time.time() - snapshot.receipt.time > idle_seconds)

    def _drop_all(self, is_unwanted: Callable[[Snapshot], bool]) -> None:
        for snapshot in filter(is_unwanted, self.all()):
            self._drop(snapshot.receipt.id)

    def _drop(self, request: str) -> None:
        del self._kept[request]
        self._used -= self._sizes.pop(request)
