"""The messages that a client sent last time. An agent sends them all again, and they need not be walked."""

from collections.abc import Hashable, Sequence
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from maskwire.conversation.outline import Section
from maskwire.dialects.codec import Json

# A shorter body is walked faster than it is remembered.
SHORTEST_BODY = 1 << 13
# Its texts, their masked forms and the objects around them take about this many times a body's size.
EXPANSION = 4


class Walked(NamedTuple):
    # A copy that masking does not change. It shares its strings with the section.
    node: Json
    # None where there was nothing to read, or a file, which each request must handle for itself.
    section: Section | None


def copy_of(node: Json) -> Json:
    if type(node) is dict:
        return {key: copy_of(child) if type(child) in (dict, list) else child for key, child in node.items()}
    if type(node) is list:
        return [copy_of(child) for child in node]
    return node


class _Remembered(NamedTuple):
    walked: Sequence[Walked]
    size: int


class Resent:
    """It only saves time: a node is taken for an earlier one only if the two are equal."""

    def __init__(self, budget: int) -> None:
        self._cache: LRUCache[Hashable, _Remembered] = LRUCache(max(budget, 1), lambda entry: entry.size)
        self._lock = Lock()

    def recall(self, key: Hashable) -> Sequence[Walked]:
        with self._lock:
            entry = self._cache.get(key)
        return entry.walked if entry else ()

    def remember(self, key: Hashable, walked: Sequence[Walked], body_size: int) -> None:
        if EXPANSION * body_size <= self._cache.maxsize:
            with self._lock:
                self._cache[key] = _Remembered(walked, EXPANSION * body_size)

    def forget(self) -> None:
        with self._lock:
            self._cache.clear()
