"""What the detector finds in a text, worked out once and remembered."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from sys import getsizeof

from maskwire.detect.decoding import View, unescape
from maskwire.detect.detector import Detector
from maskwire.detect.literals import SLICE, SURROGATE, KnownValues
from maskwire.detect.spans import DISTINCTIVE_NAME, Span, merge
from maskwire.masking.cuts import Cut, cut, splice
from maskwire.masking.placeholders import find_literals
from maskwire.masking.table import Want

LONGEST_LABELLED = 4096
_MAY_BE_ESCAPED = re.compile(r"[\\%&]|[^\x00-\x7f]")


def marker(want: Want) -> str:
    return f"[REDACTED:{want[0]}]"


def _not_within(spans: list[Span], covers: list[Span]) -> list[Span]:
    """The spans that lie inside none of `covers`, which are in order."""
    ends = [cover.end for cover in covers]
    return [span for span in spans if (at := bisect_left(ends, span.end)) == len(ends) or span.start < covers[at].start]


class Reading:
    """The findings of one text. It knows nothing of any conversation, so all of them can share it."""

    __slots__ = ("cuts", "digest", "literals", "spans", "text", "views")

    def __init__(self, text: str, spans: list[Span], views: Sequence[View], literals: list[Span]) -> None:
        self.text, self.spans, self.views, self.literals = text, spans, views, literals
        self.cuts: list[Cut] = cut(text, spans) if spans else []
        self.digest = b""

    def values(self) -> list[tuple[str, str]]:
        """Each value with its type: as it was cut, whole, and decoded."""
        values = [(want[1], want[0]) for _, _, want, _ in self.cuts]
        return values + self.other_spellings()

    def other_spellings(self) -> list[tuple[str, str]]:
        text, cuts = self.text, self.cuts
        names = (text[span.start : span.end] for span in self.spans if span.rule == DISTINCTIVE_NAME)
        parts = [(part, "PERSON") for name in names for part in name.split() if len(part) > 2 and part.isalpha()]
        if not self.views and [piece[:2] for piece in cuts] == [span[:2] for span in self.spans]:
            return parts
        whole = {text[start:end]: kind for start, end, kind, _ in self.spans}
        decoded = {unescape(value): kind for value, kind in whole.items() if _MAY_BE_ESCAPED.search(value)}
        pieces = {want[1] for _, _, want, _ in cuts}
        return [
            entry
            for entry in [*(whole | decoded).items(), *parts]
            if entry[0] not in pieces and not SURROGATE.search(entry[0])
        ]


class Reader:
    def __init__(self, detector: Detector, types: Collection[str], cache_bytes: int) -> None:
        self._detector = detector
        self._types = types
        # Two generations: the older is dropped whole when the younger fills half of the budget.
        self._young: dict[str | tuple[str, str], Reading] = {}
        self._old: dict[str | tuple[str, str], Reading] = {}
        self._room = self._generation = cache_bytes // 2

    def forget(self) -> None:
        self._young, self._old, self._room = {}, {}, self._generation

    def has_read(self, text: str, label: str) -> bool:
        return ((label, text) if label else text) in self._young

    def read(self, text: str, label: str = "") -> Reading:
        """`label` is the key under which the text stands in parsed JSON, a query or a header."""
        key = (label, text) if label else text
        reading = self._young.get(key)
        if reading is None:
            reading = self._old.get(key) or self._scan(text, label)
            size = getsizeof(text) + 400 * (1 + len(reading.cuts) + len(reading.literals))
            size += sum(40 * len(view.text) for view in reading.views)
            if size <= self._generation:
                if size > self._room:
                    self._old, self._young, self._room = self._young, {}, self._generation
                self._young[key] = reading
                self._room -= size
        return reading

    def _scan(self, text: str, label: str) -> Reading:
        spans, views = self._find(text, label)
        if literals := find_literals(text):
            spans = self._outside_placeholders(spans, literals)
        reading = Reading(text, spans, views, literals)
        digest = sha256(f"{label}\0".encode("utf-8", "surrogatepass"))
        for start in range(0, len(text), SLICE):
            digest.update(text[start : start + SLICE].encode("utf-8", "surrogatepass"))
        reading.digest = digest.digest()[:12]
        return reading

    def _find(self, text: str, label: str) -> tuple[list[Span], list[View]]:
        spans, views = self._detector.scan(text)
        if label and len(text) <= LONGEST_LABELLED:
            spans = merge([*spans, *self._under_label(text, label)])
        return spans, views

    def _under_label(self, text: str, label: str) -> Iterable[Span]:
        opening, closing = "「」" if '"' in text or "\\" in text else '""'
        lead = f'"{label[-80:]}": {opening}'
        for span in self._detector.scan(f"{lead}{text}{closing}")[0]:
            if span.start >= len(lead) and span.start - len(lead) < len(text):
                yield span._replace(start=span.start - len(lead), end=min(span.end - len(lead), len(text)))

    def _outside_placeholders(self, spans: list[Span], literals: list[Span]) -> list[Span]:
        """A keyword such as `email`, or a long number, is no finding inside one of our own placeholders."""
        return _not_within(spans, [literal for literal in literals if literal.type in self._types])

    def echoes(self, reading: Reading, known: Iterable[KnownValues]) -> list[Span]:
        """Known values that no rule found in this text."""
        text, spans = reading.text, reading.spans
        unexplained = splice(text, reading.cuts, lambda _: " ") if spans else text
        found = self._echoes(text, unexplained, spans, reading.views, known)
        return found and merge(self._outside_placeholders(self._detector.not_allowed(text, found), reading.literals))

    def _echoes(
        self, text: str, unexplained: str, spans: list[Span], views: Sequence[View], known: Iterable[KnownValues]
    ) -> list[Span]:
        found: list[Span] = []
        for values in known:
            found += values.find(text, unexplained)
            for view in views:
                found += (Span(*view.locate(span.start, span.end), *span[2:]) for span in values.find(view.text))
        return _not_within(found, spans) if found and spans else found

    def detect(self, text: str, label: str = "") -> list[Span]:
        """The findings of a text on its own, bare repeats of them included. Nothing is remembered."""
        spans, views = self._find(text, label)
        # The rules for these look at no label, so they have found every repeat already.
        labelled = [span for span in spans if span.type not in ("IP", "EMAIL") and span.rule != "phone-international"]
        if not labelled:
            return spans
        known = KnownValues()
        known.add(Reading(text, labelled, views, []).values())
        echoes = self._echoes(text, text, spans, views, [known])
        return merge([*spans, *self._detector.not_allowed(text, echoes)]) if echoes else spans

    def redact(self, text: str, label: str = "") -> str:
        return splice(text, cut(text, self.detect(text, label)), marker)
