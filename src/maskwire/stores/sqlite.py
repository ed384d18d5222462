"""Logs in a SQLite file, which several processes may share."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from maskwire.errors import StoreError
from maskwire.stores.backend import CONVERSATION, SECRETS, SWITCHES, Backend, Limits, Page, Step

SCHEMA = [
    "CREATE TABLE IF NOT EXISTS meta (stamp TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS logs (name TEXT PRIMARY KEY, kind TEXT NOT NULL, used REAL NOT NULL) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS logs_by_use ON logs (kind, used)",
    """CREATE TABLE IF NOT EXISTS records (
        log TEXT NOT NULL REFERENCES logs ON DELETE CASCADE, number INTEGER NOT NULL, record BLOB NOT NULL,
        PRIMARY KEY (log, number))""",
    "CREATE TABLE IF NOT EXISTS replies (log TEXT PRIMARY KEY REFERENCES logs ON DELETE CASCADE, reply BLOB NOT NULL)",
    """CREATE TABLE IF NOT EXISTS links (
        link TEXT PRIMARY KEY, log TEXT NOT NULL REFERENCES logs ON DELETE CASCADE) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS links_by_log ON links (log)",
]
T = TypeVar("T")


class SqliteBackend(Backend):
    def __init__(self, limits: Limits, stamp: str, path: Path) -> None:
        super().__init__(limits, stamp)
        self._path = path
        self._connection: sqlite3.Connection | None = None
        # One thread, so that a slow disk or another process's lock never stalls the event loop.
        self._thread = ThreadPoolExecutor(1, "sqlite")

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():  # closing any descriptor of an open database would drop its locks
            os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        database = sqlite3.connect(self._path, timeout=5, isolation_level=None)
        try:
            for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
                database.execute(f"PRAGMA {pragma}")
            with database:
                database.execute("BEGIN IMMEDIATE")
                for statement in SCHEMA:
                    database.execute(statement)
                database.execute("INSERT INTO meta SELECT ? WHERE NOT EXISTS (SELECT 1 FROM meta)", [self._stamp])
                (stamp,) = database.execute("SELECT stamp FROM meta").fetchone()
                if stamp != self._stamp:
                    raise self._wrong_stamp(stamp)
        except BaseException:
            database.close()
            raise
        return database

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            self._connection = self._connection or self._connect()
            with self._connection as database:
                database.execute("BEGIN IMMEDIATE")
                return work(database)
        except (sqlite3.Error, OSError) as error:
            self._disconnect()
            raise StoreError(f"the SQLite store is unavailable ({error})") from None

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._transact, work)

    async def exchange(self, steps: Sequence[Step]) -> list[Page]:
        return await self._run(lambda database: [self._take(database, step, time.time()) for step in steps])

    def _take(self, database: sqlite3.Connection, step: Step, now: float) -> Page:
        run = database.execute
        name, start = step.log, step.seen
        for link in step.follow:
            if linked := run("SELECT log FROM links WHERE link = ?", [link]).fetchone():
                name, start = linked[0], start if linked[0] == name else 0
                break

        def records_from(number: int) -> list[bytes]:
            return [
                row[0]
                for row in run(
                    "SELECT record FROM records WHERE log = ? AND number >= ? ORDER BY number", [name, number]
                )
            ]

        log = run("SELECT used FROM logs WHERE name = ?", [name]).fetchone()
        if log and name[0] != SWITCHES and now - log[0] > self._limits.idle_seconds:
            run("DELETE FROM logs WHERE name = ?", [name])
            log = None
        records = records_from(start - 1) if log else []
        if start and not (records and records.pop(0).startswith(step.tag)):
            return Page(name, 0, records_from(0))
        if step.replace:
            if records or not log:
                return Page(name, start, records)
            run("DELETE FROM records WHERE log = ?", [name])
            start = 0
        if not log and not step.records:
            return Page(name, 0, [])
        if not log:
            run("INSERT INTO logs VALUES (?, ?, ?)", [name, name[0], now])
            (count,) = run("SELECT count(*) FROM logs WHERE kind = ?", [name[0]]).fetchone()
            if count > self._limits.logs:
                run(
                    "DELETE FROM logs WHERE name IN (SELECT name FROM logs WHERE kind = ? ORDER BY used LIMIT ?)",
                    [name[0], count - self._limits.logs],
                )
        elif step.touch and name[0] != SWITCHES and (step.records or step.reply is not None or now - log[0] > 0.05):
            run("UPDATE logs SET used = ? WHERE name = ?", [now, name])
        for record in step.records:
            run("INSERT INTO records VALUES (?, ?, ?)", [name, start + len(records), record])
            records.append(record)
        if step.reply is not None:
            run("INSERT OR REPLACE INTO replies VALUES (?, ?)", [name, step.reply])
        for link in step.links:
            run("INSERT OR REPLACE INTO links VALUES (?, ?)", [link, name])
        return Page(name, start, records)

    async def reply(self, log: str) -> bytes | None:
        row = await self._run(
            lambda database: database.execute("SELECT reply FROM replies WHERE log = ?", [log]).fetchone()
        )
        return row[0] if row else None

    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        query = "SELECT name, used FROM logs WHERE kind = ? AND used >= ? ORDER BY used DESC LIMIT ?"
        values = [CONVERSATION, time.time() - self._limits.idle_seconds, limit]
        return await self._run(lambda database: database.execute(query, values).fetchall())

    async def delete(self, log: str) -> bool:
        return await self._run(lambda database: database.execute("DELETE FROM logs WHERE name = ?", [log]).rowcount > 0)

    async def sweep(self) -> None:
        values = [CONVERSATION, SECRETS, time.time() - self._limits.idle_seconds]
        await self._run(lambda database: database.execute("DELETE FROM logs WHERE kind IN (?, ?) AND used < ?", values))

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)
        self._thread.shutdown()
