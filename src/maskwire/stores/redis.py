"""Logs in Redis or Redis Cluster, which replicas share. The logic is in redis.lua."""

import asyncio
from collections.abc import Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, RedisClusterException, RedisError

from maskwire.errors import SettingsError, StoreError
from maskwire.stores.backend import Backend, Limits, Page, Step

STAMP_KEY = "{maskwire}:stamp"
SCRIPT = files(__package__).joinpath("redis.lua").read_text()
SCRIPT_SHA = sha1(SCRIPT.encode(), usedforsecurity=False).hexdigest()
TIMEOUT_SECONDS = 3
CONNECTIONS = 32


class RedisBackend(Backend):
    def __init__(self, limits: Limits, stamp: str, url: str) -> None:
        super().__init__(limits, stamp)
        self._url = url
        # One retry replaces a connection that a restart left dead. Appending a record twice changes nothing.
        self._options: dict[str, Any] = {
            "retry": Retry(NoBackoff(), 1),
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "socket_timeout": None,
        }
        try:
            self._client: Any = Redis.from_pool(
                BlockingConnectionPool.from_url(url, max_connections=CONNECTIONS, timeout=None, **self._options)
            )
        except ValueError:
            raise SettingsError("store: not a valid Redis URL") from None
        self._probed = False
        self._probing = asyncio.Lock()

    async def _probe(self) -> None:
        async with self._probing:
            if not self._probed and (await self._client.info("cluster")).get("cluster_enabled"):
                await self._client.aclose()
                self._client = RedisCluster.from_url(self._url, max_connections=10_000, **self._options)
            self._probed = True

    async def _call(self, operation: str, *arguments: str | bytes | int) -> Any:
        values = (1, STAMP_KEY, operation, self._stamp, self._limits.logs, self._limits.idle_seconds, *arguments)
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                if not self._probed:
                    await self._probe()
                try:
                    result = await self._client.evalsha(SCRIPT_SHA, *values)
                except NoScriptError:
                    result = await self._client.eval(SCRIPT, *values)
        except (RedisError, RedisClusterException, OSError) as error:
            raise StoreError(f"the Redis store is unavailable ({type(error).__name__})") from None
        if isinstance(result, bytes):
            raise self._wrong_stamp(result.decode(errors="replace"))
        return result

    async def exchange(self, steps: Sequence[Step]) -> list[Page]:
        arguments: list[str | bytes | int] = []
        for step in steps:
            arguments += step.log, step.seen, step.tag, int(step.replace), int(step.touch), step.reply or b""
            for items in (step.records, step.links, step.follow):
                arguments += len(items), *items
        return [
            Page(name.decode(), start, records) for name, start, records in await self._call("exchange", *arguments)
        ]

    async def reply(self, log: str) -> bytes | None:
        return (await self._call("reply", log))[0] or None

    async def conversations(self, limit: int) -> list[tuple[str, float]]:
        flat = await self._call("conversations", limit)
        return [(name.decode(), float(used)) for name, used in zip(flat[::2], flat[1::2], strict=True)]

    async def delete(self, log: str) -> bool:
        return bool((await self._call("delete", log))[0])

    async def sweep(self) -> None:
        await self._call("sweep")

    async def close(self) -> None:
        await self._client.aclose()
