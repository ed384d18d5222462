"""One-way redaction of a stream of bytes."""

from collections import Counter

from maskwire.detect.literals import SURROGATE
from maskwire.detect.rules.tables import last_header
from maskwire.detect.spans import Span
from maskwire.masking.cuts import cut, redacted
from maskwire.masking.reading import Reader

# Text already written is scanned again with what follows: a label may end one block and its value begin the next.
CONTEXT = 4096
LONGEST_LINE = 16 << 20


class Redactor:
    """Works on whole lines. Bytes that are not UTF-8 pass unchanged."""

    def __init__(self, reader: Reader, counts: Counter[str]) -> None:
        self._reader, self._counts = reader, counts
        self._held = bytearray()
        self._context = self._header = ""
        self.saw_other_encoding = False

    def feed(self, chunk: bytes) -> bytes:
        self._held += chunk
        end = self._held.rfind(b"\n", len(self._held) - len(chunk)) + 1
        if not end and len(self._held) > LONGEST_LINE:
            end = max(self._held.rfind(mark) + len(mark) - 1 for mark in (b"},{", b'","', b". ", b"\r"))
            end = end if end > LONGEST_LINE // 2 else self._held.rfind(b" ") + 1 or len(self._held)
        block = self._held[:end]
        del self._held[:end]
        return self._redact(block)

    def flush(self) -> bytes:
        block, self._held = self._held, bytearray()
        return self._redact(block)

    def _redact(self, block: bytearray) -> bytes:
        if not block:
            return b""
        text, context = block.decode(errors="surrogateescape"), self._context
        self.saw_other_encoding |= not text.isascii() and bool(SURROGATE.search(text))
        spans, offset = self._reader.detect(context + text), len(context)
        if offset:
            spans = [
                Span(max(start - offset, 0), end - offset, kind, rule)
                for start, end, kind, rule in spans
                if end > offset
            ]
        self._counts.update([span.type for span in spans])
        self._keep_context(context + text, {span.rule for span in spans})
        return redacted(text, cut(text, spans)).encode(errors="surrogateescape")

    def _keep_context(self, text: str, rules: set[str]) -> None:
        if not self._context:
            self._header = text[: text.find("\n", 0, CONTEXT) + 1]
        if len(text) > CONTEXT:
            # The line that names a table's columns, or opens a key, stays in view however long that goes on.
            if "private-key" in rules and (begin := text.rfind("-----BEGIN ")) > text.rfind("-----END "):
                self._header = text[begin : text.find("\n", begin, begin + CONTEXT) + 1]
            elif any(rule.endswith("-column") for rule in rules):
                self._header = last_header(text) or self._header
            text = self._header + text[text.find("\n", -CONTEXT, -1) + 1 or -CONTEXT :]
        self._context = text
