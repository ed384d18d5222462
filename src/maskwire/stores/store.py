"""Conversations, callers' secrets and switches, kept in step with a backend."""

import base64
import os
import re
import secrets
from collections import OrderedDict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

import msgspec

from maskwire.files import kept_secret, state_folder
from maskwire.masking.state import NO_CHANGE, Change, Conversation, Secrets, Switches
from maskwire.settings import Settings, decode_key
from maskwire.stores.backend import CONVERSATION, SECRETS, SWITCHES, TAG, Backend, Limits, Page, Step
from maskwire.stores.cipher import Cipher
from maskwire.stores.memory import MemoryBackend

# Python objects take about this many times the size of the records that they were built from.
EXPANSION = 10
EMPTY_REPLICA = 2000
LINKS_FOLLOWED = 4
REMEMBERED = 20_000
CONVERSATION_ID = re.compile(r"c[0-9a-f]{3}[nlo][0-9a-f]{19}")

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Change).decode


class State(Protocol):
    def apply(self, change: Change) -> None: ...


S = TypeVar("S", bound=State)


class Replica(Generic[S]):
    """This process's copy of a log. `lost` is the state of a log that the store no longer has."""

    __slots__ = ("count", "log", "lost", "state", "tag", "weight")

    def __init__(self, log: str, state: S, lost: S | None = None) -> None:
        self.log, self.state, self.lost = log, state, lost
        self.count, self.tag, self.weight = 0, b"", EMPTY_REPLICA


class Session(NamedTuple):
    conversation: Replica[Conversation]
    secrets: Replica[Secrets]


def new_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


class Store:
    def __init__(self, settings: Settings) -> None:
        url = settings.store.get_secret_value()
        self.kind = url.partition(":")[0].replace("rediss", "redis")
        if settings.store_key:
            key = settings.store_key.get_secret_value()
        else:
            key = kept_secret(state_folder() / "keys" / "store-key", new_key) if self.kind == "sqlite" else new_key()
        self._cipher = Cipher(decode_key(key))
        self.digests = self._cipher.digests
        # Ids begin alike within a store, which tells its restore files from those of other proxies.
        self.id_prefix = CONVERSATION + self._cipher.fingerprint[:3]
        self.limits = Limits(settings.max_conversations, settings.idle_seconds)
        self.backend = self._open_backend(url)
        self._most_secrets = settings.max_values
        self._replicas: OrderedDict[str, Replica[Any]] = OrderedDict()
        self._room = settings.cache_mb << 20
        self._linked: dict[str, str] = {}
        self._vanished: set[str] = set()
        self._switches = Replica(SWITCHES, Switches())

    def _open_backend(self, url: str) -> Backend:
        if self.kind == "sqlite":
            from maskwire.stores.sqlite import SqliteBackend

            path = Path(os.path.expanduser(url.removeprefix("sqlite:///")))
            return SqliteBackend(self.limits, self._cipher.stamp, path.absolute())
        if self.kind == "redis":
            from maskwire.stores.redis import RedisBackend

            return RedisBackend(self.limits, self._cipher.stamp, url)
        return MemoryBackend(self.limits, self._cipher.stamp)

    @property
    def switches(self) -> Switches:
        """As of the last visit to the store."""
        return self._switches.state

    def conversation_id(self, found_by: Literal["name", "link", "opening"], *parts: str) -> str:
        return self.id_prefix + found_by[0] + self.digests.of(*parts)[:19]

    def is_id(self, conversation: str) -> bool:
        return conversation.startswith(self.id_prefix) and bool(CONVERSATION_ID.fullmatch(conversation))

    def may_be_shared(self, conversation: str) -> bool:
        """Whether it was found by its opening, which strangers may have in common."""
        return conversation.startswith(self.id_prefix + "o")

    async def check(self) -> None:
        """Raises SettingsError when the store was written with another key."""
        await self._exchange([self._switches], [self._step(self._switches)])

    async def open(self, conversation: str, caller: str, links: Sequence[str] = ()) -> Session:
        """Bring a conversation up to date, or the one that one of `links` belongs to."""
        follow = [*links[: -LINKS_FOLLOWED - 1 : -1], *links[:1]]
        guess = next((self._linked[link] for link in follow if link in self._linked), conversation)
        replicas: list[Replica[Any]] = [
            self._replica(guess, Conversation),
            self._replica(SECRETS + caller, Secrets),
            self._switches,
        ]
        steps = [self._step(replicas[0], follow=follow), self._step(replicas[1]), self._step(replicas[2])]
        found, known, _ = await self._exchange(replicas, steps)
        if follow and found.count:
            self._remember_links(follow[:1], found.log)
        return Session(found, known)

    async def commit(
        self,
        session: Session,
        change: Change,
        new_secrets: list[tuple[str, str]],
        links: Sequence[str] = (),
        reply: str | None = None,
    ) -> Session:
        """Append to a conversation. If its log has diverged, nothing is appended and the session is a new one."""
        conversation, known = session
        log = conversation.log
        if new_secrets and not conversation.state.secrets_log:
            change.partner = known.log
        sealed_reply = (
            None if reply is None else self._cipher.seal(f"reply:{log}", reply.encode("utf-8", "surrogatepass"))
        )
        records = [self._seal(log, change)] if change != NO_CHANGE or not conversation.count else []
        steps = [self._step(conversation, records=records, links=links, reply=sealed_reply)]
        self._remember_links(links, log)
        if not new_secrets:
            return Session((await self._exchange([conversation], steps))[0], known)
        steps.append(self._step(known, records=[self._seal(known.log, Change(known=new_secrets, partner=log))]))
        session = Session(*await self._exchange([conversation, known], steps))
        changes = session.secrets.state.changes
        if max(len(session.secrets.state.known.types), len(changes)) > self._most_secrets:
            await self._rewrite(session.secrets, changes[len(changes) // 2 :])
        return session

    async def find(self, conversation: str) -> Conversation | None:
        """A conversation by its id, without counting as use."""
        if not self.is_id(conversation):
            return None
        replica = self._replica(conversation, Conversation)
        (replica,) = await self._exchange([replica], [self._step(replica, touch=False)])
        return replica.state if replica.count else None

    async def last_reply(self, conversation: str) -> str | None:
        sealed = await self.backend.reply(conversation)
        return sealed and self._cipher.open(f"reply:{conversation}", sealed).decode("utf-8", "surrogatepass")  # type: ignore[return-value]

    async def switch(self, feature: str, conversation: str, on: bool | None) -> None:
        for _ in range(2):  # the first try only catches up if the store was emptied
            before = self._switches
            record = self._seal(SWITCHES, Change(switch=(feature, conversation, on)))
            await self._exchange([before], [self._step(before, records=[record])])
            if self._switches is before:
                return

    async def forget(self, conversation: str) -> bool:
        """Drop a conversation, and the secrets that its caller's log learned from it."""
        state = await self.find(conversation)
        if not state:
            return False
        while state.secrets_log:
            replica = self._replica(state.secrets_log, Secrets)
            (replica,) = await self._exchange([replica], [self._step(replica, touch=False)])
            kept = [change for change in replica.state.changes if change.partner != conversation]
            if len(kept) == len(replica.state.changes):
                break
            await self._rewrite(replica, kept)
        await self.backend.delete(conversation)
        self._evict(conversation)
        self._vanished.discard(conversation)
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
        cached = [log for log, replica in self._replicas.items() if replica.count and log.startswith(CONVERSATION)]
        live = {name for name, _ in await self.backend.conversations(self.limits.logs)}
        for log in cached:
            if log not in live:
                self._evict(log)
                if len(self._vanished) > REMEMBERED:
                    self._vanished.clear()
                self._vanished.add(log)
        await self._reset_switches(lambda name: name in switched and name not in live)
        return live

    async def _rewrite(self, replica: Replica[Secrets], changes: list[Change]) -> None:
        records = [self._seal(replica.log, change) for change in changes]
        await self._exchange([replica], [self._step(replica, records=records, replace=True)])

    def _seal(self, log: str, change: Change) -> bytes:
        return self._cipher.seal(log, _encode(change))

    def _step(self, replica: Replica[Any], **more: Any) -> Step:
        return Step(replica.log, replica.count, replica.tag, **more)

    async def _exchange(self, replicas: list[Replica[Any]], steps: list[Step]) -> list[Replica[Any]]:
        pages = await self.backend.exchange(steps)
        return [self._absorb(*visit) for visit in zip(replicas, steps, pages, strict=True)]

    def _absorb(self, replica: Replica[S], step: Step, page: Page) -> Replica[S]:
        if page.log != step.log or page.start != step.seen:
            lost = replica.state if page.log == step.log and page.log[0] == CONVERSATION else None
            replica = Replica(page.log, type(replica.state)(), lost)
            if page.log == SWITCHES:
                self._switches = replica  # type: ignore[assignment]
            else:
                self._keep(replica)
        # Another request may have brought some of these already.
        for record in page.records[replica.count - page.start :]:
            replica.state.apply(_decode(self._cipher.open(page.log, record)))
            replica.count, replica.tag = replica.count + 1, record[:TAG]
            replica.weight += EXPANSION * len(record)
            if self._replicas.get(page.log) is replica:
                self._room -= EXPANSION * len(record)
        while self._room < 0 and len(self._replicas) > 2:
            self._evict(next(iter(self._replicas)))
        return replica

    def _replica(self, log: str, state: type[S]) -> Replica[S]:
        replica = self._replicas.get(log)
        if replica is None:
            return self._keep(Replica(log, state(), state() if log in self._vanished else None))
        self._replicas.move_to_end(log)
        return replica

    def _keep(self, replica: Replica[S]) -> Replica[S]:
        self._evict(replica.log)
        self._replicas[replica.log] = replica
        self._room -= replica.weight
        return replica

    def _evict(self, log: str) -> None:
        if replica := self._replicas.pop(log, None):
            self._room += replica.weight

    def _remember_links(self, links: Sequence[str], log: str) -> None:
        if len(self._linked) > REMEMBERED:
            self._linked.clear()
        for link in links:
            self._linked[link] = log
