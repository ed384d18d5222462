"""The tools that a client declares with every request. Bytes that it has sent before are not parsed again."""

import secrets
from collections.abc import Hashable
from threading import Lock
from typing import NamedTuple

import msgspec
from cachetools import LRUCache

from maskwire.conversation.outline import Section
from maskwire.dialects import schemas
from maskwire.dialects.codec import Json, dumps, loads, member_as_written
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.resent import copy_of

# An agent and its helpers each have their own.
_SETS_PER_CLIENT = 4
# Tools are many short texts, whose objects take about this many times their bytes.
_EXPANSION = 12
_OPENING = 64
# It stands in for the tools while the rest is parsed. No client can know it.
_MARKER = secrets.randbits(62)


class Tools(NamedTuple):
    key: str
    written: bytes
    # Requests share it, so it is never changed.
    node: Json
    section: Section
    # As they go to the provider when nothing in them is masked.
    unmasked: msgspec.Raw


class Parsed(NamedTuple):
    body: Json
    written: bytes = b""
    # If they were recognised. The body then holds their shared node.
    tools: Tools | None = None


class SeenTools:
    def __init__(self, budget: int) -> None:
        self._cache: LRUCache[Hashable, tuple[Tools, ...]] = LRUCache(max(budget, 1), _size)
        self._lock = Lock()

    def of(self, client: Hashable) -> tuple[Tools, ...]:
        with self._lock:
            return self._cache.get(client, ())

    def parse(self, written: bytes, client: Hashable) -> Parsed:
        """Raises what `loads` does."""
        for tools in self.of(client):
            start = written.find(tools.written[:_OPENING])
            if start > 0 and written.startswith(tools.written, start):
                whole = memoryview(written)
                body = loads(b"".join([whole[:start], b"%d" % _MARKER, whole[start + len(tools.written) :]]))
                # Otherwise those bytes stood somewhere else, such as inside a message.
                if type(body) is dict and body.get(tools.key) == _MARKER:
                    body[tools.key] = tools.node
                    return Parsed(body, written, tools)
        return Parsed(loads(written), written)

    def remember(self, client: Hashable, parsed: Parsed, key: str, section: Section, dialect: Dialect) -> None:
        """To be called before anything is written into the body."""
        if not (written := member_as_written(parsed.written, key)):
            return
        widened = {key: copy_of(parsed.body[key])}
        for schema in dialect.strict_schemas(widened):
            schemas.widen(schema)
        tools = Tools(key, written, copy_of(parsed.body[key]), section, msgspec.Raw(dumps(widened[key])))
        latest = (tools, *self.of(client))[:_SETS_PER_CLIENT]
        if _size(latest) <= self._cache.maxsize:
            with self._lock:
                self._cache[client] = latest

    def forget(self) -> None:
        with self._lock:
            self._cache.clear()


def _size(sets: tuple[Tools, ...]) -> int:
    return _EXPANSION * sum(len(tools.written) for tools in sets)
