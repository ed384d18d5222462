"""One-way redaction of a text that comes in pieces."""

from collections import Counter
from collections.abc import Sequence

from maskwire.detect.spans import Span
from maskwire.masking.cuts import cut, redacted
from maskwire.masking.reading import Reader

# Text already written is scanned again with what follows: a label may end one block and its value begin the next.
CONTEXT = 4096
LONGEST_LINE = 16 << 20


class Redactor:
    """Works on whole lines."""

    def __init__(self, reader: Reader, counts: Counter[str]) -> None:
        self._reader, self._counts = reader, counts
        self._held: list[str] = []
        self._held_length = 0
        self._context = self._header = ""

    def feed(self, chunk: str) -> str:
        end = chunk.rfind("\n") + 1
        if not end and self._held_length > LONGEST_LINE:
            end = (
                max(chunk.rfind(mark) + 1 for mark in ("},{", '","', ". ", "\r")) or chunk.rfind(" ") + 1 or len(chunk)
            )
        if not end:
            self._held.append(chunk)
            self._held_length += len(chunk)
            return ""
        block, self._held, self._held_length = "".join([*self._held, chunk[:end]]), [chunk[end:]], len(chunk) - end
        return self._redact(block)

    def flush(self) -> str:
        block, self._held, self._held_length = "".join(self._held), [], 0
        return self._redact(block)

    def _redact(self, text: str) -> str:
        if not text:
            return ""
        offset, whole = len(self._context), self._context + text
        spans = self._reader.detect(whole)
        self._keep_context(whole, spans)
        if offset:
            spans = [
                Span(max(start - offset, 0), end - offset, kind, rule)
                for start, end, kind, rule in spans
                if end > offset
            ]
        self._counts.update([span.type for span in spans])
        return redacted(text, cut(text, spans))

    def _keep_context(self, text: str, spans: Sequence[Span]) -> None:
        if not self._context:
            self._header = text[: text.find("\n", 0, CONTEXT) + 1]
        if len(text) > CONTEXT:
            # The line that names a table's columns, or opens a key, stays in view however long that goes on.
            rules = {span.rule for span in spans}
            if "private-key" in rules and (begin := text.rfind("-----BEGIN ")) > text.rfind("-----END "):
                self._header = text[begin : text.find("\n", begin, begin + CONTEXT) + 1]
            elif any(rule.endswith(" in table") for rule in rules):
                self._header = self._last_header(text, spans) or self._header
            text = self._header + text[text.find("\n", -CONTEXT, -1) + 1 or -CONTEXT :]
        self._context = text

    def _last_header(self, text: str, spans: Sequence[Span]) -> str:
        """Upwards from the last cell that was found, the first line that names a column."""
        end = next(span.start for span in reversed(spans) if span.rule.endswith(" in table"))
        starts = [span.start for span in spans]
        while (end := text.rfind("\n", 0, end)) > 0:
            start = text.rfind("\n", 0, end) + 1
            while starts and starts[-1] > end:
                starts.pop()
            if (not starts or starts[-1] < start) and self._reader.mentions_label(text[start:end]):
                return text[start : end + 1]
        return ""
