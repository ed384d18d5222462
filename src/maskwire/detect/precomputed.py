"""Tables that take long to build and depend only on installed code, such as compiled triggers and dictionaries.

They are kept beside Python's own compiled files, in `__pycache__`, and hold nothing of the user's. Where that folder
cannot be written, they are built at each start.
"""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source, find_spec

# It writes a file in one step, so that no other process reads half of it, and passes over a read-only folder.
_FILES = SourceFileLoader(__name__, __file__)
_DIGEST_BYTES = sha256().digest_size


def installed_file(package: str, path: str) -> bytes:
    """One of a package's files. It is read without importing the package, which can cost more than the reading."""
    spec = find_spec(package)
    assert spec and spec.origin
    return _FILES.get_data(spec.origin.removesuffix("__init__.py") + path)


def precomputed(name: str, inputs: bytes, build: Callable[[], bytes]) -> bytes:
    """What `build` returns. It runs again only if `inputs` or its own module have changed, or the table is damaged."""
    path = f"{cache_from_source(__file__).removesuffix('.pyc')}.{name}"
    origin = sha256(inputs + _FILES.get_data(build.__code__.co_filename)).digest()
    with suppress(OSError):
        kept = _FILES.get_data(path)
        digest, table = kept[:_DIGEST_BYTES], kept[_DIGEST_BYTES:]
        if digest == sha256(origin + table).digest():
            return table
    table = build()
    _FILES.set_data(path, sha256(origin + table).digest() + table)
    return table
