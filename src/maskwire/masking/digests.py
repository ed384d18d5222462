"""Keyed hashes, which stand in wherever a credential, a name or a value must be looked up."""

from hashlib import blake2b


class Digests:
    def __init__(self, key: bytes) -> None:
        self._keyed = blake2b(key=key, digest_size=12)

    def of(self, *parts: str) -> str:
        digest = self._keyed.copy()
        for part in parts:
            digest.update(f"{len(part)}:{part}".encode("utf-8", "surrogatepass"))
        return digest.hexdigest()

    def of_value(self, text: str) -> str:
        """What tables and lists hold in place of a value. This is a stored format."""
        return self.of("value", text)
