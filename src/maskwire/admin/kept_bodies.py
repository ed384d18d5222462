"""A request's bytes. An agent resends its history on every turn, so a turn keeps only what the next one lacks."""

BLOCK = 1 << 14


class KeptBody:
    __slots__ = ("_later", "_lent", "own")

    def __init__(self, body: bytes) -> None:
        # The body is the first `_lent` bytes of the later one, and then `own`.
        self._later: KeptBody | None = None
        self._lent, self.own = 0, body

    def share_with(self, later: "KeptBody") -> int:
        """Gives up the opening that both have, and says how many bytes that frees. Both must still be whole."""
        mine, at = memoryview(self.own), 0
        while at + BLOCK <= len(mine) and later.own.startswith(mine[at : at + BLOCK], at):
            at += BLOCK
        if at:
            self._later, self._lent, self.own = later, at, self.own[at:]
        return at

    def whole(self) -> bytes:
        pieces, missing, body = [self.own], self._lent, self._later
        while body and missing:
            if body._lent < missing:
                pieces.append(body.own[: missing - body._lent])
                missing = body._lent
            body = body._later
        return b"".join(reversed(pieces))
