"""The whole proxy as one ASGI app: its parts, their life, and taking on new settings."""

import asyncio
import ctypes
import gc
import logging
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from threading import Event
from typing import NamedTuple

from starlette.types import Receive, Scope, Send

from maskwire.admin.activity import Action, Activity
from maskwire.admin.app import AdminApp, is_for_admin
from maskwire.admin.request_routes import RequestRoutes
from maskwire.admin.restore_files import RestoreFiles
from maskwire.admin.routes import Admin
from maskwire.admin.siblings import Meeting, Siblings
from maskwire.errors import MaskwireError
from maskwire.files import kept_secret, state_folder
from maskwire.library import warm_up_steps
from maskwire.proxy.pipeline import Pipeline
from maskwire.proxy.relay import Relay, log_fault
from maskwire.proxy.upstream import Upstreams
from maskwire.settings import Settings
from maskwire.signals import delay_termination, on_reload_signal
from maskwire.stores.store import Store

log = logging.getLogger("maskwire")
SWEEP_SECONDS = 30
SHUTDOWN_SECONDS = 600
MASKING_IS_OFF = "MASKING IS OFF: requests go to the provider as they came. `maskwire on` ends this"
# The socket, the store and the workers are set up with these, so a reload leaves them alone.
FIXED_AT_START = (
    *("host", "port", "workers", "tls_cert", "tls_key", "log_format", "audit_file", "admin_token", "restore_dir"),
    *("store", "store_key", "restore", "attachments", "cache_mb"),
    *("max_conversations", "max_values", "max_stable_values", "idle_seconds"),
)


def admin_token(settings: Settings) -> str:
    if settings.admin_token and settings.admin_token.get_secret_value().strip():
        return settings.admin_token.get_secret_value().strip()
    return kept_secret(state_folder() / "admin-token", partial(secrets.token_hex, 24))


class Reloaded(NamedTuple):
    settings: Settings
    # Names the changed settings that have kept their old values. Empty if there are none.
    shortfall: str


def reloaded(running: Settings, load: Callable[[], Settings]) -> Reloaded:
    written = load()
    written.require_upstream()
    kept = {name: getattr(running, name) for name in FIXED_AT_START if getattr(written, name) != getattr(running, name)}
    return Reloaded(written.model_copy(update=kept), f"only a restart changes {', '.join(kept)}" * bool(kept))


class Start(NamedTuple):
    """What a proxy's process is started with."""

    settings: Settings
    proxy_id: str
    # Reads the settings again. Without it there is no reloading.
    load: Callable[[], Settings] | None = None
    # Secrets that are masked everywhere.
    known: Collection[str] = ()
    meeting: Meeting | None = None


class _Served(NamedTuple):
    """All that depends on the settings. A request keeps the one that it began with."""

    relay: Relay
    admin: AdminApp


class App:
    def __init__(self, start: Start) -> None:
        self._start, settings = start, start.settings
        self.activity = Activity(settings.audit_file, settings.inspect_mb << 20)
        self._store = Store(settings, start.proxy_id)
        self._files = RestoreFiles(settings.restore_dir or state_folder() / "restored")
        self._token = admin_token(settings)
        pipeline = Pipeline(settings, self._store, start.known)
        self._requests = RequestRoutes(self.activity, pipeline.work)
        self._upstreams = [Upstreams(settings)]
        self._served = self._serve_with(pipeline)
        self.activity.forget_texts = lambda: self._served.relay.pipeline.forget_texts()
        self._under_way: set[object] = set()
        self._reloading = asyncio.Lock()

    @property
    def settings(self) -> Settings:
        return self._served.relay.pipeline.settings

    def _serve_with(self, pipeline: Pipeline) -> _Served:
        relay = Relay(pipeline, self._upstreams[-1], self.activity)
        admin = Admin(pipeline, self.activity, self._files, self._requests)
        return _Served(relay, AdminApp(admin, relay.guards, self._token, relay.limit))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif is_for_admin(scope):
            await self._served.admin(scope, receive, send)
        else:
            self._under_way.add(receive)
            try:
                await self._served.relay(scope, receive, send)
            finally:
                self._under_way.discard(receive)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        meeting = self._start.meeting
        siblings = Siblings(meeting, self.activity, self._requests.view_here) if meeting else None
        if siblings:
            await siblings.open()
            self._requests.view_elsewhere = siblings.view_of
        if self._start.load:
            on_reload_signal(partial(self._reload, self._start.load))
        delay_termination(self._drain)
        asyncio.get_running_loop().run_in_executor(None, self._warm_up, has_stopped := Event())
        sweeper = asyncio.create_task(self._sweep())
        # Parsed bodies hold no cycles, so frequent collections would only walk them for nothing.
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        has_stopped.set()
        sweeper.cancel()
        if siblings:
            siblings.close()
        await self._close(is_alone=not siblings)
        await send({"type": "lifespan.shutdown.complete"})

    async def _close(self, is_alone: bool) -> None:
        for upstreams in self._upstreams:
            await upstreams.close()
        await self._served.relay.pipeline.attachments.close()
        if is_alone:  # other workers may need the switches still
            with suppress(MaskwireError):
                await self._store.drop_own_switches()
        await self._store.backend.close()

    async def _drain(self) -> None:
        """Go on serving, but not ready, for `drain_seconds` and until the requests under way have ended."""
        self.activity.is_draining, waiting = True, set(self._under_way)
        await asyncio.sleep(self.settings.drain_seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(SHUTDOWN_SECONDS):
                while waiting := waiting & self._under_way:
                    await asyncio.sleep(0.1)

    async def _reload(self, load: Callable[[], Settings]) -> None:
        async with self._reloading:
            try:
                settings, shortfall = await asyncio.to_thread(reloaded, self.settings, load)
                served = await asyncio.to_thread(self._prepare_for, settings)
            except Exception as error:
                cause = str(error if isinstance(error, MaskwireError) else log_fault(error))
                self.activity.reload_error = cause
                log.error("the settings were not reloaded, and the old ones hold: %s", cause)
                return
            self._served, self.activity.reload_error = served, shortfall
            if shortfall:
                log.warning(shortfall)
            self.activity.inspector.budget = self.settings.inspect_mb << 20
            log.setLevel(self.settings.log_level.upper())
            self.activity.report(Action("reload"))

    def _prepare_for(self, settings: Settings) -> _Served:
        running = self.settings
        pipeline = Pipeline(settings, self._store, self._start.known, self._served.relay.pipeline)
        if (settings.upstream, settings.upstreams) != (running.upstream, running.upstreams):
            self._upstreams.append(Upstreams(settings))  # the earlier ones may still carry streams
        return self._serve_with(pipeline)

    def _warm_up(self, has_stopped: Event) -> None:
        for step in warm_up_steps(self._served.relay.pipeline.reader):
            if has_stopped.is_set():  # a short `maskwire run` must not wait for the rest
                return
            step()
        with suppress(AttributeError, OSError, TypeError):  # only glibc keeps the 25 MB that loading has freed
            ctypes.CDLL(None).malloc_trim(0)

    async def _sweep(self) -> None:
        idle = self.settings.idle_seconds
        while True:
            self.activity.inspector.sweep(idle)
            with suppress(MaskwireError, OSError):  # requests report a store that is down
                files = self._files.listed()
                self._files.sweep(files, self._store.ids.prefix, await self._store.sweep(), idle)
                if not self._store.switches.is_on("masking"):
                    log.warning(MASKING_IS_OFF)
            await asyncio.sleep(min(SWEEP_SECONDS, idle / 2))
