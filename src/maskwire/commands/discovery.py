"""How commands find a running proxy and its token: each proxy leaves a private note while it runs."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from maskwire.errors import MaskwireError
from maskwire.files import state_folder, write_private

DEFAULT_PORT = "8484"
# Holds the proxy's URL in the environment of a program that `run` started.
INSIDE_RUN = "MASKWIRE_INSIDE_RUN"


class Address(NamedTuple):
    url: str
    token: str
    # Under `run`, the program that it serves.
    program: str = ""
    process: int = 0
    # The file with which it serves HTTPS.
    certificate: str = ""

    def __str__(self) -> str:
        return f"{self.url} ({f'run -- {self.program}' if self.program else 'serve'})"


@contextmanager
def announced(url: str, token: str, program: str = "", certificate: Path | None = None) -> Iterator[None]:
    note = state_folder() / "running" / f"{os.getpid()}.json"
    with suppress(OSError, MaskwireError):  # a read-only container is reached through variables instead
        address = {
            "url": url,
            "token": token,
            "program": program,
            "certificate": str(certificate.absolute() if certificate else ""),
        }
        write_private(note, json.dumps(address).encode())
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
                found.append((note.stat().st_mtime, Address(**json.loads(note.read_text()), process=int(note.stem))))
            else:
                note.unlink()
    return [address for _, address in sorted(found, reverse=True)]


def _ancestors() -> Iterator[int]:
    """Only Linux tells more than the parent."""
    process = os.getppid()
    with suppress(OSError):
        while process > 1:
            yield process
            process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def refuse_inside_run(command: str) -> None:
    runs = {address.process for address in _running() if address.program}
    if os.environ.get(INSIDE_RUN) or not runs.isdisjoint(_ancestors()):
        raise MaskwireError(f"a program under `maskwire run` may not use `{command}`; give it in another terminal")


@cache
def find_proxy(url: str | None, must_be_sure: bool = False) -> Address:
    """Of several proxies the latest is taken and named, unless a wrong guess would do harm."""
    running, port = _running(), os.environ.get("MASKWIRE_PORT", "")
    url = url or os.environ.get(INSIDE_RUN)
    url = url or os.environ.get("MASKWIRE_URL")
    if not url and port.isdigit() and int(port):
        secure = f"https://127.0.0.1:{port}"
        url = secure if any(address.url == secure for address in running) else f"http://127.0.0.1:{port}"
    if not url and len(running) > 1:
        if must_be_sure:
            raise MaskwireError(f"several proxies are running, so give --url: {', '.join(map(str, running))}")
        print(f"maskwire: {len(running)} proxies are running; this is {running[0]}", file=sys.stderr)
    url = (url or (running[0].url if running else f"http://127.0.0.1:{DEFAULT_PORT}")).rstrip("/").removesuffix("/v1")
    noted = next((address for address in running if address.url == url.replace("//localhost:", "//127.0.0.1:")), None)
    token = os.environ.get("MASKWIRE_ADMIN_TOKEN", "").strip() or (noted.token if noted else "")
    if not token:
        with suppress(OSError):
            token = (state_folder() / "admin-token").read_text(encoding="utf-8-sig").strip()
    return Address(url, token, certificate=noted.certificate if noted else "")
