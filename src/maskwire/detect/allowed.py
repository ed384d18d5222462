"""What the user has said is never to be masked."""

import fnmatch
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from itertools import accumulate

from maskwire.detect.literals import Keywords
from maskwire.detect.spans import Span

WILDCARD = "*"


def _as_regex(pattern: str) -> str:
    """Only `*` is special. `fnmatch` writes it so that many of them still take linear time."""
    return fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", pattern))


class Allowed:
    """A finding passes if it lies within a phrase, if a pattern matches all of it, or if `is_listed` knows it."""

    def __init__(self, entries: Collection[str], is_listed: Callable[[str], bool] | None = None) -> None:
        self.entries, self.is_listed = entries, is_listed
        self._phrases = Keywords(entries) if entries else None
        patterns = [_as_regex(entry) for entry in entries if WILDCARD in entry]
        self._patterns = re.compile("|".join(patterns), re.IGNORECASE) if patterns else None

    def __bool__(self) -> bool:
        return bool(self.entries or self.is_listed)

    def others(self, text: str, spans: Iterable[Span]) -> list[Span]:
        """The spans that do not pass."""
        phrases = sorted(self._phrases(text)) if self._phrases else []
        starts = [span.start for span in phrases]
        reach = [0, *accumulate((span.end for span in phrases), max)]
        rest = [span for span in spans if reach[bisect_right(starts, span.start)] < span.end]
        if self._patterns or self.is_listed:
            return [span for span in rest if not self._passes_whole(text[span.start : span.end], span)]
        return rest

    def _passes_whole(self, value: str, span: Span) -> bool:
        if self.is_listed and self.is_listed(value):
            return True
        # People choose passwords, so one may fit a pattern that was meant for something else.
        is_chosen = span.type == "SECRET" and span.rule.startswith(("password", "known-value"))
        return bool(self._patterns and not is_chosen and self._patterns.match(value))
