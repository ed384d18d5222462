"""Logs in Redis, which replicas share. Each operation is a call of redis.lua on one shard.

A shard is all the keys with one hash tag. One server has only the home shard. In a cluster conversations and files are
spread over twelve more, and the other logs stay at home.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from zlib import crc32

from maskwire.stores.backend import (
    CONVERSATION,
    FILE,
    Backend,
    Limits,
    Page,
    Position,
    Read,
    Recode,
    Stamps,
    Write,
    Written,
    page_after,
    reply_name,
    wrong_stamp,
)
from maskwire.stores.redis_link import RedisLink

HOME = "{maskwire}"
# This is a stored format. Each of these lies in the middle of another twelfth of a cluster's slots.
SPREAD = tuple(f"{{maskwire-{number}}}" for number in (54, 36, 213, 51, 37, 212, 52, 34, 165, 53, 35, 164))

Arguments = Sequence[str | bytes | int]


def _counted(items: Sequence[str] | Sequence[bytes]) -> Arguments:
    """A list as the script reads it."""
    return len(items), *items


class RedisBackend(Backend):
    def __init__(self, limits: Limits, stamps: Stamps, url: str) -> None:
        super().__init__(limits, stamps)
        self._link = RedisLink(url)
        self._preamble = (stamps.current, *_counted(stamps.replaced), *limits)
        # Empty until the server has said what it is.
        self._shards: Sequence[str] = ()
        # Conversations that a release before the spreading stored at home. They stay there.
        self._kept_at_home: Collection[str] = ()

    async def _call(self, operation: str, by_shard: Mapping[str, Arguments]) -> list[Any]:
        calls = [(f"{shard}:stamp", operation, *self._preamble, *arguments) for shard, arguments in by_shard.items()]
        results = await self._link.run(calls)
        for result in results:
            if isinstance(result, bytes):
                raise wrong_stamp(result.decode(errors="replace"))
        return results

    async def _all_shards(self) -> Sequence[str]:
        if not self._shards:
            if await self._link.join_cluster():
                # Home is asked first, so that a wrong key cannot stamp a shard that is still empty.
                (names,) = await self._call("kept", {HOME: ()})
                self._kept_at_home, self._shards = {name.decode() for name in names}, (HOME, *SPREAD)
            else:
                self._shards = (HOME,)
        return self._shards

    def _shard_of(self, log: str) -> str:
        if len(self._shards) == 1 or not log.startswith((CONVERSATION, FILE)) or log in self._kept_at_home:
            return HOME
        return SPREAD[crc32(log.encode()) % len(SPREAD)]

    async def _call_for(self, log: str, operation: str, *arguments: str | bytes | int) -> Any:
        await self._all_shards()
        return (await self._call(operation, {self._shard_of(log): (log, *arguments)}))[0]

    async def _call_all(self, operation: str, *arguments: str | int) -> list[Any]:
        return await self._call(operation, dict.fromkeys(await self._all_shards(), arguments))

    async def read(self, positions: Sequence[Position], keys: Sequence[str] = (), is_use: bool = True) -> Read:
        # A key is kept with its logs, so any shard may have it.
        shards = await self._all_shards()
        asked: dict[str, list[Position]] = {shard: [] for shard in (shards if keys else ())}
        for at in positions:
            asked.setdefault(self._shard_of(at.log), []).append(at)
        arguments = {
            shard: (int(is_use), len(own), *(part for at in own for part in at), *_counted(keys))
            for shard, own in asked.items()
        }
        pages: dict[Position, Page] = {}
        ranked: list[tuple[float, str, str]] = []
        for own, (found, holders) in zip(asked.values(), await self._call("read", arguments), strict=True):
            pages.update(zip(own, (Page(*page) for page in found), strict=True))
            ranked += ((float(rank), keys[index], log.decode()) for index, log, rank in holders)
        return Read([pages[at] for at in positions], {key: log for _, key, log in sorted(ranked)})

    async def write(self, writes: Sequence[Write]) -> Written:
        """Across shards, home is written first: a secret that is learned in vain does no harm."""
        await self._all_shards()
        by_shard: dict[str, list[Write]] = defaultdict(list)
        for write in writes:
            by_shard[self._shard_of(write.at.log)].append(write)
        is_done, pages = True, dict[str, Page]()
        for shard in sorted(by_shard, key=lambda shard: shard != HOME):
            own = by_shard[shard]
            if is_done:
                is_done, found = await self._write(shard, own)
            else:
                found = (await self.read([write.at for write in own], is_use=False)).pages
            pages.update(zip((write.at.log for write in own), found, strict=True))
        return Written(is_done, [pages[write.at.log] for write in writes])

    async def _write(self, shard: str, writes: Sequence[Write]) -> Written:
        arguments: list[str | bytes | int] = [len(writes)]
        for write in writes:
            arguments += *write.at, int(write.mode), write.reply or b""
            arguments += *_counted(write.records), *_counted(write.keys), *_counted(write.spare_keys)
        ((is_done, found),) = await self._call("write", {shard: arguments})
        pages = [Page(*page) for page in found]
        return Written(bool(is_done), list(map(page_after, pages, writes)) if is_done else pages)

    async def reply(self, log: str) -> bytes | None:
        return (await self._call_for(log, "reply"))[0] or None

    async def _live(self, most_of_each_shard: int) -> list[tuple[str, float]]:
        flat = [item for found in await self._call_all("conversations", most_of_each_shard) for item in found]
        live = [(name.decode(), float(used)) for name, used in zip(flat[::2], flat[1::2], strict=True)]
        return sorted(live, key=lambda entry: -entry[1])

    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        return (await self._live(limit))[:limit]

    async def delete(self, log: str) -> bool:
        return bool((await self._call_for(log, "delete"))[0])

    async def sweep(self) -> None:
        await self._call_all("sweep")
        # A shard holds the cap only for itself.
        for name, _ in (await self._live(self._limits.logs))[self._limits.logs :] if len(self._shards) > 1 else ():
            await self.delete(name)

    async def probe(self) -> None:
        await self._call_all("probe")

    async def recode(self, convert: Recode) -> None:
        for log in [name.decode() for names in await self._call_all("logs") for name in names]:
            (page,), reply = (await self.read([Position(log)], is_use=False)).pages, await self.reply(log)
            records = [convert(log, record) for record in page.records]
            await self._call_for(log, "recode", convert(reply_name(log), reply) if reply else b"", *_counted(records))

    async def close(self) -> None:
        await self._link.close()
