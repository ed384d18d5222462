"""What is left of a text without the findings of the rules. Only there can a known value add anything."""

from bisect import bisect_left
from collections.abc import Sequence


class Unexplained:
    """`starts` and `ends` are those of the findings, which are in order and apart."""

    __slots__ = ("_ends", "_starts", "borders", "text")

    def __init__(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        self._starts, self._ends = [*starts, len(text)], [*ends, len(text)]
        # Between the values of an export the same few gaps recur, and each is needed once.
        gaps = dict.fromkeys([text[end:start] for end, start in zip([0, *ends], self._starts, strict=True)])
        self.text = " ".join(gaps)
        # A value of which a rule has found only a part holds one of these characters.
        self.borders = {gap[:1] for gap in gaps} | {gap[-1:] for gap in gaps}

    def reaching_into(self, occurrences: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """Those that lie within no finding. Each is a start and the string that stands there."""
        starts, ends = self._starts, self._ends
        return [(at, string) for at, string in occurrences if at < starts[bisect_left(ends, at + len(string))]]
