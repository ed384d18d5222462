"""From the settings to a backend and its key."""

import os
from contextlib import suppress
from pathlib import Path

from maskwire.errors import DamagedFileError
from maskwire.files import state_folder
from maskwire.settings import Settings, decode_key
from maskwire.stores.backend import Backend, Limits, Stamps
from maskwire.stores.keys import kept_key, new_key
from maskwire.stores.memory import MemoryBackend

_SMALLEST_PAGE = 1024


def default_file() -> Path:
    return state_folder() / "tables.db"


def _url_of(settings: Settings) -> str:
    return settings.store.get_secret_value() if settings.store else f"sqlite:///{default_file()}"


def kind_of(settings: Settings) -> str:
    url = _url_of(settings)
    return "redis" if url.startswith("redis") else url.partition(":")[0]


def sqlite_file(settings: Settings) -> Path | None:
    scheme, _, path = _url_of(settings).partition(":///")
    return Path(os.path.expanduser(path)).absolute() if scheme == "sqlite" else None


def _check_length(database: Path) -> None:
    """SQLite would take an empty file for a new one and delete its journal, and would pad one that is cut."""
    journal = database.with_name(f"{database.name}-wal")
    with suppress(FileNotFoundError, NotADirectoryError):
        size = database.stat().st_size
        if database.is_file() and (size % _SMALLEST_PAGE or (not size and journal.stat().st_size)):
            raise DamagedFileError(database)


def key_of(settings: Settings) -> bytes:
    if file := sqlite_file(settings):
        _check_length(file)
    if settings.store_key:
        return decode_key(settings.store_key.get_secret_value())
    return kept_key(file) if file else decode_key(new_key())


def limits_of(settings: Settings) -> Limits:
    return Limits(settings.max_conversations, settings.idle_seconds)


def open_backend(settings: Settings, stamps: Stamps) -> Backend:
    if file := sqlite_file(settings):
        from maskwire.stores.sqlite import SqliteBackend

        return SqliteBackend(limits_of(settings), stamps, file)
    if kind_of(settings) == "redis":
        from maskwire.stores.redis import RedisBackend

        return RedisBackend(limits_of(settings), stamps, _url_of(settings))
    return MemoryBackend(limits_of(settings), stamps)
