"""Reading files and making their masked copies, each only once."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import msgspec
from cachetools import LRUCache

from maskwire.attachments.content import Draw, MaskedPicture, Part, Piece, Read, UnreadableError
from maskwire.attachments.covers import covers_for
from maskwire.attachments.document import Document
from maskwire.attachments.text import is_mail, text_in
from maskwire.attachments.workers import Workers
from maskwire.detect.files import type_of_file
from maskwire.masking.edits import Edit, apply_edits

_LARGE = 1 << 18
_SMALLEST_CACHE = 16 << 20


@dataclass
class File:
    """`load` decodes `source`, and is not called for a file that was seen before."""

    source: str | bytes
    load: Callable[[], bytes]
    is_called_mail: bool = False

    @cached_property
    def key(self) -> bytes:
        source = self.source.encode(errors="replace") if isinstance(self.source, str) else self.source
        return sha256(source).digest() + bytes([self.is_called_mail])


# Gives the encoded parts of a file that was read before a restart, by the file's key.
LoadStored = Callable[[bytes], Awaitable[bytes | None]]


def _size(entry: Document | str) -> int:
    return entry.size if isinstance(entry, Document) else 1000


def _size_of_copy(pieces: list[Piece]) -> int:
    return 1000 + sum(len(piece if isinstance(piece, str) else piece.base64) for piece in pieces)


class Attachments:
    def __init__(self, cache_mb: int, only_text: bool = False, report: Callable[[str], None] | None = None) -> None:
        self._workers, self._only_text = Workers(report), only_text
        self._room = max(cache_mb << 20, _SMALLEST_CACHE)
        # A string is the reason why the file could not be read.
        self._documents: LRUCache[bytes, Document | str] = LRUCache(self._room, _size)
        self._copies: LRUCache[tuple[bytes, tuple[Edit, ...]], list[Piece]] = LRUCache(self._room, _size_of_copy)

    async def read(self, file: File, load_stored: LoadStored | None = None) -> Document:
        key = await asyncio.to_thread(lambda: file.key) if len(file.source) > _LARGE else file.key
        entry = self._documents.get(key)
        if entry is None:
            try:
                entry = await self._read(file, load_stored)
            except UnreadableError as cause:
                entry = str(cause)
            if _size(entry) <= self._room:
                self._documents[key] = entry
        if isinstance(entry, str):
            raise UnreadableError(entry)
        return entry

    async def _read(self, file: File, load_stored: LoadStored | None) -> Document:
        if load_stored and not self._only_text and (stored := await load_stored(file.key)):
            document = await asyncio.to_thread(lambda: Document(msgspec.msgpack.decode(stored, type=list[Part])))
            document.is_stored = True
            return document
        data = await asyncio.to_thread(file.load)
        if not type_of_file(data) and not file.is_called_mail and not is_mail(data):
            return Document([Part(await asyncio.to_thread(text_in, data))], is_plain_text=True)
        if self._only_text:
            raise UnreadableError("it is not text, and MASKWIRE_ATTACHMENTS is not mask")
        answer = await self._workers.run(Read(data, file.is_called_mail))
        return await asyncio.to_thread(Document, answer.parts)

    async def masked(self, file: File, document: Document, edits: Sequence[Edit]) -> list[Piece]:
        key = (file.key, tuple(edits))
        copy = self._copies.get(key)
        if copy is None:
            copy = []
            for part, own in zip(document.parts, document.edits_by_part(edits), strict=True):
                text = apply_edits(part.text, own)
                if picture := part.picture:
                    drawn = await self._workers.run(Draw(picture.data or file.load(), covers_for(picture, own)))
                    copy.append(MaskedPicture(picture.media_type, base64.b64encode(drawn.data).decode(), text))
                else:
                    copy.append(text)
            if _size_of_copy(copy) <= self._room:
                self._copies[key] = copy
        return copy

    def forget(self) -> None:
        self._documents.clear()
        self._copies.clear()

    async def close(self) -> None:
        await self._workers.close()
