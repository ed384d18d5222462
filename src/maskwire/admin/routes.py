"""The admin endpoints. No reply holds a stored value."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from functools import partial
from hmac import compare_digest
from importlib.metadata import version
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from pydantic import BaseModel, ConfigDict
from sse_starlette import EventSourceResponse

from maskwire.admin.activity import Action, Activity
from maskwire.admin.restore_files import RestoreFiles
from maskwire.admin.verify import verify
from maskwire.conversation.identity import FoundBy, found_by
from maskwire.conversation.rights import TableRights
from maskwire.conversation.state import Conversation
from maskwire.errors import DamagedError, RefusedError, StoreError
from maskwire.library import preview
from maskwire.masking.restoring import Restorer
from maskwire.proxy.pipeline import Pipeline
from maskwire.settings import spelled

Reply = dict[str, Any]
_NO_SUCH_CONVERSATION = "no such conversation; it may have expired"


class Body(BaseModel):
    # A misspelt `conversation` must not switch masking off for everyone.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Text(Body):
    text: str


class Restore(Body):
    text: str | None = None
    conversation: str | None = None


class Switch(Body):
    conversation: str | None = None
    only: Literal["guardian"] | None = None


# What an empty body means.
LATEST, EVERYTHING = Restore(), Switch()


class Admin:
    def __init__(self, pipeline: Pipeline, activity: Activity, files: RestoreFiles) -> None:
        self._pipeline, self._activity, self._files = pipeline, activity, files
        self._store, self._settings = pipeline.store, pipeline.settings

    def router(self) -> APIRouter:
        router = APIRouter()
        routes: list[tuple[str, str, Callable[..., Any]]] = [
            ("POST", "/mask/restore", self.restore),
            ("GET", "/mask/status", self.status),
            ("POST", "/mask/on", self.on),
            ("POST", "/mask/off", self.off),
            ("POST", "/mask/test", self.test),
            ("POST", "/mask/verify", self.verify),
            ("POST", "/mask/redact", self.redact),
            ("GET", "/mask/conversations", self.conversations),
            ("DELETE", "/mask/conversations/{conversation}", self.forget),
            ("GET", "/mask/events", self.events),
            ("GET", "/metrics", self.metrics),
        ]
        for method, path, endpoint in routes:
            router.add_api_route(path, endpoint, methods=[method], response_model=None)
        return router

    async def _find(self, conversation: str) -> Conversation:
        state = await self._store.find(conversation)
        if not state:
            raise RefusedError(_NO_SUCH_CONVERSATION, 404)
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

    async def is_ready(self) -> bool:
        try:
            await self._store.check()
        except StoreError:
            return False
        return True

    def may_scrape(self, token: bytes) -> bool:
        wanted = self._settings.metrics_token
        return bool(token and wanted and compare_digest(token, wanted.get_secret_value().strip().encode()))

    async def status(self) -> Reply:
        """The mode, the switches, the detectors, and totals since the start."""
        settings, activity = self._settings, self._activity
        reachable = await self.is_ready()
        switches, requests = self._store.switches, sum(activity.requests.values())
        return {
            "version": version("maskwire"),
            "mode": settings.mode,
            "enabled": switches.is_on("masking"),
            "conversations_off": [name for name, on in switches.positions["masking"].items() if name and not on],
            "guardian": switches.is_on("guardian", default=settings.guardian),
            "restore": settings.restore,
            "detectors": [spelled(kind) for kind in settings.active_types],
            "store": self._store.kind,
            "store_reachable": reachable,
            "started": activity.started,
            "requests": requests,
            "masked": dict(activity.masked),
            "unmasked": dict(activity.unmasked),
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
        """Mask a text with a throwaway table."""
        guardian = self._store.switches.is_on("guardian", default=self._settings.guardian)
        masked, counts, spans = await self._pipeline.work.begin(
            True, partial(preview, self._pipeline.reader, body.text, guardian)
        )
        return {"masked": masked, "counts": counts, "findings": [span._asdict() for span in spans]}

    async def verify(self) -> Reply:
        """Send sentinels through the real pipeline, with no network."""
        return await verify(self._pipeline)

    async def redact(self, body: Text) -> Reply:
        """Replace each finding with [REDACTED:TYPE], for good."""
        return {"redacted": await self._pipeline.work.begin(True, partial(self._pipeline.reader.redact, body.text))}

    async def conversations(self, limit: Annotated[int, Query(ge=1, le=10_000)] = 100) -> Reply:
        """Ids and counts, the latest first."""
        await self._store.check()
        listed, damaged, switches = list[Any](), list[str](), self._store.switches
        for name, used in await self._store.backend.conversations(limit):
            try:
                state = await self._store.find(name)
            except DamagedError:
                damaged.append(name)
                continue
            if state:
                listed.append(
                    {
                        "id": name,
                        "last_used": used,
                        "counts": state.table.counts(),
                        "withheld": Counter(state.withheld_topics),
                        "enabled": state.is_locked or switches.is_on("masking", name),
                        "guardian": state.is_locked or switches.is_on("guardian", name, self._settings.guardian),
                        "locked": state.is_locked,
                        "switchable": not state.is_locked and found_by(name) is not FoundBy.HISTORY,
                    }
                )
        return {"conversations": listed} | ({"damaged": damaged} if damaged else {})

    async def forget(self, conversation: str) -> Reply:
        """Drop a conversation's table and its restore file."""
        had_file = self._files.remove(conversation)  # a file may outlive a table that was in memory
        if not await self._store.forget(conversation) and not had_file:
            raise RefusedError(_NO_SUCH_CONVERSATION, 404)
        self._pipeline.reader.forget()
        self._pipeline.attachments.forget()
        self._activity.report(Action("forget", conversation))
        return {"forgotten": conversation}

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
