"""The admin endpoints. No reply holds a stored value."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from hmac import compare_digest
from importlib.metadata import version
from typing import Any, Literal

import msgspec
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from sse_starlette import EventSourceResponse

from maskwire.admin.activity import Action, Activity
from maskwire.admin.bodies import Body, Reply, Text
from maskwire.admin.conversation_routes import NO_SUCH_CONVERSATION, ConversationRoutes
from maskwire.admin.list_routes import ListRoutes
from maskwire.admin.request_routes import RequestRoutes
from maskwire.admin.restore_files import RestoreFiles
from maskwire.admin.verify import verify
from maskwire.conversation.identity import FoundBy, found_by
from maskwire.conversation.rights import TableRights
from maskwire.conversation.state import Conversation
from maskwire.errors import MaskwireError, RefusedError, StoreError
from maskwire.library import preview
from maskwire.masking.reading import Reader
from maskwire.masking.restoring import Restorer
from maskwire.proxy.pipeline import Pipeline
from maskwire.settings import spelled

_VERSION = version("maskwire")


class Restore(Body):
    text: str | None = None
    conversation: str | None = None


class Switch(Body):
    conversation: str | None = None
    only: Literal["guardian"] | None = None


# What an empty body means.
LATEST, EVERYTHING = Restore(), Switch()


class Admin:
    def __init__(self, pipeline: Pipeline, activity: Activity, files: RestoreFiles, requests: RequestRoutes) -> None:
        self._pipeline, self._activity, self._files = pipeline, activity, files
        self._store, self._settings = pipeline.store, pipeline.settings
        self._requests = requests

    def router(self) -> APIRouter:
        router, lists = APIRouter(), ListRoutes(self._store, self._activity)
        conversations = ConversationRoutes(self._pipeline, self._activity, self._files)
        routes: list[tuple[str, str, Callable[..., Any]]] = [
            ("POST", "/mask/restore", self.restore),
            ("GET", "/mask/status", self.status),
            ("POST", "/mask/on", self.on),
            ("POST", "/mask/off", self.off),
            ("POST", "/mask/test", self.test),
            ("POST", "/mask/verify", self.verify),
            ("POST", "/mask/redact", self.redact),
            ("GET", "/mask/conversations", conversations.conversations),
            ("DELETE", "/mask/conversations/{conversation}", conversations.forget),
            ("GET", "/mask/requests", self._requests.requests),
            ("GET", "/mask/requests/{request}", self._requests.request),
            ("POST", "/mask/allow", lists.allow),
            ("POST", "/mask/hide", lists.hide),
            ("GET", "/mask/lists", lists.lists),
            ("DELETE", "/mask/lists/{entry}", lists.undo),
            ("GET", "/mask/events", self.events),
            ("GET", "/metrics", self.metrics),
        ]
        for method, path, endpoint in routes:
            router.add_api_route(path, endpoint, methods=[method], response_model=None)
        return router

    async def _find(self, conversation: str) -> Conversation:
        state = await self._store.find(conversation)
        if not state:
            raise RefusedError(NO_SUCH_CONVERSATION, 404)
        return state

    async def restore(self, body: Restore = LATEST) -> Reply:
        """Write a text, by default the last reply, to a private file with its values put back."""
        if self._settings.restore == "never":
            raise RefusedError("nothing can be restored: MASKWIRE_RESTORE is never", 403)
        conversation = body.conversation or "".join(name for name, _ in await self._store.backend.conversations(1))
        state = await self._find(conversation)
        text = await self._store.last_reply(conversation) if body.text is None else body.text
        if text is None:
            raise RefusedError("this conversation has had no reply yet; give a text", 404)
        restorer = Restorer(TableRights(state.table, self._pipeline.policy))
        path = await asyncio.to_thread(lambda: self._files.write(conversation, restorer.restore(text)))
        self._activity.report(Action("restore", conversation))
        return {"file": str(path), "placeholders": list(restorer.restored)}

    async def _store_error(self) -> str:
        try:
            await self._store.check()
            await self._store.backend.probe()
        except MaskwireError as error:
            return str(error)
        return ""

    async def is_ready(self) -> bool:
        return not self._activity.is_draining and not await self._store_error()

    def may_scrape(self, token: bytes) -> bool:
        wanted = self._settings.metrics_token
        return bool(token and wanted and compare_digest(token, wanted.get_secret_value().strip().encode()))

    async def status(self, timeline: bool = False) -> Reply:
        """The mode, the switches, the detectors, and totals since the start. `timeline` spreads these over time."""
        settings, activity = self._settings, self._activity
        store_error = await self._store_error()
        switches, requests = self._store.switches, sum(activity.requests.values())
        tallies = {"masked": activity.masked, "unmasked": activity.unmasked}
        over_time = {"timeline": {name: tally.timeline() for name, tally in tallies.items()}} if timeline else {}
        return over_time | {
            "version": _VERSION,
            "mode": settings.mode,
            "enabled": switches.is_on("masking"),
            "conversations_off": [name for name, on in switches.positions["masking"].items() if name and not on],
            "guardian": switches.is_on("guardian", default=settings.guardian),
            "restore": settings.restore,
            "detectors": [spelled(kind) for kind in settings.active_types],
            "store": self._store.kind,
            "store_reachable": not store_error,
            "store_error": store_error,
            "damaged": sorted(self._store.copies.damaged),
            # It changes whenever the settings or the lists do.
            "revision": self._store.digests.of(str(activity.reloads), *(entry.id for entry in self._store.lists)),
            "reload_error": activity.reload_error,
            "blocked": [spelled(kind) for kind in settings.block],
            "started": activity.started,
            "requests": requests,
            "masked": dict(activity.masked.totals),
            "unmasked": dict(activity.unmasked.totals),
            "unknown_placeholders": activity.unknown_placeholders,
            "mean_added_ms": round(activity.added_ms / max(requests, 1), 3),
        }

    async def on(self, body: Switch = EVERYTHING) -> Reply:
        """Switch masking, or only the guardian, on: for one conversation or for all."""
        return await self._switch(body, True)

    async def off(self, body: Switch = EVERYTHING) -> Reply:
        """Switch masking, or only the guardian, off. Locked conversations stay masked."""
        return await self._switch(body, False)

    async def _switch(self, body: Switch, on: bool) -> Reply:
        conversation = body.conversation
        if conversation is not None:
            # One that began while masking was off has no table yet.
            if (
                not (on and self._store.ids.is_id(conversation))
                and (await self._find(conversation)).is_locked
                and not on
            ):
                raise RefusedError(
                    "this conversation is locked: the assistant asked for a private detail and got it", 403
                )
            if found_by(conversation) is FoundBy.HISTORY:
                raise RefusedError(
                    "this conversation was found by its history, which strangers may share; name it with "
                    "X-Mask-Conversation",
                    409,
                )
        await self._store.switch(body.only or "masking", conversation or "", on)
        self._activity.report(Action(f"{body.only}-" * bool(body.only) + ("on" if on else "off"), conversation or ""))
        return {"switch": body.only or "masking", "conversation": conversation, "enabled": on}

    async def test(self, body: Text) -> Reply:
        """Mask a text with a throwaway table. `sent` is what would leave now, and is null if that is nothing."""
        reader = await self._reader()
        guardian = self._store.switches.is_on("guardian", default=self._settings.guardian)
        masked, counts, spans = await self._pipeline.work.begin(True, partial(preview, reader, body.text, guardian))
        mode = self._settings.mode if self._store.switches.is_on("masking") else "off"
        blocked = self._pipeline.blocked_among(counts)
        return {
            "masked": masked,
            "counts": counts,
            "findings": [span._asdict() for span in spans],
            "mode": mode,
            "blocked": blocked,
            "sent": None if blocked else masked if mode == "enforce" else body.text,
        }

    async def _reader(self) -> Reader:
        """While the store is down, with the lists as they were last seen."""
        with suppress(StoreError):
            return await self._pipeline.current_reader()
        return self._pipeline.reader

    async def verify(self) -> Reply:
        """Send sentinels through the real pipeline, with no network."""
        return await verify(self._pipeline)

    async def redact(self, body: Text) -> Reply:
        """Replace each finding with [REDACTED:TYPE], for good."""
        reader = await self._reader()
        return {"redacted": await self._pipeline.work.begin(True, partial(reader.redact, body.text))}

    async def events(self, replay: bool = False) -> Response:
        """Receipts and admin actions as server-sent events. `replay` starts with the recent ones."""

        async def encoded() -> AsyncIterator[str]:
            async for event in self._activity.listen(replay):
                yield msgspec.json.encode(event).decode()

        return EventSourceResponse(encoded())

    async def metrics(self) -> Response:
        """Totals in the Prometheus text format."""
        enforcing = self._settings.mode == "enforce" and (await self.status())["enabled"]
        gauge = GaugeMetricFamily("maskwire_enforcing", "1 unless masking is off or only monitoring", int(enforcing))
        return Response(generate_latest(_Fixed([*self._activity.collect(), gauge])), media_type=CONTENT_TYPE_LATEST)


class _Fixed(list[Any]):
    def collect(self) -> list[Any]:
        return self
