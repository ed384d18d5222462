"""A stream that is one JSON array. Its elements are restored as events would be."""

import re

from maskwire.dialects.dialect import Events
from maskwire.dialects.reply import Reply
from maskwire.dialects.stream import Stream
from maskwire.errors import MaskwireError, ProviderError

_STRUCTURE = re.compile(rb'[{}"\]]')
_REST_OF_STRING = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)


class ArrayStream(Stream):
    def __init__(self, events: Events, reply: Reply, limit: int) -> None:
        super().__init__(events, reply, limit)
        self._unread = bytearray()
        # How far `_unread` has been scanned, and what is open there.
        self._position = self._depth = 0
        self._in_string = self._has_opened = self._is_complete = False

    def _split(self, chunk: bytes, out: list[bytes]) -> None:
        self._unread += chunk
        while end := self._end_of_element():
            element = bytes(self._unread[self._unread.index(b"{") : end])
            del self._unread[:end]
            self._position, frames = 0, list[bytes]()
            # JSON has no line break inside a string.
            self._event([b"data: " + b"".join(element.splitlines())], 0, b"data: ", frames)
            out.append(self._as_elements(b"".join(frames)))
        if len(self._unread) > self._limit:
            raise ProviderError("an event from the provider is larger than MASKWIRE_MAX_BODY_MB")

    def _end_of_element(self) -> int:
        """0 while the next one is incomplete."""
        data = self._unread
        while True:
            if self._in_string:
                self._position = _REST_OF_STRING.match(data, self._position).end()  # type: ignore[union-attr]
                if not data.startswith(b'"', self._position):
                    return 0
                self._position, self._in_string = self._position + 1, False
            mark = _STRUCTURE.search(data, self._position)
            if not mark:
                self._position = len(data)
                return 0
            character, self._position = bytes(mark[0]), mark.end()
            self._in_string = character == b'"'
            self._depth += (character == b"{") - (character == b"}")
            self._is_complete = character == b"]" and not self._depth
            if character == b"}" and not self._depth:
                return self._position

    def _as_elements(self, frames: bytes) -> bytes:
        elements = []
        for frame in filter(None, frames.split(b"\n\n")):
            elements.append((b",\r\n" if self._has_opened else b"[") + frame.removeprefix(b"data: "))
            self._has_opened = True
        return b"".join(elements)

    def finish(self) -> bytes:
        if not self._is_complete or self.failure:
            return self.fail(ProviderError("the provider's stream ended before the reply was complete"))
        return self._as_elements(self._close((), {})) + (b"]" if self._has_opened else b"[]")

    def fail(self, error: MaskwireError) -> bytes:
        return b"" if self.failure else self._as_elements(super().fail(error)) + b"]"
