"""The store's key: making one, and finding the file that holds it."""

import base64
import os
import secrets
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from maskwire.errors import SettingsError
from maskwire.files import kept_secret, read_secret, state_folder
from maskwire.settings import decode_key
from maskwire.stores.cipher import KEY_BYTES

MOVE_AWAY = "To start without the tables, move the store away"


def spelled_key(key: bytes) -> str:
    return base64.urlsafe_b64encode(key).decode()


def new_key() -> str:
    return spelled_key(secrets.token_bytes(KEY_BYTES))


def key_file() -> Path:
    return state_folder() / "keys" / "store-key"


def key_file_for(fingerprint: str) -> Path:
    """Where a rotation keeps a key: the new one until it is done, and the old one for other stores that use it."""
    return key_file().with_name(f"{key_file().name}.{fingerprint}")


def _stamp_of(database: Path) -> str:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as connection:
        return "".join(stamp for (stamp,) in connection.execute("SELECT stamp FROM meta"))
    return ""


def key_file_of(database: Path) -> Path:
    if any(key_file().parent.glob(key_file_for("*").name)):
        own = key_file_for(_stamp_of(database).rpartition(":")[2])
        return own if own.exists() else key_file()
    return key_file()


def kept_key(database: Path) -> bytes:
    """It is made on first use, and never once there are tables that another key wrote."""
    file = key_file_of(database)
    if not database.is_file() or not database.stat().st_size:
        kept_secret(file, new_key)
    elif not os.path.lexists(file):
        raise SettingsError(
            f"store: {database} exists, but its key {file} does not. Put the key back or set store_key. {MOVE_AWAY}"
        )
    try:
        return decode_key(read_secret(file))
    except SettingsError:
        raise SettingsError(
            f"store: {file} is cut or damaged, and is the key of {database}. Put the key back or set store_key. "
            "To start without the tables, move both files away"
        ) from None
