"""Opening a SQLite store, and running transactions on it without stalling the event loop."""

import asyncio
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from maskwire.errors import DamagedFileError, StoreError

T = TypeVar("T")
Transaction = Callable[[sqlite3.Connection], T]

WAIT_SECONDS = 5
WRITES_PER_CHECKPOINT = 500
_PRAGMAS = (
    # Most records are small, and a commit writes every page that it touched.
    "page_size = 1024",
    "journal_mode = WAL",
    "synchronous = NORMAL",
    "foreign_keys = ON",
    "secure_delete = ON",
)


class SqliteFile:
    """A small transaction takes less time than handing it to a thread would, so it runs on the event loop.

    Whatever could wait goes to the thread: a large write, another process's lock, and syncing the file.
    """

    def __init__(self, path: Path, prepare: Transaction[None]) -> None:
        self._path, self._prepare = path, prepare
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._patient: sqlite3.Connection | None = None  # the thread's
        self._quick: sqlite3.Connection | None = None  # the event loop's
        self._waiting: dict[asyncio.Future[Any], Transaction[Any]] = {}
        self._writes = 0

    async def run(self, transaction: Transaction[T], *, writes: bool, is_small: bool = False) -> T:
        self._writes += writes
        if self._writes > WRITES_PER_CHECKPOINT:
            self._writes = 0
            self._thread.submit(self._checkpoint)
        if is_small and self._patient:
            if writes:
                return await self._with_others(transaction)
            # The thread tries again, and reports whatever is more than a lock.
            with suppress(sqlite3.Error, OSError):
                return self._run_quickly(transaction, writes=False)
        return await asyncio.wrap_future(self._thread.submit(self._run_patiently, transaction, writes))

    def _run_quickly(self, transaction: Transaction[T], writes: bool) -> T:
        self._quick = self._quick or self._connect(0, "wal_autocheckpoint = 0")
        return _transact(self._quick, transaction, writes)

    def _with_others(self, transaction: Transaction[T]) -> asyncio.Future[T]:
        """The writes of one turn of the event loop share a commit, which is most of what each would cost."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit_waiting)
        self._waiting[outcome := loop.create_future()] = transaction
        return outcome

    def _commit_waiting(self) -> None:
        """A write is made even if its request was cancelled meanwhile, as a reply's is when the client leaves."""
        waiting, self._waiting = self._waiting, {}
        if not waiting:
            return
        try:
            results = self._run_quickly(lambda database: [run(database) for run in waiting.values()], writes=True)
        except Exception:  # each is tried on its own on the thread, which reports the cause
            for outcome, transaction in waiting.items():
                retry = asyncio.wrap_future(self._thread.submit(self._run_patiently, transaction, True))
                retry.add_done_callback(partial(_pass_on, outcome))
            return
        for outcome, result in zip(waiting, results, strict=True):
            if not outcome.cancelled():
                outcome.set_result(result)

    def _run_patiently(self, transaction: Transaction[T], writes: bool) -> T:
        try:
            self._patient = self._patient or self._open()
            return _transact(self._patient, transaction, writes)
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DamagedFileError(self._path) from None
            raise StoreError(f"the SQLite store is unavailable ({error})") from None

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():  # closing any descriptor of an open database would drop its locks
            os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        database = self._connect(WAIT_SECONDS)
        try:
            _transact(database, self._prepare, writes=True)
        except BaseException:
            database.close()
            raise
        return database

    def _connect(self, wait_seconds: float, *more_pragmas: str) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=wait_seconds, isolation_level=None, check_same_thread=False)
        try:
            for pragma in (*_PRAGMAS, *more_pragmas):
                database.execute(f"PRAGMA {pragma}")
        except BaseException:
            database.close()
            raise
        return database

    def _checkpoint(self, last_pass: str = "RESTART") -> None:
        """The first pass does the slow part while others write. The second lets the write-ahead log start over."""
        with suppress(sqlite3.Error):
            for mode in ("PASSIVE", last_pass) if self._patient else ():
                self._patient.execute(f"PRAGMA wal_checkpoint({mode})")  # type: ignore[union-attr]

    async def empty_journal(self) -> None:
        """Until then, the file and its write-ahead log still hold what was overwritten."""
        await asyncio.get_running_loop().run_in_executor(self._thread, self._checkpoint, "TRUNCATE")

    async def close(self) -> None:
        self._commit_waiting()
        if self._quick:  # the event loop's own, so that no request can be using it
            self._quick.close()
        if self._patient:
            await asyncio.wrap_future(self._thread.submit(self._patient.close))
        self._thread.shutdown()


def _pass_on(outcome: asyncio.Future[T], retry: asyncio.Future[T]) -> None:
    error = retry.exception()
    if outcome.cancelled():
        return
    if error:
        outcome.set_exception(error)
    else:
        outcome.set_result(retry.result())


def _transact(database: sqlite3.Connection, transaction: Transaction[T], writes: bool) -> T:
    with database:
        database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        return transaction(database)
