"""Workers pass their events and questions to each other, so that any of them can answer for all."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from maskwire.admin.activity import Activity, Shared
from maskwire.errors import DamagedError
from maskwire.stores.cipher import Cipher

BATCH_SECONDS = 0.05
WAIT_SECONDS = 5
_LOOPBACK = "127.0.0.1"
_LENGTH_BYTES = 4
_LONGEST_MESSAGE = 32 << 20


class Meeting(NamedTuple):
    """What the parent gives each worker: a private folder for their ports, and the key to their messages."""

    folder: Path
    key: bytes


class _Message(msgspec.Struct):
    events: list[Shared] = []
    # The id of a request whose view is wanted.
    request: str = ""


class Siblings:
    """They talk over loopback, which every platform has. Other users can reach that, so all of it is encrypted."""

    def __init__(self, meeting: Meeting, activity: Activity, view_of: Callable[[str], Awaitable[bytes]]) -> None:
        self._folder, self._cipher = meeting.folder, Cipher(meeting.key)
        self._activity, self._view_of = activity, view_of
        self._outbox: list[Shared] = []

    async def open(self) -> None:
        self._server = await asyncio.start_server(self._answer, _LOOPBACK, 0)
        self._note = self._folder / f"{os.getpid()}.{self._server.sockets[0].getsockname()[1]}"
        self._note.touch()
        self._activity.share = lambda shared: self._outbox.append(shared)
        self._sender = asyncio.create_task(self._send_batches())

    def close(self) -> None:
        self._sender.cancel()
        self._server.close()
        self._note.unlink(missing_ok=True)

    async def view_of(self, request: str) -> bytes:
        """From the worker that keeps the request. Empty if none does."""
        return b"".join(await self._tell_all(_Message(request=request)))

    async def _send_batches(self) -> None:
        while True:
            await asyncio.sleep(BATCH_SECONDS)
            batch, self._outbox = self._outbox, []
            if batch:
                await self._tell_all(_Message(batch))

    async def _tell_all(self, message: _Message) -> list[bytes]:
        sealed = self._cipher.encrypt("question", msgspec.msgpack.encode(message))
        return await asyncio.gather(
            *(self._tell(note, sealed) for note in self._folder.glob("*") if note != self._note)
        )

    async def _tell(self, note: Path, sealed: bytes) -> bytes:
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                reader, writer = await asyncio.open_connection(_LOOPBACK, int(note.suffix[1:]))
                with closing(writer):
                    writer.write(len(sealed).to_bytes(_LENGTH_BYTES) + sealed)
                    return self._cipher.decrypt("answer", await reader.read())
        except ConnectionRefusedError:  # it has died, and its port may go to a stranger
            note.unlink(missing_ok=True)
        except (OSError, DamagedError):  # a sibling that is stuck misses a count, and no more
            pass
        return b""

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, DamagedError):
            async with asyncio.timeout(WAIT_SECONDS):
                length = min(int.from_bytes(await reader.readexactly(_LENGTH_BYTES)), _LONGEST_MESSAGE)
                content = self._cipher.decrypt("question", await reader.readexactly(length))
            message = msgspec.msgpack.decode(content, type=_Message)
            for shared in message.events:
                self._activity.count(*shared)
            writer.write(self._cipher.encrypt("answer", await self._view_of(message.request)))
