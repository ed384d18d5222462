"""From a request as it came to a request that may leave, and what its reply leaves behind."""

import asyncio
import logging
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal, TypeVar

from maskwire.detect.spans import type_name
from maskwire.dialects.codec import dumps, loads
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.reply import Reply
from maskwire.dialects.request import Request
from maskwire.errors import RefusedError, StoreError
from maskwire.library import make_policy, make_reader
from maskwire.masking import continuity
from maskwire.masking.plan import Plan
from maskwire.masking.restoring import Restorer
from maskwire.masking.state import NO_CHANGE, Change
from maskwire.proxy.envelope import Envelope
from maskwire.proxy.receipts import Receipt
from maskwire.settings import Settings
from maskwire.stores.store import Session, Store

log = logging.getLogger("maskwire")
T = TypeVar("T")

# Work on more bytes than this goes to a thread, so that other clients' streams keep flowing.
LARGE = 1 << 20
LARGE_FOR_GUARDIAN = 1 << 14
MOST_WAITING = 32
COMMIT_ATTEMPTS = 3


@dataclass(slots=True)
class Prepared:
    body: bytes
    reply: Reply
    session: Session
    scope: str
    # What the provider's new state may restore later. None is the whole table.
    carried: set[str] | None
    taught: bool


class Pipeline:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings, self.store = settings, store
        self.reader = make_reader(settings)
        self._policy = make_policy(settings, store.digests)
        self._uses_model = "PERSON" in settings.entities
        self._threads = ThreadPoolExecutor(2, "mask")
        self._waiting = 0
        self._types = frozenset(settings.types)

    async def run(self, heavy: bool, work: Callable[[], T]) -> T:
        if not heavy:
            return work()
        if self._waiting >= MOST_WAITING:
            raise RefusedError("too many requests are waiting to be scanned; nothing was sent", 503)
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self._waiting -= 1

    async def prepare(
        self, body: bytes, dialect: Dialect, envelope: Envelope, provider: str, receipt: Receipt
    ) -> Prepared:
        """`body` is empty when there is none to read. The envelope is masked in place."""
        settings, store = self.settings, self.store
        large = len(body) > LARGE
        request = await self.run(large, partial(self._read, body, dialect, envelope))
        needs_model = self._uses_model and not all(
            self.reader.has_read(site.text, site.label) for site in request.sites
        )
        plan = await self.run(large or needs_model, partial(Plan, request.sites, self.reader, self._policy))
        caller = store.digests.of(*(() if settings.single_user else envelope.credentials))
        scope = f"{caller} {provider}"
        links = {store.digests.of(scope, text): kind for kind, text in request.links if kind != "item"}
        conversation = self._conversation_id(request, plan, envelope.name, scope, links)
        session = await store.open(conversation, caller, () if envelope.name else list(links))
        if envelope.name and links and session.conversation.state.links.keys().isdisjoint(links):
            session = await self._inherit(session, caller, links)
        receipt.conversation = session.conversation.log

        locked = session.conversation.state.locked
        masking = locked or store.switches.is_on("masking", receipt.conversation)
        guardian = locked or store.switches.is_on("guardian", receipt.conversation, settings.guardian)
        receipt.mode = settings.mode if masking else "off"
        large |= guardian and len(body) > LARGE_FOR_GUARDIAN
        carried: set[str] = set()
        if receipt.mode == "enforce":
            session, teach = await self._record(session, request, plan, links, guardian, large)
            table = session.conversation.state.table
            masked, withheld = await self.run(large, lambda: self._write(request, plan, session, teach, len(body)))
            body, carried = masked if body else body, plan.carried(table)
        else:
            await self.run(
                large, partial(plan.decide, session.conversation.state, session.secrets.state.known, guardian)
            )
            withheld, teach = 0, False
        receipt.counts = plan.counts() | ({"ATTACHMENT": withheld} if withheld else {})

        state = session.conversation.state
        allowed = None
        if not envelope.name:
            allowed = carried | state.carried_by(links)
        elif state.doubted:
            allowed = carried | state.carried_by(links) | (state.table.entries.keys() - state.doubted)
        restorer = None
        if settings.restore == "inline" and settings.mode == "enforce":
            restorer = Restorer(state.table, allowed, settings.one_way, self._types if state.forgetful else ())
        wants_json = type(request.body) is dict and bool(dialect.wants_json(request.body))
        reply = Reply(restorer, wants_json, self.denied_to)
        if body and request.stored_at:  # items added to a conversation that the provider keeps
            reply.links.append(("reference", request.stored_at))
        return Prepared(body, reply, session, scope, allowed, teach)

    async def _inherit(self, session: Session, caller: str, links: dict[str, str]) -> Session:
        """If the links were made in another of the caller's conversations, as in a fork, take its numbers."""
        own = session.conversation
        parent = (await self.store.open(own.log, caller, list(links))).conversation
        if parent.log == own.log or parent.state.links.keys().isdisjoint(links):
            return session
        change = continuity.inherit(own.state, parent.state, links, not self.store.may_be_shared(parent.log))
        if self._policy.digest:  # remembered in this process alone
            own.state.known.add(change.known)
            change.known = []
        return await self.store.commit(session, change, [])

    def _read(self, body: bytes, dialect: Dialect, envelope: Envelope) -> Request:
        settings = self.settings
        try:
            parsed = loads(body) if body else None
        except ValueError:
            raise RefusedError(
                "the body is not valid JSON in UTF-8, so it cannot be checked for private data. "
                "MASKWIRE_PASSTHROUGH lists paths that may go unread"
            ) from None
        except RecursionError:
            raise RefusedError(
                f"the body is nested more than {settings.max_depth} levels deep (MASKWIRE_MAX_DEPTH)"
            ) from None
        request = Request(
            parsed, dialect, envelope.sites, settings.scope, settings.attachments == "pass", settings.max_depth
        )
        if dialect.path_link and (stored := dialect.path_link.search(envelope.sites[0].text)):
            request.stored_at = stored[1]
            request.links.append(("reference", stored[1]))
        return request

    def _conversation_id(self, request: Request, plan: Plan, name: str, scope: str, links: dict[str, str]) -> str:
        """Where the request belongs if none of its links is known."""
        found_by: Literal["name", "link", "opening"]
        if name:
            found_by, parts = "name", [name]
        elif opaque := [link for link, kind in links.items() if kind != "signature"]:
            found_by, parts = "link", opaque[:1]
        else:
            found_by, parts = "opening", [*map(plan.digest, request.opening), *request.person]
        return self.store.conversation_id(found_by, scope, *parts)

    async def _record(
        self, session: Session, request: Request, plan: Plan, links: dict[str, str], guardian: bool, large: bool
    ) -> tuple[Session, bool]:
        """Store what is new before anything leaves. Also says whether the model is to get the note."""
        distinctive: list[tuple[str, str]] = []
        for _ in range(COMMIT_ATTEMPTS):
            state, known = session.conversation.state, session.secrets.state.known
            change = await self.run(large, partial(plan.decide, state, known, guardian))
            teach = self._teaches(request, plan, session, links)
            change.taught = teach and not state.taught
            continuity.guard(change, state, links, session.conversation.lost, not session.conversation.count)
            # Each conversation that holds a secret records it, so forgetting one of them leaves it masked.
            distinctive = [
                secret
                for secret in distinctive or plan.distinctive_secrets()
                if secret[0] not in known.types or secret[0] not in state.known.types
            ]
            if self._policy.digest:  # remembered in this process alone
                state.known.add(plan.found)
                known.add(distinctive)
                distinctive = []
            if change == NO_CHANGE and not distinctive:
                return session, teach
            before, session = session, await self.store.commit(session, change, distinctive)
            if session == before:
                return session, teach
        raise StoreError("the store keeps losing what is written to it")

    def _teaches(self, request: Request, plan: Plan, session: Session, links: dict[str, str]) -> bool:
        state = session.conversation.state
        if not self.settings.teach_model or type(request.body) is not dict:
            return False
        if any(kind == "reference" and link in state.links for link, kind in links.items()):
            return state.taught  # the opening is with the provider
        return bool(
            request.declares_tools
            or request.dialect.reasons(request.body)
            or not state.taught_links.isdisjoint(links)  # sealed with the note in place
            or plan.finds_anything_in(request.sites_before_first_reply)
        )

    def _write(self, request: Request, plan: Plan, session: Session, teach: bool, size: int) -> tuple[bytes, int]:
        withheld = request.rewrite(plan.masked(session.conversation.state.table), teach)
        # Encoded afresh even when nothing changed: of two equal keys, only the last was read.
        return dumps(request.body, size), withheld

    def denied_to(self, tool: str) -> Collection[str]:
        tools = self.settings.restore_tools
        if tools is None:
            return ()
        granted = {kind for pattern, kinds in tools.items() if fnmatchcase(tool, pattern) for kind in kinds}
        return () if "*" in granted else self._types - set(map(type_name, granted))

    async def remember(self, prepared: Prepared, last_text: str | None) -> None:
        """Link the provider's new ids and sealed blocks to this conversation, and keep the reply."""
        reply, session = prepared.reply, prepared.session
        links = list(dict.fromkeys(self.store.digests.of(prepared.scope, text) for _, text in reply.links))
        reply.links.clear()
        if self.settings.restore == "never" or not last_text:
            last_text = None
        state = session.conversation.state
        # A value that the model joined to a word would not be recognised when the reply comes back.
        joined = [
            (word, kind) for word, kind, values in reply.joined_words() if len(set(state.known.find(word))) < values
        ]
        if not links and not joined and (last_text is None or not session.conversation.count):
            return
        change = Change(known=joined)
        if links:
            change.links, change.carried, change.taught = links, state.table.pack(prepared.carried), prepared.taught
        try:
            await self.store.commit(session, change, [], links, last_text)
        except StoreError as error:
            # The reply is still right. A later request that refers to it is treated as referring to lost state.
            log.warning("could not record a reply: %s", error)
