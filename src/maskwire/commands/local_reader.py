"""The reader for commands that work without a proxy."""

import asyncio
import sys

from maskwire.errors import MaskwireError
from maskwire.library import make_reader
from maskwire.masking.reading import Reader
from maskwire.settings import Settings
from maskwire.stores.listed_reader import ListedReader
from maskwire.stores.opening import sqlite_file
from maskwire.stores.store import Store


def local_reader(settings: Settings) -> Reader:
    """With what `allow` and `hide` have added, if that is kept on this machine."""
    reader = make_reader(settings)

    async def from_store() -> Reader:
        store = Store(settings)
        try:
            await store.check()
        finally:
            await store.backend.close()
        return ListedReader(reader, store.digests).following(store.lists)

    file = sqlite_file(settings)
    try:
        return asyncio.run(from_store()) if file and file.is_file() else reader
    except (MaskwireError, OSError) as error:
        print(f"maskwire: what was allowed and hidden is left out: {error}", file=sys.stderr)
        return reader
