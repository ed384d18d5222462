"""Encrypting a store with a new key. It can be interrupted at any point and run again."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from maskwire.errors import DamagedError, SettingsError, WrongKeyError
from maskwire.files import kept_secret, read_secret, write_private
from maskwire.settings import Settings, decode_key
from maskwire.stores.backend import Backend, Stamps, rotating_stamp, stamps_for
from maskwire.stores.cipher import Cipher
from maskwire.stores.keys import key_file, key_file_for, spelled_key
from maskwire.stores.opening import key_of, open_backend, sqlite_file

_NOTHING_EXPIRES = {"idle_seconds": 10**12, "max_conversations": 10**9}


class Rotated(NamedTuple):
    records: int
    # Those that opened with neither key. They are left as they were.
    damaged: int
    # A key that the user may delete: the old one, or a copy of the new one if that was shown.
    spare_key_file: Path | None = None


@asynccontextmanager
async def _opened(settings: Settings, stamps: Stamps) -> AsyncIterator[Backend]:
    # The proxies may keep conversations for longer than this command's settings say.
    backend = open_backend(settings.model_copy(update=_NOTHING_EXPIRES), stamps)
    try:
        yield backend
    finally:
        await backend.close()


def _successor_file(old: Cipher) -> Path:
    return key_file().with_name(f"next-after-{old.fingerprint}")


async def _check_key(settings: Settings, old: Cipher) -> None:
    """Nothing is written for a wrong key, nor when an earlier rotation's new key is not here to go on with."""
    try:
        async with _opened(settings, stamps_for(old.fingerprint)) as backend:
            await backend.sweep()
    except WrongKeyError as error:
        if not _successor_file(old).exists():
            if error.is_rotating:
                raise SettingsError(
                    "store_key: a rotation was begun elsewhere. Give the old key as store_key, put the new key "
                    f"that it printed into {_successor_file(old)}, and run this again"
                ) from None
            raise


async def rotate(settings: Settings, show: Callable[[str], None]) -> Rotated:
    """A key that was given as `store_key` cannot be replaced from here, so `show` gets the new one, first of all."""
    database = sqlite_file(settings)
    if settings.store and settings.store.get_secret_value() == "memory":
        raise SettingsError("store: memory holds nothing that outlasts its key")
    if database and not database.is_file():
        raise SettingsError(f"store: there is no {database}")
    old = Cipher(old_key := key_of(settings))
    await _check_key(settings, old)
    new_key = kept_secret(_successor_file(old), lambda: spelled_key(old.successor()))
    new = Cipher(decode_key(new_key))
    if settings.store_key:
        show(new_key)
    else:  # whichever stamp the store has from here on, a proxy finds the key for it
        write_private(key_file_for(old.fingerprint), spelled_key(old_key).encode() + b"\n")
        write_private(key_file_for(new.fingerprint), new_key.encode() + b"\n")
    rotated = await _recode(settings, old, new)
    if settings.store_key:  # until the user has it safe, running this again shows the same key
        return rotated._replace(spare_key_file=_successor_file(old))
    # Another store may have been rotated before this one. Its key then keeps the plain name.
    if decode_key(read_secret(key_file())) == old_key:
        key_file_for(new.fingerprint).replace(key_file())
    _successor_file(old).unlink(missing_ok=True)
    return rotated._replace(spare_key_file=key_file_for(old.fingerprint))


async def _recode(settings: Settings, old: Cipher, new: Cipher) -> Rotated:
    records = damaged = 0

    def convert(owner: str, record: bytes) -> bytes:
        nonlocal records, damaged
        for cipher in (old, new):
            with suppress(DamagedError):
                content = cipher.decrypt(owner, record)
                records += 1
                return new.encrypt(owner, content)
        damaged += 1
        return record

    # No proxy accepts the stamp in between, so none reads or writes while the records change.
    before, after = stamps_for(old.fingerprint), stamps_for(new.fingerprint)
    between = rotating_stamp(old.fingerprint, new.fingerprint)
    async with _opened(settings, Stamps(between, (before.current, after.current))) as backend:
        await backend.recode(convert)
    async with _opened(settings, Stamps(after.current, (between,))) as backend:
        await backend.sweep()
    return Rotated(records, damaged)
