"""Where receipts and admin actions go: the log, the totals, live listeners and the audit file."""

import asyncio
import logging
import os
import time
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import msgspec
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from maskwire.admin.inspector import Inspector
from maskwire.admin.tally import Marks, Tally, marks_of
from maskwire.errors import SettingsError
from maskwire.masking.values import Value
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.snapshots import Snapshot

log = logging.getLogger("maskwire")
BUCKETS_MS = (0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 1000, 5000)
RECENT = 500
LISTENER_BACKLOG = 1000


class Action(msgspec.Struct, tag="action", tag_field="event"):
    """Something that an administrator did: on, off, guardian-on or -off, restore, forget, allow, hide, undo, reload."""

    action: str
    conversation: str = ""
    time: float = msgspec.field(default_factory=time.time)
    # The id of an entry in the lists.
    entry: str = ""


Event = Receipt | Action


class Shared(NamedTuple):
    """An event on its way to the other workers."""

    event: Event
    marks: Marks


def _append(path: Path, line: bytes) -> None:
    """The file is opened each time, so that it may be rotated."""
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(line)


class Activity:
    def __init__(self, audit_file: Path | None, inspect_bytes: int) -> None:
        self.started = time.time()
        self.inspector = Inspector(inspect_bytes)
        # Empties this worker's memory of the texts and files that it has read.
        self.forget_texts: Callable[[], None] = lambda: None
        self.is_draining = False
        # What the latest reload could not take on, and why.
        self.reload_error = ""
        self.reloads = 0
        self.requests: Counter[tuple[str, int]] = Counter()
        # Each value once. `unmasked` were found while monitoring or switched off.
        self.masked, self.unmasked = Tally(self.started), Tally(self.started)
        # The same, once for each request that held them.
        self._masked_sums: Counter[str] = Counter()
        self._unmasked_sums: Counter[str] = Counter()
        self.unknown_placeholders = 0
        self.added_ms = 0.0
        self._buckets = [0] * (len(BUCKETS_MS) + 1)
        self._recent: deque[Event] = deque(maxlen=RECENT)
        self._listeners: set[asyncio.Queue[Event]] = set()
        self.share: Callable[[Shared], None] | None = None
        self._audit_file = audit_file
        try:
            if audit_file:
                _append(audit_file, b"")
        except OSError as error:
            raise SettingsError(f"audit_file: cannot write {audit_file}: {error.strerror}") from None

    def keep(self, snapshot: Snapshot) -> None:
        self.inspector.keep(snapshot)

    def report(self, event: Event, values: Collection[Value] = ()) -> None:
        if isinstance(event, Receipt):
            log.log(logging.WARNING if event.error or event.mode != "enforce" else logging.INFO, event.line())
        else:
            log.log(
                logging.WARNING if event.action == "off" else logging.INFO,
                "admin: %s %s",
                event.action,
                event.entry or event.conversation or "(all)",
            )
        new = self.count(event, marks_of(event, values) if isinstance(event, Receipt) and event.counts else {})
        if self.share:
            self.share(Shared(event, new))
        if self._audit_file:
            try:
                _append(self._audit_file, msgspec.json.encode(event) + b"\n")
            except OSError as error:
                log.error("could not write the audit file: %s", error.strerror)

    def count(self, event: Event, marks: Marks) -> Marks:
        """Take in an event, from this worker or another. Returns the marks that are new."""
        if isinstance(event, Receipt):
            self.requests[event.endpoint, event.status] += 1
            totals = self._masked_sums if event.mode == "enforce" else self._unmasked_sums
            marks = marks and (self.masked if event.mode == "enforce" else self.unmasked).add(marks)
            for kind, count in event.counts.items():
                totals[kind] += count
            self.unknown_placeholders += event.unknown_placeholders
            self.added_ms += event.added_ms
            self._buckets[bisect_left(BUCKETS_MS, event.added_ms)] += 1
        elif event.action == "forget":
            self.inspector.forget(event.conversation)
            self.forget_texts()
        elif event.action == "reload":
            self.reloads += 1
        self._recent.append(event)
        for queue in self._listeners:
            if not queue.full():  # a listener that stops reading misses events
                queue.put_nowait(event)
        return marks

    def receipts(self) -> list[Receipt]:
        """The latest first, with those of this worker's requests that are still under way."""
        ended = (event for event in self._recent if isinstance(event, Receipt))
        by_id = {receipt.id: receipt for receipt in (*ended, *self.inspector.receipts())}
        return sorted(by_id.values(), key=lambda receipt: -receipt.time)

    def has_requests_of(self, conversation: str) -> bool:
        """Since it was last forgotten."""
        own = (event for event in reversed(self._recent) if event.conversation == conversation)
        latest = next((event for event in own if isinstance(event, Receipt) or event.action == "forget"), None)
        return isinstance(latest, Receipt)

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
            ("maskwire_masked", "Distinct values masked, summed over requests", self._masked_sums),
            ("maskwire_unmasked", "Values sent in the clear while monitoring or switched off", self._unmasked_sums),
            ("maskwire_distinct_masked", "Values masked, each counted once", self.masked.totals),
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
