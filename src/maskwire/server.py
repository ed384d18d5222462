"""The server that runs the app: its socket, its workers and its log."""

import asyncio
import json
import logging
import os
import secrets
import signal
import socket
import ssl
import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import uvicorn
from uvicorn.supervisors import Multiprocess

from maskwire.admin.siblings import Meeting
from maskwire.app import MASKING_IS_OFF, SHUTDOWN_SECONDS, App, Start, reloaded
from maskwire.errors import DamagedFileError, MaskwireError, SettingsError, StoreError, WrongKeyError
from maskwire.files import state_folder
from maskwire.library import make_reader
from maskwire.settings import Settings
from maskwire.signals import ends_with_its_terminal, has_terminal
from maskwire.stores.keys import MOVE_AWAY, key_file_of
from maskwire.stores.opening import sqlite_file
from maskwire.stores.store import Store

log = logging.getLogger("maskwire")
BACKLOG = 4096
# Longer than clients keep an idle connection, so that they close it first.
KEEP_ALIVE_SECONDS = 120


async def _check_store(settings: Settings, proxy_id: str) -> bool:
    """Returns whether masking is on."""
    try:
        store = Store(settings, proxy_id)
    except DamagedFileError as error:
        raise SettingsError(f"store: {error}") from None
    except OSError as error:
        raise _unusable(settings, f"its key cannot be kept in {error.filename} ({error.strerror})") from None
    try:
        await store.check()
    except DamagedFileError as error:
        raise SettingsError(f"store: {error}") from None
    except WrongKeyError as error:
        file = sqlite_file(settings)
        if not file or error.is_rotating:
            raise
        key = "store_key" if settings.store_key else key_file_of(file)
        raise SettingsError(f"{error}. The store is {file}, and the key came from {key}. {MOVE_AWAY}") from None
    except StoreError as error:
        if store.kind != "redis":
            raise _unusable(settings, str(error)) from None
        log.warning("%s; requests get 503 until it answers", error)
    finally:
        await store.backend.close()
    return store.switches.is_on("masking")


def _unusable(settings: Settings, cause: str) -> SettingsError:
    if settings.store:
        return SettingsError(f"store: {cause}")
    return SettingsError(
        f"store: {cause}. Tables are kept in {state_folder()}, which must be writable. Set XDG_STATE_HOME to "
        "another folder, or store=memory to write nothing"
    )


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        return json.dumps({"time": time, "level": record.levelname.lower(), "message": super().format(record)})


def start_logging(settings: Settings, stream: TextIO = sys.stderr) -> None:
    handler = logging.StreamHandler(stream)
    as_text = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(_JsonLines() if settings.log_format == "json" else as_text)
    # Libraries stay quiet at every level: their debug lines quote URLs and headers.
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    log.setLevel(settings.log_level.upper())
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False


def _worker_app(start: Start) -> App:
    start_logging(start.settings)
    return App(start)


class _Workers(Multiprocess):
    """uvicorn would answer SIGHUP by replacing each worker. Here each reloads, and keeps its totals."""

    def __init__(self, start: Start, options: dict[str, Any], listener: socket.socket) -> None:
        self._start, self._is_tied_to_terminal = start, ends_with_its_terminal()
        workers = start.settings.workers
        super().__init__(
            uvicorn.Config(partial(_worker_app, start), factory=True, workers=workers, **options), [listener]
        )

    def handle_hup(self) -> None:
        start = self._start
        if self._is_tied_to_terminal and not has_terminal():
            self.should_exit.set()
        elif start.load:
            with suppress(MaskwireError):  # each worker says why
                settings = reloaded(start.settings, start.load).settings
                make_reader(settings)
                self.config.app = partial(_worker_app, start._replace(settings=settings))  # for one that starts later
            for worker in filter(None, (process.pid for process in self.processes)):
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGHUP)


def _check_certificate(settings: Settings) -> None:
    files = {"tls_cert": settings.tls_cert, "tls_key": settings.tls_key}
    for name, path in files.items():
        if path and not (path.is_file() and os.access(path, os.R_OK)):
            raise SettingsError(f"{name}: cannot read {path}")
    try:
        if settings.tls_cert:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except ssl.SSLError as error:
        cause = (
            "the key does not belong to the certificate"
            if error.reason == "KEY_VALUES_MISMATCH"
            else "expected a certificate and a private key without a password, both in PEM"
        )
        raise SettingsError(f"tls_cert, tls_key: {cause}") from None


def listen(settings: Settings) -> tuple[socket.socket, str]:
    """Take the port. Also returns the URL at which this machine reaches it."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SettingsError(
            f"cannot listen on {settings.host}:{settings.port}: {cause}. Set another host or port"
        ) from None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    scheme = "https" if settings.tls_cert else "http"
    return listener, f"{scheme}://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


class Server:
    """Building one checks everything that could stop the start. See `Start` for `known` and `load`."""

    def __init__(
        self, settings: Settings, known: Collection[str] = (), load: Callable[[], Settings] | None = None
    ) -> None:
        settings.require_upstream()
        _check_certificate(settings)
        self._start = Start(settings, secrets.token_hex(8), load, known)
        masking = asyncio.run(_check_store(settings, self._start.proxy_id))
        self.warnings = [
            *["MONITOR MODE: NOTHING IS MASKED. Requests are counted and sent as they came."]
            * (settings.mode == "monitor"),
            *[MASKING_IS_OFF] * (not masking),
        ]
        self.settings, self.app = settings, App(self._start)
        self._options: dict[str, Any] = {
            "log_config": None,
            "access_log": False,
            "ws": "none",
            "lifespan": "on",
            "interface": "asgi3",
            "proxy_headers": False,
            "server_header": False,
            "date_header": False,
            "backlog": BACKLOG,
            "timeout_keep_alive": KEEP_ALIVE_SECONDS,
            "timeout_graceful_shutdown": SHUTDOWN_SECONDS,
            "ssl_certfile": settings.tls_cert,
            "ssl_keyfile": settings.tls_key,
        }
        self.uvicorn = uvicorn.Server(uvicorn.Config(self.app, **self._options))

    def run(self, listener: socket.socket) -> None:
        """Serve until a signal, or until `uvicorn.should_exit` is set. Streams under way may finish."""
        _raise_descriptor_limit()
        if self.settings.workers == 1:
            self.uvicorn.run([listener])
            return
        # The workers count a value once among them by its hash, so they need the same hashes.
        os.environ["PYTHONHASHSEED"] = str(1 + secrets.randbelow(2**32 - 1))
        with tempfile.TemporaryDirectory(prefix="maskwire-") as folder:
            meeting = Meeting(Path(folder), secrets.token_bytes(32))
            _Workers(self._start._replace(meeting=meeting), self._options, listener).run()


def _raise_descriptor_limit() -> None:
    """Each stream takes two descriptors, and the usual soft limit is 1,024 or less."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_240)), hard))
