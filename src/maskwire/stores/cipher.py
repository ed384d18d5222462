"""Encryption of everything that a store holds."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from maskwire.errors import DamagedError
from maskwire.masking.digests import Digests
from maskwire.stores.backend import TAG

KEY_BYTES = 32


class Cipher:
    """AES-256-GCM. A record opens only under the name of the log that it was written for.

    A key that was rotated has a second half: the key for lookups, as the store's first key gave it. Ids, the index
    and stable placeholders are hashes under that one, so they outlast every rotation.
    """

    def __init__(self, key: bytes) -> None:
        def derive(purpose: bytes) -> bytes:
            return HKDF(SHA256(), KEY_BYTES, salt=None, info=b"maskwire " + purpose).derive(key[:KEY_BYTES])

        self._aead = AESGCM(derive(b"records"))
        inherited = key[KEY_BYTES:]
        self._lookup_key = inherited or derive(b"lookups")
        self.digests = Digests(self._lookup_key)
        self.fingerprint = self.digests.of("fingerprint", *[derive(b"fingerprint").hex()] * bool(inherited))

    def successor(self) -> bytes:
        return os.urandom(KEY_BYTES) + self._lookup_key

    def encrypt(self, owner: str, content: bytes) -> bytes:
        nonce = os.urandom(TAG)
        return nonce + self._aead.encrypt(nonce, content, owner.encode())

    def decrypt(self, owner: str, record: bytes) -> bytes:
        try:
            return self._aead.decrypt(record[:TAG], record[TAG:], owner.encode())
        except (InvalidTag, ValueError):
            log = owner.rpartition(":")[2]
            raise DamagedError(
                f"a record in the store is damaged; `maskwire forget {log}` drops its conversation"
            ) from None
