"""Logs in Redis or Redis Cluster, which replicas share. The logic is in redis.lua."""

import asyncio
from collections.abc import Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AskError, NoScriptError, RedisClusterException, RedisError

from maskwire.errors import SettingsError, StoreError
from maskwire.stores.backend import Backend, Limits, Page, Position, Read, Write, Written, page_after

STAMP_KEY = "{maskwire}:stamp"
SCRIPT = files(__package__).joinpath("redis.lua").read_text()
SCRIPT_SHA = sha1(SCRIPT.encode(), usedforsecurity=False).hexdigest()
TIMEOUT_SECONDS = 3
CONNECTIONS = 32


def _counted(items: Sequence[str] | Sequence[bytes]) -> tuple[int | str | bytes, ...]:
    """A list as the script reads it."""
    return len(items), *items


class RedisBackend(Backend):
    def __init__(self, limits: Limits, fingerprint: str, url: str) -> None:
        super().__init__(limits, fingerprint)
        self._url = url
        # One retry replaces a connection that a restart left dead. A write that is repeated finds its own record
        # in the way or, for a reply, a secret or a switch, says the same thing twice.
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

    async def _run_script(self, values: Sequence[object]) -> Any:
        client = self._client
        try:
            try:
                return await client.evalsha(SCRIPT_SHA, *values)
            except NoScriptError:
                return await client.eval(SCRIPT, *values)
        except RedisError as error:
            if isinstance(client, RedisCluster):
                raise
            # After a failover, open connections stay with the server that is now a replica.
            await client.connection_pool.disconnect(inuse_connections=False)
            if not isinstance(error, AskError):
                raise
        # Only a cluster redirects. Asking beforehand would take INFO, which managed users often lack.
        if self._client is client:
            self._client = RedisCluster.from_url(self._url, max_connections=10_000, **self._options)
        return await self._run_script(values)

    async def _call(self, operation: str, *arguments: str | bytes | int) -> Any:
        values = (1, STAMP_KEY, operation, self._stamp, *_counted(self._older_stamps), *self._limits, *arguments)
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                result = await self._run_script(values)
        except (RedisError, RedisClusterException, OSError) as error:
            is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            cause = "its certificate is not trusted" if is_untrusted else type(error).__name__
            raise StoreError(f"the Redis store is unavailable ({cause})") from None
        if isinstance(result, bytes):
            raise self._wrong_stamp(result.decode(errors="replace"))
        return result

    async def read(self, positions: Sequence[Position], keys: Sequence[str] = (), is_use: bool = True) -> Read:
        places: list[Any] = [part for at in positions for part in (at.log, at.seen, at.tag)]
        pages, logs = await self._call("read", int(is_use), len(positions), *places, *_counted(keys))
        index = {key: log.decode() for key, log in zip(keys, logs, strict=True) if log}
        return Read([Page(*page) for page in pages], index)

    async def write(self, writes: Sequence[Write]) -> Written:
        arguments: list[str | bytes | int] = [len(writes)]
        for write in writes:
            arguments += *write.at, int(write.mode), write.reply or b""
            arguments += *_counted(write.records), *_counted(write.keys), *_counted(write.spare_keys)
        is_done, found = await self._call("write", *arguments)
        pages = [Page(*page) for page in found]
        return Written(bool(is_done), list(map(page_after, pages, writes)) if is_done else pages)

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
