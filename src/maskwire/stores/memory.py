"""Logs in this process's memory."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from maskwire.stores.backend import (
    CONVERSATION,
    EXPIRING,
    Backend,
    Limits,
    Mode,
    Page,
    Position,
    Read,
    Recode,
    Stamps,
    Write,
    Written,
    allows,
    page_after,
    reply_name,
)


@dataclass(slots=True)
class _Log:
    used: float
    records: list[bytes] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    reply: bytes | None = None


class MemoryBackend(Backend):
    def __init__(self, limits: Limits, stamps: Stamps) -> None:
        super().__init__(limits, stamps)
        self._kinds: dict[str, OrderedDict[str, _Log]] = defaultdict(OrderedDict)  # least recently used first
        self._index: dict[str, OrderedDict[str, None]] = {}  # a key leads to the last of its logs

    async def read(self, positions: Sequence[Position], keys: Sequence[str] = (), is_use: bool = True) -> Read:
        pages = [self._page(position) for position in positions]
        for position in positions if is_use else ():
            self._use(position.log)
        return Read(pages, {key: next(reversed(self._index[key])) for key in keys if key in self._index})

    async def write(self, writes: Sequence[Write]) -> Written:
        pages = [self._page(write.at) for write in writes]
        if not all(map(allows, pages, writes)):
            return Written(False, pages)
        for write in writes:
            self._write(write)
        return Written(True, list(map(page_after, pages, writes)))

    def _page(self, at: Position) -> Page:
        log = self._kinds[at.log[0]].get(at.log)
        if log and self._is_idle(at.log, log):
            self._drop(at.log)
            log = None
        records = log.records if log else []
        is_known = not at.seen or (at.seen <= len(records) and records[at.seen - 1].startswith(at.tag))
        return Page(at.seen, records[at.seen :]) if is_known else Page(0, records[:])

    def _write(self, write: Write) -> None:
        name = write.at.log
        logs = self._kinds[name[0]]
        log = logs.get(name) or logs.setdefault(name, _Log(0))
        self._use(name)
        if len(logs) > self._limits.logs:
            self._drop(next(iter(logs)))
        if write.mode is Mode.REPLACE:
            log.records = []
        log.records += write.records
        log.reply = write.reply or log.reply
        for keys, leads in ((write.spare_keys, False), (write.keys, True)):
            for key in keys:
                holders = self._index.setdefault(key, OrderedDict())
                if leads or name not in holders:
                    holders[name] = None
                    holders.move_to_end(name, last=leads)
            log.keys.update(keys)

    def _use(self, name: str) -> None:
        logs = self._kinds[name[0]]
        if log := logs.get(name):
            log.used = time.time()
            logs.move_to_end(name)

    def _is_idle(self, name: str, log: _Log) -> bool:
        return time.time() - log.used > self._limits.idle_seconds and name[0] in EXPIRING

    def _drop(self, name: str) -> bool:
        log = self._kinds[name[0]].pop(name, None)
        for key in log.keys if log else ():
            del self._index[key][name]
            if not self._index[key]:
                del self._index[key]
        return log is not None

    async def reply(self, log: str) -> bytes | None:
        found = self._kinds[log[0]].get(log)
        return found.reply if found else None

    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        await self.sweep()
        return [(name, log.used) for name, log in islice(reversed(self._kinds[CONVERSATION].items()), limit)]

    async def delete(self, log: str) -> bool:
        return self._drop(log)

    async def recode(self, convert: Recode) -> None:
        for logs in self._kinds.values():
            for name, log in logs.items():
                log.records = [convert(name, record) for record in log.records]
                log.reply = log.reply and convert(reply_name(name), log.reply)

    async def sweep(self) -> None:
        for logs in self._kinds.values():
            while logs and self._is_idle(*(oldest := next(iter(logs.items())))):
                self._drop(oldest[0])
