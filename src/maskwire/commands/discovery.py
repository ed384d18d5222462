"""How commands find a running proxy and its token: each proxy leaves a private note while it runs."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from maskwire.errors import MaskwireError
from maskwire.files import state_folder, write_private

DEFAULT_PORT = "8484"


class Address(NamedTuple):
    url: str
    token: str


@contextmanager
def announced(url: str, token: str) -> Iterator[None]:
    note = state_folder() / "running" / f"{os.getpid()}.json"
    with suppress(OSError, MaskwireError):  # a read-only container is reached through variables instead
        write_private(note, json.dumps({"url": url, "token": token}).encode())
    try:
        yield
    finally:
        with suppress(OSError):
            note.unlink()


def _is_alive(process: int) -> bool:
    try:
        if os.name == "posix":  # on Windows this would end it
            os.kill(process, 0)
    except OSError:
        return False
    return True


def _running() -> list[Address]:
    """The latest first."""
    found = []
    for note in (state_folder() / "running").glob("[0-9]*.json"):
        with suppress(OSError, ValueError):
            if _is_alive(int(note.stem)):
                found.append((note.stat().st_mtime, Address(**json.loads(note.read_text()))))
            else:
                note.unlink()
    return [address for _, address in sorted(found, reverse=True)]


def find_proxy(url: str | None) -> Address:
    running, port = _running(), os.environ.get("MASKWIRE_PORT", "")
    url = (
        url or os.environ.get("MASKWIRE_URL") or (f"http://127.0.0.1:{port}" if port.isdigit() and int(port) else None)
    )
    url = (url or (running[0].url if running else f"http://127.0.0.1:{DEFAULT_PORT}")).rstrip("/").removesuffix("/v1")
    noted = (address.token for address in running if address.url == url.replace("//localhost:", "//127.0.0.1:"))
    token = os.environ.get("MASKWIRE_ADMIN_TOKEN", "").strip() or next(noted, "")
    if not token:
        with suppress(OSError):
            token = (state_folder() / "admin-token").read_text(encoding="utf-8-sig").strip()
    return Address(url, token)
