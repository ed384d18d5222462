"""Conversations, callers' secrets and switches, kept in step with a backend."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from maskwire.conversation.identity import Ids
from maskwire.conversation.plan import Plan
from maskwire.conversation.records import ReplyRecord, RequestRecord
from maskwire.conversation.replies import ReplyNotes
from maskwire.conversation.search import Answer, Asking, Question
from maskwire.conversation.state import Conversation
from maskwire.errors import DamagedError, StoreError
from maskwire.masking.stable import StableTable
from maskwire.masking.watchlist import Watchlist
from maskwire.settings import Settings
from maskwire.stores.backend import (
    LISTS,
    SECRETS,
    SWITCHES,
    TAG,
    Mode,
    Position,
    Read,
    Write,
    reply_name,
    stamps_for,
)
from maskwire.stores.cipher import Cipher
from maskwire.stores.copies import Copies, Copy
from maskwire.stores.lists import ListEntry, Lists, as_records
from maskwire.stores.opening import key_of, kind_of, limits_of, open_backend
from maskwire.stores.read_files import ReadFiles
from maskwire.stores.shared_state import LearnedSecrets, Secrets, Switch, Switches, SwitchRecord

T = TypeVar("T")
# Each failed attempt means that another process has just written to the same log.
MOST_ATTEMPTS = 50
_NOTHING_TO_RECORD = RequestRecord()


@dataclass(slots=True)
class Claim:
    """A request's hold on its conversation, as that stood when the request was planned."""

    copy: Copy[Conversation]
    revision: int

    @property
    def conversation(self) -> Conversation:
        return self.copy.state


@dataclass(slots=True)
class Entry:
    """Records to be written to the log that `copy` follows. Afterwards `copy` is up to date."""

    copy: Copy[Any]
    records: Sequence[msgspec.Struct]
    mode: Mode = Mode.APPEND
    keys: Sequence[str] = ()
    spare_keys: Sequence[str] = ()
    reply: bytes | None = None


class Store:
    """`proxy_id` tells this proxy's switches from those of others on the default store. Workers share one."""

    def __init__(self, settings: Settings, proxy_id: str = "") -> None:
        self.kind, self.limits = kind_of(settings), limits_of(settings)
        self._cipher = Cipher(key_of(settings))
        self.digests = self._cipher.digests
        self.ids = Ids(self.digests)
        self.backend = open_backend(settings, stamps_for(self._cipher.fingerprint))
        self.files = ReadFiles(self.backend, self._cipher)
        self.most_secrets, self.most_stable = settings.max_values, settings.max_stable_values
        self.copies = Copies(self._cipher, settings.cache_mb << 20)
        self._switches: Copy[Switches] = self.copies.empty(SWITCHES if settings.store else SWITCHES + proxy_id)
        self._lists: Copy[Lists] = self.copies.empty(LISTS)

    @property
    def switches(self) -> Switches:
        """As of the last visit to the store."""
        return self._switches.state

    @property
    def lists(self) -> tuple[ListEntry, ...]:
        """As of the last visit to the store."""
        return self._lists.state.entries

    async def read(
        self, logs: Sequence[str], keys: Sequence[str] = (), is_use: bool = True, with_switches: bool = False
    ) -> tuple[list[Copy[Any]], Read]:
        copies: list[Copy[Any]] = list(map(self.copies.get, logs))
        copies += (self._switches, self._lists) if with_switches else ()
        asked = [copy.at for copy in copies]
        found = await self.backend.read(asked, keys, is_use)
        copies = list(map(self.copies.catch_up, copies, asked, found.pages))
        if with_switches:
            self._lists, self._switches = copies.pop(), copies.pop()
        return copies, found

    async def write(self, *entries: Entry) -> bool:
        """Write all of the entries, or none if one of their logs does not allow it."""
        writes: list[Write] = []
        own: dict[bytes, msgspec.Struct] = {}
        for entry in entries:
            records = [self.copies.encrypt(entry.copy.at.log, record) for record in entry.records]
            own.update(zip((record[:TAG] for record in records), entry.records, strict=True))
            writes.append(Write(entry.copy.at, records, entry.mode, entry.keys, entry.spare_keys, entry.reply))
        written = await self.backend.write(writes)
        for entry, write, page in zip(entries, writes, written.pages, strict=True):
            entry.copy = self.copies.catch_up(entry.copy, write.at, page, own)
        return written.is_done

    async def check(self) -> None:
        """Bring the switches and the lists up to date. Raises WrongKeyError if the store has another key."""
        await self.read([], with_switches=True)

    def visit(self, caller: str) -> "Visit":
        return Visit(self, caller)

    async def record_reply(self, claim: Claim, notes: ReplyNotes, last_text: str) -> None:
        """Nothing is written if the log is no longer the one in which the request was recorded."""
        record, log = notes.record, claim.conversation.id
        if not record.links and (not claim.conversation.records or record == ReplyRecord(record.history)):
            return
        reply = self._cipher.encrypt(reply_name(log), last_text.encode("utf-8", "surrogatepass")) if last_text else None
        await self.write(Entry(claim.copy, [record], keys=notes.keys.own, reply=reply))

    async def find(self, conversation: str) -> Conversation | None:
        """A conversation by its id, without counting as use."""
        if not self.ids.is_id(conversation):
            return None
        (copy,), _ = await self.read([conversation], is_use=False)
        return copy.state if copy.at.seen else None

    async def last_reply(self, conversation: str) -> str | None:
        stored = await self.backend.reply(conversation)
        return (
            self._cipher.decrypt(reply_name(conversation), stored).decode("utf-8", "surrogatepass") if stored else None
        )

    async def switch(self, feature: str, conversation: str, on: bool | None) -> None:
        entry = Entry(self._switches, [SwitchRecord(Switch(feature, conversation, on))])
        # A first try only catches up if the store was emptied.
        if not await self.write(entry):
            await self.write(entry)
        self._switches = entry.copy

    async def change_lists(self, change: Callable[[tuple[ListEntry, ...]], Sequence[ListEntry]]) -> None:
        """`change` is asked again if another process was quicker."""
        await self.check()
        entry = Entry(self._lists, (), Mode.REPLACE)
        for _ in range(MOST_ATTEMPTS):
            entry.records = as_records(change(entry.copy.state.entries))
            if await self.write(entry):
                self._lists = entry.copy
                return
        raise StoreError("the store keeps refusing the change; nothing was changed")

    async def forget(self, conversation: str) -> bool:
        """Drop a conversation, what was read from its files, and the secrets that its caller's log learned from it."""
        try:
            state = await self.find(conversation)
        except DamagedError:
            state = Conversation(conversation)
        if not state:
            return False
        while state.caller:
            (copy,), _ = await self.read([SECRETS + state.caller], is_use=False)
            kept = [record for record in copy.state.records if record.conversation != conversation]
            rest = copy.state.compacted(kept, self.most_stable, self.digests)
            if len(kept) == len(copy.state.records) or await self.write(Entry(copy, rest, Mode.REPLACE)):
                break
        for log in (*state.files, conversation):
            await self.backend.delete(log)
        self.copies.drop(conversation)
        self.copies.damaged.discard(conversation)
        await self._reset_switches(lambda name: name == conversation)
        return True

    async def _reset_switches(self, is_gone: Callable[[str], bool]) -> None:
        """What was switched off for a conversation must not apply to the next one of that name."""
        for feature, positions in list(self.switches.positions.items()):
            for name, on in positions.items():
                if name and not on and is_gone(name):
                    await self.switch(feature, name, None)

    async def sweep(self) -> set[str]:
        """Expire idle conversations. Returns the ids of those that live."""
        await self.backend.sweep()
        await self.check()
        switched = {name for positions in self.switches.positions.values() for name in positions}
        live = {name for name, _ in await self.backend.conversations(self.limits.logs)}
        self.copies.sweep(live)
        await self._reset_switches(lambda name: name in switched and name not in live)
        return live

    async def drop_own_switches(self) -> None:
        if self._switches.at.log != SWITCHES:
            await self.backend.delete(self._switches.at.log)


class Visit:
    """One attempt to open a request's conversations and to record the request."""

    def __init__(self, store: Store, caller: str) -> None:
        self._store, self._secrets_log = store, SECRETS + caller
        self._secrets: Copy[Secrets] | None = None
        self._copies: dict[str, Copy[Conversation]] = {}
        self.lists: tuple[ListEntry, ...] = ()

    @property
    def secrets(self) -> Watchlist:
        assert self._secrets
        return self._secrets.state.watchlist

    @property
    def stable(self) -> StableTable:
        assert self._secrets
        return self._secrets.state.stable

    async def answer(self, search: Asking[T]) -> T:
        """Answer a search's questions until it has its result."""
        try:
            question = next(search)
            while True:
                question = search.send(await self._answer(question))
        except StopIteration as done:
            result: T = done.value
        if not self._secrets:
            await self._read((), ())
        return result

    async def _answer(self, question: Question) -> Answer:
        try:
            return await self._read(question.conversations, question.keys)
        except DamagedError:
            if not question.are_strangers:
                raise
        states = {name: Conversation(name) for name in question.conversations}
        for name in states:
            with suppress(DamagedError):
                states[name] = (await self._read([name], ())).conversations[name]
        return Answer(states, {})

    async def _read(self, conversations: Sequence[str], keys: Sequence[str]) -> Answer:
        """The first round trip also brings the caller's secrets, the switches and the lists."""
        is_first = self._secrets is None
        logs = [*conversations, *[self._secrets_log] * is_first]
        copies, found = await self._store.read(logs, keys, with_switches=is_first)
        if is_first:
            self._secrets, self.lists = copies.pop(), self._store.lists
        self._copies.update(zip(conversations, copies, strict=True))
        return Answer({name: self._copies[name].state for name in conversations}, found.leads_to)

    def claim(self, conversation: Conversation) -> Claim:
        copy = self._copies.get(conversation.id) or Copy(conversation, Position(conversation.id))
        return Claim(copy, conversation.revision)

    async def commit(self, claim: Claim, plan: Plan) -> bool:
        """Record a plan. False if its conversation has changed since it was read, so that it must be planned again."""
        assert self._secrets
        own = Entry(claim.copy, [plan.record], Mode.APPEND_NEXT, plan.keys.own, plan.keys.spare)
        learned = Entry(self._secrets, [LearnedSecrets(list(plan.secrets), claim.conversation.id)])
        if plan.stable_to_store:
            return await self._store_stable(self._secrets, plan)
        if plan.record == _NOTHING_TO_RECORD:
            return True
        # Replies may be added meanwhile. They change nothing that a plan rests on.
        while own.copy is claim.copy and claim.conversation.revision == claim.revision:
            before = (own.copy.at, learned.copy.at)
            if await self._store.write(own, *[learned] * bool(plan.secrets)):
                await self._trim_secrets(learned.copy)
                return own.copy is claim.copy
            if before == (own.copy.at, learned.copy.at):
                break
        return False

    async def _store_stable(self, copy: Copy[Secrets], plan: Plan) -> bool:
        """False if one of the numbers has gone to another value since the plan was made."""
        entry = Entry(copy, [LearnedSecrets(list(plan.secrets), stable=dict(plan.stable_to_store))], Mode.APPEND_NEXT)
        while not entry.copy.state.stable.clashes_with(plan.stable_to_store):
            before = entry.copy.at
            if await self._store.write(entry):
                self._secrets = await self._trim_secrets(entry.copy)
                return True
            if entry.copy.at == before:
                break
        return False

    async def _trim_secrets(self, copy: Copy[Secrets]) -> Copy[Secrets]:
        store, state, records = self._store, copy.state, copy.state.records
        has_too_many = max(len(state.watchlist), len(records)) > store.most_secrets
        if not has_too_many and len(state.stable.entries) <= store.most_stable:
            return copy
        # A tenth more goes than must, so that the log is not written anew for every value.
        kept = state.compacted(records[len(records) // 2 * has_too_many :], store.most_stable * 9 // 10, store.digests)
        await store.write(entry := Entry(copy, kept, Mode.REPLACE))
        return entry.copy
