"""From a request as it came to one that may leave: open its conversations, plan, and commit."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from maskwire.attachments.service import Attachments
from maskwire.conversation.lineage import trace_lineage
from maskwire.conversation.outline import Memory, Outline, Owner, sources_in
from maskwire.conversation.plan import Plan, Planner
from maskwire.conversation.replies import ReplyRecorder
from maskwire.conversation.rights import rights_of
from maskwire.conversation.search import Search
from maskwire.detect.spans import type_name
from maskwire.dialects.codec import dumps
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.reply import Reply
from maskwire.dialects.request import Request, out_of_scope
from maskwire.dialects.resent import Resent
from maskwire.dialects.reuse import Recalled
from maskwire.dialects.seen_tools import Parsed, SeenTools
from maskwire.errors import RefusedError, StoreError, WrongKeyError
from maskwire.library import make_policy, make_reader
from maskwire.masking.outbound import Hosts, Source
from maskwire.masking.reading import Reader
from maskwire.masking.restoring import Restorer
from maskwire.masking.stable import StableNumbering
from maskwire.masking.values import Value
from maskwire.proxy.attaching import RequestFiles
from maskwire.proxy.envelope import Envelope
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.snapshots import Snapshot, place_of
from maskwire.proxy.work import Work
from maskwire.settings import Settings
from maskwire.stores.listed_reader import ListedReader
from maskwire.stores.store import MOST_ATTEMPTS, Claim, Store

log = logging.getLogger("maskwire")

# Work on more bytes than this counts as heavy.
LARGE = 1 << 20
MUCH_NEW_TEXT = 1 << 13
LARGE_REPLY = 1 << 16
# So does work on a smaller body with this many fields, or with this many values to write.
MANY_FIELDS, MANY_VALUES = 20_000, 5000
# Counting every comma costs more than parsing. A prime is seldom in step with the body's own pattern.
_SAMPLE_STEP = 31


def is_heavy_body(body: bytes) -> bool:
    return len(body) > LARGE or body[::_SAMPLE_STEP].count(b",") * _SAMPLE_STEP > MANY_FIELDS


@dataclass(slots=True)
class Turn:
    """A request that is ready to leave, and what its reply needs."""

    body: bytes
    reply: Reply
    claim: Claim
    recorder: ReplyRecorder
    # Whether the reply could hold anything to restore.
    has_values: bool
    values: Collection[Value]
    # None for a request that goes unmasked, or has no body.
    snapshot: Snapshot | None


class _Committed(NamedTuple):
    claim: Claim
    plan: Plan
    stable: StableNumbering


class Pipeline:
    def __init__(
        self, settings: Settings, store: Store, secrets: Collection[str] = (), earlier: "Pipeline | None" = None
    ) -> None:
        """`secrets` are masked wherever they appear. After a reload, the threads and workers of the `earlier` go on."""
        self.settings, self.store = settings, store
        self._reader = ListedReader(make_reader(settings, secrets=secrets), store.digests)
        self.policy = make_policy(settings, store.digests, settings.max_stable_values)
        self.work: Work = earlier.work if earlier else Work()
        self.attachments: Attachments = (
            earlier.attachments if earlier else Attachments(settings.cache_mb, only_text=settings.attachments != "mask")
        )
        self._recalled = Recalled(SeenTools(settings.cache_mb << 18), Resent(settings.cache_mb << 20))
        self._uses_model = "PERSON" in settings.entities
        self._skipped = out_of_scope(settings.scope)
        self._queues: WeakValueDictionary[tuple[Owner, str], asyncio.Lock] = WeakValueDictionary()

    @property
    def reader(self) -> Reader:
        """With the lists as a request or `current_reader` last saw them."""
        return self._reader.latest

    async def current_reader(self) -> Reader:
        await self.store.check()
        return self._reader.following(self.store.lists)

    def forget_texts(self) -> None:
        self.reader.forget()
        self.attachments.forget()
        self._recalled.tools.forget()
        self._recalled.messages.forget()

    def blocked_among(self, counts: Mapping[str, int]) -> list[str]:
        """A block is a rule and not a kind of masking, so it holds while masking is switched off too."""
        blocked = self.settings.block if self.settings.mode == "enforce" else ()
        return [kind for kind in blocked if kind in counts or f"{kind}_IN_PICTURE" in counts]

    async def prepare(self, body: bytes, dialect: Dialect, envelope: Envelope, provider: str, receipt: Receipt) -> Turn:
        """`body` is empty when there is none to read. The envelope is masked in place."""
        settings, is_large = self.settings, is_heavy_body(body)
        request = await self.work.begin(is_large, partial(self._read, body, dialect, envelope, provider))
        files = (
            RequestFiles(request.attachments, self.attachments, settings, self.store.files)
            if request.attachments
            else None
        )
        if files:
            await files.read()
        outline = await self.work.finish(is_large, partial(request.outline, envelope.name, settings.teach_model))
        outline.files = files.logs if files else ()
        size = len(body) + sum(len(attachment.text) for attachment in request.attachments)
        async with self._queue_for(outline):
            claim, plan, stable = await self._plan_and_commit(outline, size, receipt)
        receipt.counts, snapshot = plan.counts, None
        is_large |= len(plan.values) > MANY_VALUES
        if receipt.mode == "enforce":
            if files:
                await files.mask(plan.changes)
            if files and outline.memory is Memory.CONVERSATION:
                await files.store()
            withheld = await self.work.finish(is_large, partial(request.rewrite, plan.changes, plan.has_note))
            receipt.counts |= {"ATTACHMENT": len(withheld)} if withheld else {}
            # Encoded afresh even when nothing changed: of two equal keys, only the last was read.
            body = body and await self.work.finish(is_large, partial(dumps, request.body, len(body)))
            rules, new = claim.conversation.table.rules, set(map(place_of, plan.new_sections))
            snapshot = (
                Snapshot(receipt, dialect, body, plan.carried, rules, stable.rules, new, withheld) if body else None
            )
        rights = rights_of(outline, claim.conversation, plan, self.policy, stable.table)
        earlier = claim.conversation.hosts if outline.continues else ()
        hosts = Hosts(lambda: [*sources_in(outline.sections), Source(" ".join(earlier), True)], settings.trusted_hosts)
        restorer = Restorer(rights, hosts) if settings.restore == "inline" and settings.mode == "enforce" else None
        wants_json = type(request.body) is dict and bool(dialect.wants_json(request.body))
        recorder = ReplyRecorder(outline, claim.conversation, plan, restorer)
        has_values = restorer is not None and rights.has_values
        reply = Reply(restorer, wants_json, self.denied_to)
        if type(request.body) is dict:
            reply.documents = partial(dialect.documents, request.body)
        return Turn(body, reply, claim, recorder, has_values, plan.values, snapshot)

    def _read(self, body: bytes, dialect: Dialect, envelope: Envelope, provider: str) -> Request:
        settings, digests = self.settings, self.store.digests
        caller = Owner(digests, digests.of(*(() if settings.single_user else envelope.credentials)), provider)
        try:
            parsed = self._recalled.tools.parse(body, (caller.scope, dialect)) if body else Parsed(None)
        except ValueError:
            raise RefusedError(
                "the body is not valid JSON in UTF-8, so it cannot be checked for private data. "
                "MASKWIRE_PASSTHROUGH lists paths that may go unread"
            ) from None
        except RecursionError:
            raise RefusedError(
                f"the body is nested more than {settings.max_depth} levels deep (MASKWIRE_MAX_DEPTH)"
            ) from None
        passes_media, depth = settings.attachments == "pass", settings.max_depth
        return Request(parsed, dialect, envelope.sites, caller, self._skipped, passes_media, depth, self._recalled)

    def _queue_for(self, outline: Outline) -> AbstractAsyncContextManager[None]:
        """Requests under one name take turns, or most of their plans would be made in vain."""
        if not outline.name:
            return nullcontext()
        return self._queues.setdefault((outline.owner, outline.name), asyncio.Lock())

    async def _plan_and_commit(self, outline: Outline, size: int, receipt: Receipt) -> _Committed:
        settings, store = self.settings, self.store
        for _ in range(MOST_ATTEMPTS):
            visit = store.visit(outline.owner.caller)
            relatives = await visit.answer(Search(outline, store.ids).run())
            lineage = trace_lineage(outline, relatives, store.ids)
            claim = visit.claim(lineage.conversation)
            receipt.conversation = name = lineage.conversation.id
            is_on = lineage.is_locked or store.switches.is_on("masking", name)
            guardian = lineage.is_locked or store.switches.is_on("guardian", name, settings.guardian)
            receipt.mode = settings.mode if is_on else "off"
            stable = StableNumbering(visit.stable, store.digests, outline.owner.caller)
            reader = self._reader.following(visit.lists)
            planner = Planner(outline, relatives, lineage, reader, self.policy, visit.secrets, stable, guardian)
            is_heavy = size > LARGE or self._has_much_to_scan(outline, claim, size)
            plan = await self.work.begin(is_heavy, planner.masked if receipt.mode == "enforce" else planner.unmasked)
            if blocked := self.blocked_among(plan.counts):
                raise RefusedError(
                    f"the request holds {' and '.join(blocked)}, which the setting `block` forbids, so nothing was "
                    f"sent. "
                    "Take it out of the conversation, or start a new one"
                )
            if await visit.commit(claim, plan):
                stable.table = visit.stable
                return _Committed(claim, plan, stable)
        raise StoreError("the store keeps refusing this conversation's records; nothing was sent")

    def _has_much_to_scan(self, outline: Outline, claim: Claim, size: int) -> bool:
        """A long history costs little. What counts is the text that is new."""
        if size <= MUCH_NEW_TEXT and not self._uses_model:
            return False
        new = (section for section in outline.sections if section.place not in claim.conversation.sent)
        texts = [passage for section in new for passage in section.passages]
        if sum(len(passage.text) for passage in texts) > MUCH_NEW_TEXT:
            return True
        return self._uses_model and any(map(self.reader.needs_model, texts))

    def denied_to(self, tool: str) -> Collection[str]:
        tools = self.settings.restore_tools
        if tools is None:
            return ()
        granted = {kind for pattern, kinds in tools.items() if fnmatchcase(tool, pattern) for kind in kinds}
        return () if "*" in granted else frozenset(self.policy.types) - set(map(type_name, granted))

    async def record_reply(self, turn: Turn, with_words: bool) -> None:
        """Tie the provider's new links to the conversation and, `with_words`, keep what the model wrote."""
        reply = turn.reply
        written = list(reply.written) if with_words else []
        is_large = sum(len(text.text) for text in written) > LARGE_REPLY
        notes = await self.work.finish(
            is_large, partial(turn.recorder.notes, [link.text for link in reply.links], written)
        )
        last_text = reply.last_text() if with_words and self.settings.restore != "never" else ""
        try:
            await self.store.record_reply(turn.claim, notes, last_text)
        except (StoreError, WrongKeyError) as error:
            # The reply is still right. A later request that links to it is treated as linking to something lost.
            log.warning("could not record a reply: %s", error)
