"""Where receipts and admin actions go: the log, the totals, live listeners and the audit file."""

import asyncio
import logging
import os
import time
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterator
from itertools import accumulate
from pathlib import Path

import msgspec
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from maskwire.errors import SettingsError
from maskwire.proxy.receipts import Receipt

log = logging.getLogger("maskwire")
BUCKETS_MS = (0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 1000, 5000)
RECENT = 200
LISTENER_BACKLOG = 1000


class Action(msgspec.Struct, tag="action", tag_field="event"):
    """Something that an administrator did: on, off, guardian-on, guardian-off, restore or forget."""

    action: str
    conversation: str = ""
    time: float = msgspec.field(default_factory=time.time)


Event = Receipt | Action
decode_event = msgspec.json.Decoder(Event).decode


def _append(path: Path, line: bytes) -> None:
    """The file is opened each time, so that it may be rotated."""
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(line)


class Activity:
    def __init__(self, audit_file: Path | None) -> None:
        self.started = time.time()
        self.requests: Counter[tuple[str, int]] = Counter()
        self.masked: Counter[str] = Counter()
        self.unmasked: Counter[str] = Counter()  # found while monitoring or switched off
        self.unknown_placeholders = 0
        self.added_ms = 0.0
        self._buckets = [0] * (len(BUCKETS_MS) + 1)
        self._recent: deque[Event] = deque(maxlen=RECENT)
        self._listeners: set[asyncio.Queue[Event]] = set()
        self.share: Callable[[bytes], None] | None = None
        self._audit_file = audit_file
        try:
            if audit_file:
                _append(audit_file, b"")
        except OSError as error:
            raise SettingsError(f"audit_file: cannot write {audit_file}: {error.strerror}") from None

    def report(self, event: Event) -> None:
        if isinstance(event, Receipt):
            log.log(logging.WARNING if event.error or event.mode != "enforce" else logging.INFO, event.line())
        else:
            log.log(
                logging.WARNING if event.action == "off" else logging.INFO,
                "admin: %s %s",
                event.action,
                event.conversation or "(all)",
            )
        self.count(event)
        if self.share:
            self.share(msgspec.json.encode(event))
        if self._audit_file:
            try:
                _append(self._audit_file, msgspec.json.encode(event) + b"\n")
            except OSError as error:
                log.error("could not write the audit file: %s", error.strerror)

    def count(self, event: Event) -> None:
        """Take in an event, from this worker or another."""
        if isinstance(event, Receipt):
            self.requests[event.endpoint, event.status] += 1
            totals = self.masked if event.mode == "enforce" else self.unmasked
            for kind, count in event.counts.items():
                totals[kind] += count
            self.unknown_placeholders += event.unknown_placeholders
            self.added_ms += event.added_ms
            self._buckets[bisect_left(BUCKETS_MS, event.added_ms)] += 1
        self._recent.append(event)
        for queue in self._listeners:
            if not queue.full():  # a listener that stops reading misses events
                queue.put_nowait(event)

    def recent_errors(self) -> list[str]:
        """Each once, the latest last."""
        return list(dict.fromkeys(event.error for event in self._recent if isinstance(event, Receipt) and event.error))

    async def listen(self, replay: bool) -> AsyncIterator[Event]:
        queue: asyncio.Queue[Event] = asyncio.Queue(LISTENER_BACKLOG)
        for event in self._recent if replay else ():
            queue.put_nowait(event)
        self._listeners.add(queue)
        try:
            while True:
                yield await queue.get()
        finally:
            self._listeners.discard(queue)

    def collect(self) -> Iterator[Metric]:
        """The totals, as Prometheus wants them."""
        requests = CounterMetricFamily("maskwire_requests", "Requests", labels=["endpoint", "status"])
        for (endpoint, status), count in self.requests.items():
            requests.add_metric([endpoint, str(status)], count)
        yield requests
        for name, meaning, totals in [
            ("maskwire_masked", "Distinct values masked, summed over requests", self.masked),
            ("maskwire_unmasked", "Values sent in the clear while monitoring or switched off", self.unmasked),
        ]:
            family = CounterMetricFamily(name, meaning, labels=["type"])
            for kind, count in totals.items():
                family.add_metric([kind], count)
            yield family
        yield CounterMetricFamily(
            "maskwire_unknown_placeholders", "Placeholders in replies that had no value", self.unknown_placeholders
        )
        bounds = [*(str(bound / 1000) for bound in BUCKETS_MS), "+Inf"]
        buckets = list(zip(bounds, accumulate(self._buckets), strict=True))
        yield HistogramMetricFamily(
            "maskwire_added_seconds", "Time spent masking and restoring", buckets, self.added_ms / 1000
        )
