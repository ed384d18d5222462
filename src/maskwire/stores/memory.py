"""Logs in this process's memory."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from maskwire.stores.backend import CONVERSATION, SWITCHES, Backend, Limits, Page, Step


@dataclass(slots=True)
class _Log:
    used: float
    records: list[bytes] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    reply: bytes | None = None


class MemoryBackend(Backend):
    def __init__(self, limits: Limits, stamp: str) -> None:
        super().__init__(limits, stamp)
        self._kinds: dict[str, OrderedDict[str, _Log]] = defaultdict(OrderedDict)  # least recently used first
        self._links: dict[str, str] = {}

    async def exchange(self, steps: Sequence[Step]) -> list[Page]:
        now = time.time()
        return [self._take(step, now) for step in steps]

    def _take(self, step: Step, now: float) -> Page:
        name, start = step.log, step.seen
        for link in step.follow:
            if link in self._links:
                name = self._links[link]
                start = start if name == step.log else 0
                break
        logs = self._kinds[name[0]]
        log = logs.get(name)
        if log and self._is_idle(name, log, now):
            self._drop(name)
            log = None
        records = log.records if log else []
        if start and not (start <= len(records) and records[start - 1].startswith(step.tag)):
            return Page(name, 0, records[:])
        if step.replace:
            if log and start == len(records):
                log.records = list(step.records)
                return Page(name, 0, step.records)
        elif step.records:
            if not log:
                log = logs[name] = _Log(now, records)
                if len(logs) > self._limits.logs:
                    self._drop(next(iter(logs)))
            records += step.records
        if log and step.touch:
            log.used = now
            logs.move_to_end(name)
            if step.reply is not None:
                log.reply = step.reply
            for link in step.links:
                self._links[link] = name
                log.links.append(link)
        return Page(name, start, records[start:])

    def _is_idle(self, name: str, log: _Log, now: float) -> bool:
        return now - log.used > self._limits.idle_seconds and name[0] != SWITCHES

    def _drop(self, name: str) -> bool:
        log = self._kinds[name[0]].pop(name, None)
        for link in log.links if log else ():
            if self._links.get(link) == name:
                del self._links[link]
        return log is not None

    async def reply(self, log: str) -> bytes | None:
        found = self._kinds[log[0]].get(log)
        return found.reply if found else None

    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        await self.sweep()
        return [(name, log.used) for name, log in islice(reversed(self._kinds[CONVERSATION].items()), limit)]

    async def delete(self, log: str) -> bool:
        return self._drop(log)

    async def sweep(self) -> None:
        now = time.time()
        for logs in self._kinds.values():
            while logs and self._is_idle(*(oldest := next(iter(logs.items()))), now):
                self._drop(oldest[0])
