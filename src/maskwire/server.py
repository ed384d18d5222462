"""The whole proxy as one ASGI app, and the server that runs it."""

import asyncio
import ctypes
import gc
import json
import logging
import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import uvicorn
from starlette.types import Receive, Scope, Send
from uvicorn.supervisors import Multiprocess

from maskwire.admin.activity import Activity
from maskwire.admin.app import AdminApp, is_admin_path
from maskwire.admin.restore_files import RestoreFiles
from maskwire.admin.routes import Admin
from maskwire.admin.siblings import Siblings
from maskwire.errors import MaskwireError, SettingsError, StoreError
from maskwire.files import kept_secret, state_folder
from maskwire.proxy.pipeline import Pipeline
from maskwire.proxy.relay import Relay
from maskwire.proxy.upstream import Upstreams
from maskwire.settings import Settings
from maskwire.stores.store import Store

log = logging.getLogger("maskwire")
BACKLOG = 4096
SWEEP_SECONDS = 30
SHUTDOWN_SECONDS = 600
# Longer than clients keep an idle connection, so that they close it first.
KEEP_ALIVE_SECONDS = 120
WARM_UP = "Dear Ms Example of 1 Mill Road, your password is Example1Example, as in Example1Ex"
MASKING_IS_OFF = "MASKING IS OFF: requests go to the provider as they came. `maskwire on` ends this"


def admin_token(settings: Settings) -> str:
    if settings.admin_token and settings.admin_token.get_secret_value().strip():
        return settings.admin_token.get_secret_value().strip()
    return kept_secret(state_folder() / "admin-token", partial(secrets.token_hex, 24))


class App:
    def __init__(
        self, settings: Settings, proxy_id: str, siblings: Path | None = None, known: Collection[str] = ()
    ) -> None:
        self.settings, self._siblings = settings, siblings
        self.activity = Activity(settings.audit_file)
        self._store = Store(settings, proxy_id)
        self._files = RestoreFiles(settings.restore_dir or state_folder() / "restored")
        self._upstreams = Upstreams(settings)
        pipeline = Pipeline(settings, self._store, known)
        self._relay = Relay(pipeline, self._upstreams, self.activity.report)
        admin = Admin(pipeline, self.activity, self._files)
        self._admin = AdminApp(admin, self._relay.guards, admin_token(settings), self._relay.limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif is_admin_path(scope["path"]):
            await self._admin(scope, receive, send)
        else:
            await self._relay(scope, receive, send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        siblings = self._siblings and Siblings(self._siblings, self.activity)
        asyncio.get_running_loop().run_in_executor(None, self._warm_up)
        sweeper = asyncio.create_task(self._sweep())
        # Parsed bodies hold no cycles, so frequent collections would only walk them for nothing.
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        sweeper.cancel()
        if siblings:
            siblings.close()
        await self._upstreams.close()
        await self._relay.pipeline.attachments.close()
        if not siblings:  # the other workers may need them still
            with suppress(StoreError):
                await self._store.drop_own_switches()
        await self._store.backend.close()
        await send({"type": "lifespan.shutdown.complete"})

    def _warm_up(self) -> None:
        """Word lists and the rules for addresses load at first use, which would otherwise stall the first request."""
        self._relay.pipeline.reader.detect(WARM_UP)
        with suppress(AttributeError, OSError, TypeError):  # only glibc keeps the 25 MB that loading has freed
            ctypes.CDLL(None).malloc_trim(0)

    async def _sweep(self) -> None:
        idle = self.settings.idle_seconds
        while True:
            with suppress(MaskwireError, OSError):  # requests report a store that is down
                files = self._files.listed()
                self._files.sweep(files, self._store.ids.prefix, await self._store.sweep(), idle)
                if not self._store.switches.is_on("masking"):
                    log.warning(MASKING_IS_OFF)
            await asyncio.sleep(min(SWEEP_SECONDS, idle / 2))


async def _check_store(settings: Settings, proxy_id: str) -> bool:
    """Returns whether masking is on."""
    try:
        store = Store(settings, proxy_id)
    except OSError as error:
        raise _unusable(settings, f"its key cannot be kept in {error.filename} ({error.strerror})") from None
    try:
        await store.check()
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


def _worker_app(settings: Settings, proxy_id: str, siblings: Path) -> App:
    start_logging(settings)
    return App(settings, proxy_id, siblings)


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
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


class Server:
    """Building one checks everything that could stop the start. The secrets in `known` are masked everywhere."""

    def __init__(self, settings: Settings, known: Collection[str] = ()) -> None:
        if not settings.upstream and not settings.upstreams:
            raise SettingsError("upstream: give the provider's base URL, or try --upstream echo")
        self._id = secrets.token_hex(8)
        masking = asyncio.run(_check_store(settings, self._id))
        self.warnings = [
            *["MONITOR MODE: NOTHING IS MASKED. Requests are counted and sent as they came."]
            * (settings.mode == "monitor"),
            *[MASKING_IS_OFF] * (not masking),
        ]
        self.settings, self.app = settings, App(settings, self._id, known=known)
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
        }
        self.uvicorn = uvicorn.Server(uvicorn.Config(self.app, **self._options))

    def run(self, listener: socket.socket) -> None:
        """Serve until a signal, or until `uvicorn.should_exit` is set. Streams under way may finish."""
        _raise_descriptor_limit()
        if self.settings.workers == 1:
            self.uvicorn.run([listener])
            return
        with tempfile.TemporaryDirectory(prefix="maskwire-") as siblings:
            factory = partial(_worker_app, self.settings, self._id, Path(siblings))
            config = uvicorn.Config(factory, factory=True, workers=self.settings.workers, **self._options)
            Multiprocess(config, sockets=[listener]).run()


def _raise_descriptor_limit() -> None:
    """Each stream takes two descriptors, and the usual soft limit is 1,024 or less."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_240)), hard))
