"""Encryption of everything that a store holds."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from maskwire.errors import DamagedError
from maskwire.masking.digests import Digests
from maskwire.stores.backend import TAG


class Cipher:
    """AES-256-GCM. A record opens only under the name of the log that it was written for."""

    def __init__(self, key: bytes) -> None:
        def derive(purpose: bytes) -> bytes:
            return HKDF(SHA256(), 32, salt=None, info=b"maskwire " + purpose).derive(key)

        self._aead = AESGCM(derive(b"records"))
        self.digests = Digests(derive(b"lookups"))
        self.fingerprint = self.digests.of("fingerprint")

    def encrypt(self, owner: str, content: bytes) -> bytes:
        nonce = os.urandom(TAG)
        return nonce + self._aead.encrypt(nonce, content, owner.encode())

    def decrypt(self, owner: str, record: bytes) -> bytes:
        try:
            return self._aead.decrypt(record[:TAG], record[TAG:], owner.encode())
        except (InvalidTag, ValueError):
            raise DamagedError(
                "a record in the store is damaged or belongs elsewhere; `maskwire forget` drops its conversation"
            ) from None
