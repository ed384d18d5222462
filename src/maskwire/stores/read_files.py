"""What was read from pictures and documents, so that a restart or another replica need not read them again."""

from maskwire.errors import DamagedError
from maskwire.stores.backend import FILE, Backend, Mode, Position, Write
from maskwire.stores.cipher import Cipher

LARGEST = 16 << 20


class ReadFiles:
    """Each file has a log with one record. It expires as a conversation does, and goes with any that is forgotten."""

    def __init__(self, backend: Backend, cipher: Cipher) -> None:
        self._backend, self._cipher = backend, cipher

    def log_of(self, key: bytes) -> str:
        return FILE + self._cipher.digests.of("file", key.hex())

    async def load(self, key: bytes) -> bytes | None:
        log = self.log_of(key)
        (page,) = (await self._backend.read([Position(log)])).pages
        try:
            return self._cipher.decrypt(log, page.records[0]) if page.records else None
        except DamagedError:
            await self._backend.delete(log)
            return None

    async def save(self, key: bytes, content: bytes) -> None:
        log = self.log_of(key)
        if len(content) <= LARGEST:
            await self._backend.write([Write(Position(log), [self._cipher.encrypt(log, content)], Mode.APPEND_NEXT)])
