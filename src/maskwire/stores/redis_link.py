"""Reaching Redis, whether it is one server, a primary that Sentinels watch, or a cluster."""

import asyncio
import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha1
from importlib.resources import files
from typing import Any
from urllib.parse import unquote, urlsplit

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster, Sentinel
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import MasterNotFoundError
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoPermissionError, NoScriptError, RedisClusterException, RedisError

from maskwire.errors import SettingsError, StoreError

SCRIPT = files(__package__).joinpath("redis.lua").read_text()
SCRIPT_SHA = sha1(SCRIPT.encode(), usedforsecurity=False).hexdigest()
TIMEOUT_SECONDS = 3
CONNECTIONS = 32
# Pools that cannot make a caller wait must never run out.
UNLIMITED = 10_000
SENTINEL_PORT = 26379
# One retry replaces a connection that a restart left dead. A write that is repeated finds its own record in the way
# or, for a reply, a secret or a switch, says the same thing twice.
_OPTIONS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 1),
    "socket_connect_timeout": TIMEOUT_SECONDS,
    "socket_timeout": None,
}
_CERTIFICATE_FAULT = re.compile(r"certificate verify failed: ([\w ,-]+)")

# The key of a stamp, and then the script's arguments.
ScriptCall = Sequence[str | bytes | float]


def _through_sentinels(url: str) -> Redis:
    """`redis+sentinel://USER:PASSWORD@HOST:PORT,HOST:PORT/SERVICE/DB`, where the login is that of the primary."""
    parts = urlsplit(url)
    login, _, hosts = parts.netloc.rpartition("@")
    service, _, database = parts.path.strip("/").partition("/")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not service or not all(address.hostname for address in addresses):
        raise SettingsError("store: expected redis+sentinel://HOST:PORT,HOST:PORT/SERVICE")
    options: dict[str, Any] = dict(parse_url(f"redis://{login}@primary/{database}?{parts.query}"))
    del options["host"]
    options["ssl"] = parts.scheme.startswith("rediss")
    own = {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    own |= {name: value for name, value in options.items() if name.startswith("ssl")}
    # A Sentinel that is silent must leave time for asking the next.
    own |= dict.fromkeys(("socket_timeout", "socket_connect_timeout"), TIMEOUT_SECONDS / 4)
    sentinels = Sentinel([(str(at.hostname), at.port or SENTINEL_PORT) for at in addresses], sentinel_kwargs=own)
    primary: Redis = sentinels.master_for(unquote(service), max_connections=UNLIMITED, **_OPTIONS | options)
    return primary


def _cause(error: BaseException) -> str:
    """A message of the library's may quote the URL, so only what is recognised in it is passed on."""
    said = f"{error} {error.__cause__}"
    if fault := _CERTIFICATE_FAULT.search(said):
        return (
            f"its certificate is not trusted: {fault[1].partition(',')[0].strip()}. Give its CA as ?ssl_ca_certs=FILE"
        )
    if "CERTIFICATE_REQUIRED" in said:
        return "it asks for a client certificate: give ?ssl_certfile=FILE&ssl_keyfile=FILE"
    if isinstance(error, AuthenticationError | NoPermissionError):
        return "it refuses the user or the password"
    if isinstance(error, MasterNotFoundError):
        return "no Sentinel names a primary for the service"
    if isinstance(error, ssl.SSLError) or "[SSL" in said:
        return "TLS failed"
    return type(error).__name__


@contextmanager
def _as_store_errors() -> Iterator[None]:
    try:
        yield
    except (RedisError, RedisClusterException, OSError) as error:
        raise StoreError(f"the Redis store is unavailable ({_cause(error)})") from None


class RedisLink:
    def __init__(self, url: str) -> None:
        self._url = url
        try:
            if "+sentinel://" in url:
                self._client: Any = _through_sentinels(url)
            else:
                pool = BlockingConnectionPool.from_url(url, max_connections=CONNECTIONS, timeout=None, **_OPTIONS)
                self._client = Redis.from_pool(pool)
            self._client.connection_pool.make_connection()  # only now are the URL's options looked at
        except SettingsError:
            raise
        except (ValueError, TypeError, RedisError):
            raise SettingsError("store: not a valid Redis URL") from None

    async def join_cluster(self) -> bool:
        """Whether the server is a node of a cluster. From then on, calls go to the node that has their key."""
        client = self._client
        if isinstance(client, RedisCluster):
            return True
        with _as_store_errors():
            async with asyncio.timeout(TIMEOUT_SECONDS):
                # Any user may ask this, whereas managed users often lack INFO.
                hello = await client.execute_command("HELLO", client.get_connection_kwargs().get("protocol") or 3)
        if b"cluster" not in (hello.values() if isinstance(hello, dict) else hello):
            return False
        if self._client is client:
            self._client = RedisCluster.from_url(self._url, max_connections=UNLIMITED, **_OPTIONS)
            await client.aclose()
        return True

    async def run(self, calls: Sequence[ScriptCall]) -> list[Any]:
        """Several calls go in one round trip to each node. All of them may be made twice."""
        with _as_store_errors():
            async with asyncio.timeout(TIMEOUT_SECONDS):
                try:
                    return await self._send("EVALSHA", SCRIPT_SHA, calls)
                except NoScriptError:
                    return await self._send("EVAL", SCRIPT, calls)

    async def _send(self, command: str, script: str, calls: Sequence[ScriptCall]) -> list[Any]:
        client = self._client
        try:
            if len(calls) == 1:
                return [await client.execute_command(command, script, 1, *calls[0])]
            pipeline = client.pipeline()
            for call in calls:
                pipeline.execute_command(command, script, 1, *call)
            return list(await pipeline.execute())
        except RedisError as error:
            # After a failover, open connections stay with the server that is now a replica.
            if not isinstance(client, RedisCluster) and not isinstance(error, NoScriptError):
                await client.connection_pool.disconnect(inuse_connections=False)
            raise

    async def close(self) -> None:
        if sentinels := getattr(getattr(self._client, "connection_pool", None), "sentinel_manager", None):
            await sentinels.aclose()
        await self._client.aclose()
