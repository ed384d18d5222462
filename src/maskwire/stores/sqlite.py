"""Logs in a SQLite file, which several processes may share."""

import json
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from maskwire.stores.backend import (
    CONVERSATION,
    EXPIRING,
    FILE,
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
    wrong_stamp,
)
from maskwire.stores.sqlite_file import SqliteFile

_OWNED = "log TEXT NOT NULL REFERENCES logs ON DELETE CASCADE"
_FORMAT_1 = [
    "CREATE TABLE logs (name TEXT PRIMARY KEY, kind TEXT NOT NULL, used REAL NOT NULL) WITHOUT ROWID",
    "CREATE INDEX logs_by_use ON logs (kind, used)",
    f"CREATE TABLE records ({_OWNED}, number INTEGER NOT NULL, record BLOB NOT NULL, PRIMARY KEY (log, number))",
    f"CREATE TABLE replies ({_OWNED} PRIMARY KEY, reply BLOB NOT NULL)",
    f"CREATE TABLE links (link TEXT PRIMARY KEY, {_OWNED}) WITHOUT ROWID",
]
_TO_FORMAT_2 = [
    # Several logs may have a key. It leads to the one with the highest rank.
    f"""CREATE TABLE keys (
        key TEXT NOT NULL, rank INTEGER NOT NULL, {_OWNED}, PRIMARY KEY (key, rank, log)) WITHOUT ROWID""",
    "CREATE INDEX keys_by_log ON keys (log)",
    "INSERT INTO keys SELECT link, 1, log FROM links",
    "DROP TABLE links",
    # Counting the logs for each new one would take longer than writing it.
    "CREATE TABLE counts (kind TEXT PRIMARY KEY, logs INTEGER NOT NULL) WITHOUT ROWID",
    "INSERT INTO counts SELECT kind, count(*) FROM logs GROUP BY kind",
    """CREATE TRIGGER log_added AFTER INSERT ON logs BEGIN
        INSERT INTO counts VALUES (new.kind, 1) ON CONFLICT (kind) DO UPDATE SET logs = logs + 1; END""",
    """CREATE TRIGGER log_dropped AFTER DELETE ON logs BEGIN
        UPDATE counts SET logs = logs - 1 WHERE kind = old.kind; END""",
]
_LOOK_UP = "SELECT value, (SELECT log FROM keys WHERE key = value ORDER BY rank DESC LIMIT 1) FROM json_each(?)"
_DROP_EXCESS = """DELETE FROM logs WHERE name IN (SELECT name FROM logs WHERE kind = :kind ORDER BY used
    LIMIT max((SELECT logs FROM counts WHERE kind = :kind) - :most, 0))"""
_SPARE_RANK = 0
SMALL_BYTES, SMALL_KEYS = 1 << 18, 1000


def _records(database: Connection, log: str, first: int) -> list[bytes]:
    """A row that is missing counts as a record that does not open."""
    query = "SELECT number, CAST(record AS BLOB) FROM records WHERE log = ? AND number >= ?"
    by_number = dict(database.execute(query, [log, first]))
    return [by_number.get(number, b"") for number in range(first, max(by_number, default=-1) + 1)]


class SqliteBackend(Backend):
    def __init__(self, limits: Limits, stamps: Stamps, path: Path) -> None:
        super().__init__(limits, stamps)
        self._file = SqliteFile(path, self._prepare)

    def _prepare(self, database: Connection) -> None:
        database.execute("CREATE TABLE IF NOT EXISTS meta (stamp TEXT NOT NULL)")
        (stamp,) = database.execute("SELECT stamp FROM meta").fetchone() or (None,)
        if stamp == self._stamps.current:
            return
        if stamp and stamp not in self._stamps.replaced:
            raise wrong_stamp(stamp)
        upgrade = [*_FORMAT_1, *_TO_FORMAT_2] if not stamp else _TO_FORMAT_2 if stamp.startswith("1:") else []
        for statement in (*upgrade, "DELETE FROM meta"):
            database.execute(statement)
        database.execute("INSERT INTO meta VALUES (?)", [self._stamps.current])

    def _check_stamp(self, database: Connection) -> None:
        """The key may have been rotated since the file was opened."""
        (stamp,) = database.execute("SELECT stamp FROM meta").fetchone()
        if stamp != self._stamps.current:
            raise wrong_stamp(stamp)

    async def read(self, positions: Sequence[Position], keys: Sequence[str] = (), is_use: bool = True) -> Read:
        stale: list[str] = []

        def read(database: Connection) -> Read:
            self._check_stamp(database)
            pages = [self._page(database, position, stale) for position in positions]
            found = database.execute(_LOOK_UP, [json.dumps(keys)]) if keys else ()
            return Read(pages, {key: log for key, log in found if log})

        is_small = len(keys) < SMALL_KEYS and not (positions and positions[0].log.startswith(FILE))
        found = await self._file.run(read, writes=False, is_small=is_small)
        if stale and is_use:
            await self._file.run(partial(self._use, stale), writes=True, is_small=True)
        return found

    def _use(self, logs: list[str], database: Connection) -> None:
        database.executemany("UPDATE logs SET used = ? WHERE name = ?", [(time.time(), log) for log in logs])

    def _page(self, database: Connection, at: Position, stale: list[str]) -> Page:
        """Adds the log to `stale` if its time of use is worth renewing."""
        row = database.execute("SELECT used FROM logs WHERE name = ?", [at.log]).fetchone()
        idle = time.time() - row[0] if row and at.log[0] in EXPIRING else 0
        if not row or idle > self._limits.idle_seconds:
            return Page(0, [])
        if idle > self._limits.use_precision:
            stale.append(at.log)
        records = _records(database, at.log, max(at.seen - 1, 0))
        if not at.seen or (records and records.pop(0).startswith(at.tag)):
            return Page(at.seen, records)
        return Page(0, _records(database, at.log, 0))

    async def write(self, writes: Sequence[Write]) -> Written:
        def write_all(database: Connection) -> Written:
            self._check_stamp(database)
            pages = [self._page(database, write.at, []) for write in writes]
            if not all(map(allows, pages, writes)):
                return Written(False, pages)
            for write, page in zip(writes, pages, strict=True):
                self._write(database, write, page.start + len(page.records))
            return Written(True, list(map(page_after, pages, writes)))

        size = sum(len(record) for write in writes for record in (*write.records, write.reply or b""))
        is_small = size < SMALL_BYTES and sum(len(write.keys) + len(write.spare_keys) for write in writes) < SMALL_KEYS
        return await self._file.run(write_all, writes=True, is_small=is_small)

    def _write(self, database: Connection, write: Write, length: int) -> None:
        run, name = database.execute, write.at.log
        if length:
            run("UPDATE logs SET used = ? WHERE name = ?", [time.time(), name])
        else:
            run("DELETE FROM logs WHERE name = ?", [name])  # it may be there still, but idle
            run("INSERT INTO logs VALUES (?, ?, ?)", [name, name[0], time.time()])
            run(_DROP_EXCESS, {"kind": name[0], "most": self._limits.logs})
        if write.mode is Mode.REPLACE:
            run("DELETE FROM records WHERE log = ?", [name])
            length = 0
        for number, record in enumerate(write.records, length):
            run("INSERT INTO records VALUES (?, ?, ?)", [name, number, record])
        if write.reply:
            run("INSERT OR REPLACE INTO replies VALUES (?, ?)", [name, write.reply])
        for keys, rank in ((write.keys, time.time_ns()), (write.spare_keys, _SPARE_RANK)):
            if keys:
                database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", [(key, rank, name) for key in keys])

    async def reply(self, log: str) -> bytes | None:
        query = "SELECT CAST(reply AS BLOB) FROM replies WHERE log = ?"
        row = await self._file.run(lambda database: database.execute(query, [log]).fetchone(), writes=False)
        return row[0] if row else None

    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        query = "SELECT name, used FROM logs WHERE kind = ? AND used >= ? ORDER BY used DESC LIMIT ?"
        values = [CONVERSATION, time.time() - self._limits.idle_seconds, limit]
        return await self._file.run(lambda database: database.execute(query, values).fetchall(), writes=False)

    async def delete(self, log: str) -> bool:
        query = "DELETE FROM logs WHERE name = ?"
        return await self._file.run(lambda database: database.execute(query, [log]).rowcount > 0, writes=True)

    async def sweep(self) -> None:
        query = "DELETE FROM logs WHERE kind IN (?, ?, ?) AND used < ?"
        values = [*EXPIRING, time.time() - self._limits.idle_seconds]
        await self._file.run(lambda database: database.execute(query, values), writes=True)

    async def recode(self, convert: Recode) -> None:
        def recode_all(database: Connection) -> None:
            database.create_function("recoded", 2, convert)
            database.create_function("recoded_reply", 2, lambda log, reply: convert(reply_name(log), reply))
            database.execute("UPDATE records SET record = recoded(log, CAST(record AS BLOB))")
            database.execute("UPDATE replies SET reply = recoded_reply(log, CAST(reply AS BLOB))")

        await self._file.run(recode_all, writes=True)
        await self._file.empty_journal()

    async def close(self) -> None:
        await self._file.close()
