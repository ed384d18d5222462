"""Workers pass their events to each other, so that any of them can answer for all."""

import asyncio
import os
import socket
from contextlib import suppress
from pathlib import Path

from maskwire.admin.activity import Activity, decode_event

BATCH = 100
BATCH_SECONDS = 0.05


class Siblings:
    """Each worker has a datagram socket in a private folder that the parent made."""

    def __init__(self, folder: Path, activity: Activity) -> None:
        self._folder, self._activity = folder, activity
        self._address = folder / str(os.getpid())
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._socket.bind(str(self._address))
        self._outbox: list[bytes] = []
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._socket, self._receive)
        activity.share = self._queue

    def _queue(self, event: bytes) -> None:
        if not self._outbox:
            self._loop.call_later(BATCH_SECONDS, self._flush)
        self._outbox.append(event)
        if len(self._outbox) >= BATCH:
            self._flush()

    def _flush(self) -> None:
        batch, self._outbox = b"\n".join(self._outbox), []
        for address in self._folder.glob("*") if batch else ():
            if address != self._address:
                with suppress(OSError):  # a sibling that is gone or stuck misses a count, and no more
                    self._socket.sendto(batch, str(address))

    def _receive(self) -> None:
        for line in self._socket.recv(1 << 18).split(b"\n"):
            self._activity.count(decode_event(line))

    def close(self) -> None:
        self._loop.remove_reader(self._socket)
        self._socket.close()
        self._address.unlink(missing_ok=True)
