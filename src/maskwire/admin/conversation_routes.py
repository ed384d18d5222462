"""The endpoints that list conversations and forget them."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Annotated

from cachetools import LRUCache
from fastapi import Query

from maskwire.admin.activity import Action, Activity
from maskwire.admin.bodies import Reply
from maskwire.admin.restore_files import RestoreFiles
from maskwire.conversation.identity import FoundBy, found_by
from maskwire.conversation.records import Caption
from maskwire.conversation.state import Conversation
from maskwire.detect.spans import merge
from maskwire.errors import DamagedError, RefusedError
from maskwire.masking.cuts import cut, redacted
from maskwire.masking.passages import Passage
from maskwire.proxy.pipeline import Pipeline

NO_SUCH_CONVERSATION = "no such conversation; it may have expired"


class ConversationRoutes:
    def __init__(self, pipeline: Pipeline, activity: Activity, files: RestoreFiles) -> None:
        self._pipeline, self._store, self._activity, self._files = pipeline, pipeline.store, activity, files
        # A search would otherwise read every conversation at each keystroke.
        self._searched: LRUCache[str, str] = LRUCache(pipeline.settings.max_conversations)

    async def conversations(
        self,
        limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
        offset: Annotated[int, Query(ge=0)] = 0,
        search: str = "",
        off: bool = False,
    ) -> Reply:
        """The latest first. `search` looks in the id, the client and the opening. `off` lists only unmasked ones."""
        store = self._store
        with suppress(DamagedError):  # conversations are listed even while an entry of the lists is damaged
            await self._pipeline.current_reader()
        last_used = dict(await store.backend.conversations(store.limits.logs))
        names = [name for name in last_used if not off or not store.switches.is_on("masking", name)]
        if words := search.casefold().split():
            names = [name for name in names if await self._mentions(name, words)]
        listed, damaged = list[Reply](), list[str]()
        for name in names[offset : offset + limit]:
            try:
                if state := await self._read(name):
                    listed.append(self._described(state) | {"last_used": last_used[name]})
            except DamagedError:
                damaged.append(name)
        return {"conversations": listed, "total": len(names)} | ({"damaged": damaged} if damaged else {})

    async def forget(self, conversation: str) -> Reply:
        """Drop a conversation's table, its restore file and the requests that are kept of it."""
        had_file = self._files.remove(conversation)  # a file may outlive a table that was in memory
        had_requests = self._activity.has_requests_of(conversation)  # one that went unmasked may have no table
        if not await self._store.forget(conversation) and not had_file and not had_requests:
            raise RefusedError(NO_SUCH_CONVERSATION, 404)
        self._searched.pop(conversation, None)
        self._activity.report(Action("forget", conversation))
        return {"forgotten": conversation}

    async def _read(self, name: str) -> Conversation | None:
        await asyncio.sleep(0)  # a local store answers at once, and a long list would hold up the streams
        return await self._store.find(name)

    async def _mentions(self, name: str, words: list[str]) -> bool:
        if name not in self._searched:
            try:
                state = await self._read(name)
            except DamagedError:
                state = None
            if not state or not state.caption:
                return all(word in name for word in words)
            self._described(state)
        return all(word in self._searched[name] for word in words)

    def _caption_of(self, state: Conversation) -> Caption:
        """A value that was found or hidden only later still stands in the opening, and must not be shown."""
        caption, reader = state.caption or Caption(), self._pipeline.reader
        reading = reader.read(Passage(caption.opening))
        known = merge([*reading.spans, *reader.repeats(reading, state.watchlist.searchers())])
        return Caption(caption.client, redacted(caption.opening, cut(caption.opening, known)))

    def _described(self, state: Conversation) -> Reply:
        name, switches, caption = state.id, self._store.switches, self._caption_of(state)
        self._searched[name] = f"{name} {caption.client} {caption.opening}".casefold()
        return {
            "id": name,
            "client": caption.client,
            "opening": caption.opening,
            "counts": state.table.counts(),
            "withheld": Counter(state.withheld_topics),
            "enabled": state.is_locked or switches.is_on("masking", name),
            "guardian": state.is_locked or switches.is_on("guardian", name, self._pipeline.settings.guardian),
            "mode": self._pipeline.settings.mode,
            "locked": state.is_locked,
            "switchable": not state.is_locked and found_by(name) is not FoundBy.HISTORY,
        }
