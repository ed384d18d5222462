"""What became of each request, in counts and never in values."""

import secrets
import time
from collections.abc import Mapping

import msgspec


def spell_counts(counts: Mapping[str, int]) -> str:
    return ",".join([f"{kind}={count}" for kind, count in sorted(counts.items())])


class Receipt(msgspec.Struct, tag="request", tag_field="event"):
    endpoint: str
    time: float = msgspec.field(default_factory=time.time)
    conversation: str = ""
    status: int = 0
    counts: dict[str, int] = {}
    # enforce, monitor or off
    mode: str = "enforce"
    added_ms: float = 0.0
    unknown_placeholders: int = 0
    error: str = ""
    id: str = msgspec.field(default_factory=lambda: "r" + secrets.token_hex(8))
    # The bytes of the body that was read and sent.
    size: int = 0

    def headers(self) -> list[tuple[bytes, bytes]]:
        headers = [(b"x-mask-request-id", self.id.encode())]
        if not self.conversation:
            return headers
        headers += [
            (b"x-mask-conversation-id", self.conversation.encode()),
            (b"x-mask-counts", spell_counts(self.counts).encode()),
        ]
        return headers if self.mode == "enforce" else [*headers, (b"x-mask-mode", self.mode.encode())]

    def line(self) -> str:
        found = spell_counts(self.counts) or "nothing"
        what = f"masked {found}" if self.mode == "enforce" else f"NOT MASKED ({self.mode}): sent {found} in the clear"
        parts = [
            self.endpoint,
            str(self.status),
            f"{self.conversation} {what} +{self.added_ms:.1f}ms" if self.conversation else "",
        ]
        if self.unknown_placeholders:
            parts.append(f"unknown_placeholders={self.unknown_placeholders}")
        return " ".join(filter(None, [*parts, self.error]))
