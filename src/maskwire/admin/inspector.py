"""The latest masked requests, kept in memory within a cap."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from maskwire.admin.kept_bodies import BLOCK, KeptBody
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.snapshots import Snapshot

MOST_KEPT = 500
# Bytes that Python's objects take: for a snapshot, and for each placeholder that it holds on to.
_FOR_A_SNAPSHOT, _FOR_A_PLACEHOLDER = 2000, 100


class _Kept(NamedTuple):
    # Without its body.
    snapshot: Snapshot
    body: KeptBody
    overhead: int

    @property
    def size(self) -> int:
        return self.overhead + len(self.body.own)


class Inspector:
    def __init__(self, budget: int) -> None:
        self.budget, self._used = budget, 0
        # By request, the oldest first.
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        # The last long request of each conversation.
        self._latest: dict[str, _Kept] = {}

    def keep(self, snapshot: Snapshot) -> None:
        """Takes the body out of the snapshot."""
        placeholders = len(snapshot.carried) + len(snapshot.rules) + len(snapshot.stable_rules)
        kept = _Kept(snapshot, KeptBody(snapshot.body), _FOR_A_SNAPSHOT + _FOR_A_PLACEHOLDER * placeholders)
        snapshot.body, receipt = b"", snapshot.receipt
        if kept.size <= self.budget:
            self._kept[receipt.id] = kept
            self._used += kept.size
            if len(kept.body.own) >= BLOCK:  # a moment later, while the provider is at work
                asyncio.get_running_loop().call_later(0.001, self._compact, receipt)
        while self._used > self.budget or len(self._kept) > MOST_KEPT:
            self._drop(next(iter(self._kept.values())).snapshot.receipt)

    def _compact(self, receipt: Receipt) -> None:
        if kept := self._kept.get(receipt.id):
            if earlier := self._latest.get(receipt.conversation):
                self._used -= earlier.body.share_with(kept.body)
            self._latest[receipt.conversation] = kept

    def get(self, request: str) -> Snapshot | None:
        kept = self._kept.get(request)
        return replace(kept.snapshot, body=kept.body.whole()) if kept else None

    def receipts(self) -> list[Receipt]:
        return [kept.snapshot.receipt for kept in self._kept.values()]

    def forget(self, conversation: str) -> None:
        self._drop_all(lambda receipt: receipt.conversation == conversation)

    def sweep(self, idle_seconds: float) -> None:
        self._drop_all(lambda receipt: time.time() - receipt.time > idle_seconds)

    def _drop_all(self, is_unwanted: Callable[[Receipt], bool]) -> None:
        for receipt in filter(is_unwanted, self.receipts()):
            self._drop(receipt)

    def _drop(self, receipt: Receipt) -> None:
        kept = self._kept.pop(receipt.id)
        self._used -= kept.size
        if self._latest.get(receipt.conversation) is kept:
            del self._latest[receipt.conversation]
