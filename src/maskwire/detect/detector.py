"""Rules, decoding, users' recognisers and the allow list, put together."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from maskwire.detect.decoding import ENCODED, ESCAPED, View, base64_text
from maskwire.detect.literals import Keywords
from maskwire.detect.rule import Rule
from maskwire.detect.rules import RULES
from maskwire.detect.scanner import Scanner, soften
from maskwire.detect.spans import Recogniser, Span, merge

DECODING_DEPTH = 2


@lru_cache(maxsize=16)
def _scanner(types: frozenset[str], regions: frozenset[str]) -> Scanner:
    def wanted(rule: Rule) -> bool:
        return rule.type in types and (not rule.region or not regions or rule.region in regions)

    return Scanner([*filter(wanted, RULES), ESCAPED, ENCODED])


class Detector:
    def __init__(
        self,
        types: Collection[str],
        regions: Collection[str] = (),
        recognisers: Sequence[Recogniser] = (),
        allow: Collection[str] = (),
    ) -> None:
        self._scanner = _scanner(frozenset(types), frozenset(regions))
        self._recognisers = recognisers
        self._allowed = Keywords(allow) if allow else None

    def scan(self, text: str) -> tuple[list[Span], list[View]]:
        """The findings in order, and the decoded stretches, in which known values may hide too."""
        views: list[View] = []
        spans = self._find(text, DECODING_DEPTH, views)
        return (merge(spans) if len(spans) > 1 else spans), views

    def _find(self, text: str, depth: int, views: list[View]) -> list[Span]:
        plain = soften(text)
        spans = []
        for span in self._scanner.scan(plain):
            if span.type:
                spans.append(span)
            elif depth and span.rule == ESCAPED.id:
                view = View(text, span.start, span.end)
                views.append(view)
                spans += (
                    Span(*view.locate(inner.start, inner.end), inner.type, inner.rule)
                    for inner in self._find(view.text, depth - 1, [])
                    if view.escape_near(inner.start, inner.end)
                )
            elif depth and (decoded := base64_text(plain[span.start : span.end])):
                for inner in self._find(decoded, depth - 1, [])[:1]:
                    spans.append(Span(span.start, span.end, inner.type, f"{inner.rule} in base64"))
        for recognise in self._recognisers:
            spans += recognise(text)
        return self.not_allowed(text, spans) if spans and self._allowed else spans

    def not_allowed(self, text: str, spans: Iterable[Span]) -> list[Span]:
        allowed = sorted(self._allowed(text)) if self._allowed else []
        starts = [span.start for span in allowed]
        reach = [0, *accumulate((span.end for span in allowed), max)]
        return [span for span in spans if reach[bisect_right(starts, span.start)] < span.end]
