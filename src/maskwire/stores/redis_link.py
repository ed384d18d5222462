"""Reaching Redis, whether it is one server, a primary that Sentinels watch, or a cluster."""

import asyncio
import os
import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha1
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster, Sentinel
from redis.asyncio.cluster import ClusterNode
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
REDIS_PORT, SENTINEL_PORT = 6379, 26379
# One retry replaces a connection that a restart left dead. A write that is repeated finds its own record in the way
# or, for a reply, a secret or a switch, says the same thing twice.
_OPTIONS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 1),
    "socket_connect_timeout": TIMEOUT_SECONDS,
    "socket_timeout": None,
}
# A Sentinel or a node that is silent must leave time for asking the next.
_SHORT_WAITS: dict[str, Any] = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), TIMEOUT_SECONDS / 3)
_CERTIFICATE_FAULT = re.compile(r"certificate verify failed: ([\w ,-]+)")

# The key of a stamp, and then the script's arguments.
ScriptCall = Sequence[str | bytes | float]


class _Address(NamedTuple):
    host: str
    port: int


def _several_hosts(url: str, default_port: int) -> tuple[list[_Address], dict[str, Any]]:
    """The hosts of `redis://USER:PASSWORD@HOST:PORT,HOST:PORT?OPTIONS`, and the options for connecting to each."""
    parts = urlsplit(url)
    login, _, hosts = parts.netloc.rpartition("@")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not all(address.hostname for address in addresses):
        raise ValueError
    options: dict[str, Any] = dict(parse_url(f"redis://{login}@any?{parts.query}"))
    del options["host"]
    options["ssl"] = parts.scheme.startswith("rediss")
    return [_Address(str(address.hostname), address.port or default_port) for address in addresses], options


def _through_sentinels(url: str) -> Redis:
    """The path is `/SERVICE/DB`, and the login is that of the primary."""
    service, _, database = urlsplit(url).path.strip("/").partition("/")
    if not service:
        raise SettingsError("store: expected redis+sentinel://HOST:PORT,HOST:PORT/SERVICE")
    addresses, options = _several_hosts(url, SENTINEL_PORT)
    own = {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    own |= {name: value for name, value in options.items() if name.startswith("ssl")}
    sentinels = Sentinel(addresses, sentinel_kwargs=own | _SHORT_WAITS)
    options |= {"db": int(database or 0), "max_connections": UNLIMITED}
    primary: Redis = sentinels.master_for(unquote(service), **_OPTIONS | options)
    return primary


def _cluster(url: str) -> RedisCluster:
    addresses, options = _several_hosts(url, REDIS_PORT)
    nodes = [ClusterNode(*address) for address in addresses]
    return RedisCluster(startup_nodes=nodes, max_connections=UNLIMITED, **_OPTIONS | _SHORT_WAITS | options)


def _check_tls_files(url: str) -> None:
    for name, path in parse_qsl(urlsplit(url).query):
        if name in ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile") and not os.access(path, os.R_OK):
            raise SettingsError(f"store: cannot read {path}, which {name} names")


def _cause(error: BaseException) -> str:
    """A message of the library's may quote the URL, so only what is recognised in it is passed on."""
    said = f"{error} {error.__cause__}"
    if re.search("certificate verify failed: (?:Hostname|IP address) mismatch", said):
        return "its certificate is for another host name"
    if fault := _CERTIFICATE_FAULT.search(said):
        return (
            f"its certificate is not trusted: {fault[1].partition(',')[0].strip()}. Give its CA as ?ssl_ca_certs=FILE"
        )
    if "CERTIFICATE_REQUIRED" in said:
        return "it asks for a client certificate: give ?ssl_certfile=FILE&ssl_keyfile=FILE"
    if isinstance(error, AuthenticationError | NoPermissionError):
        return "it refuses the user or the password"
    if isinstance(error, MasterNotFoundError):
        is_refused = "NoPermissionError" in said or "AuthenticationError" in said
        return "the Sentinels refuse the login" if is_refused else "no Sentinel names a primary for the service"
    if isinstance(error, RedisClusterException):
        return "none of its hosts answers as a node of a working cluster"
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
            _check_tls_files(url)
            if "+sentinel://" in url:
                self._client: Any = _through_sentinels(url)
            elif "," in urlsplit(url).netloc.rpartition("@")[2]:
                self._client = _cluster(url)
                return
            else:
                pool = BlockingConnectionPool.from_url(url, max_connections=CONNECTIONS, timeout=None, **_OPTIONS)
                self._client = Redis.from_pool(pool)
            self._client.connection_pool.make_connection()  # only now are the URL's options looked at
        except SettingsError:
            raise
        except (ValueError, TypeError, RedisError, RedisClusterException):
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
            self._client = _cluster(self._url)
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
