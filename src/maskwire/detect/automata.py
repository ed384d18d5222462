"""Finding every occurrence of many strings at once."""

from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick, Implementation

from maskwire.detect.patterns import regex

SLICE = 1 << 19
_QUICK_TO_BUILD = 64
SURROGATE = regex("[\ud800-\udfff]")


class Automaton:
    """Finds every occurrence of any of its strings."""

    FEW, SHORT = 6, 200

    def __init__(self, strings: Sequence[str]) -> None:
        self.strings = strings
        self._reach = max(map(len, strings))
        self._automaton: AhoCorasick | None = None

    def find(self, text: str) -> Sequence[tuple[int, int, int]]:
        """(index of the string, start, end) for each occurrence."""
        if self._automaton is None:
            short = self._reach < self.SHORT
            if short and len(self.strings) <= self.FEW and len(text) <= SLICE:  # quicker than building anything
                return [(index, at, at + len(s)) for index, s in enumerate(self.strings) for at in offsets_of(s, text)]
            # A DFA searches three times as fast, and is slow to build.
            pays = short and sum(map(len, self.strings)) < min(2000 + len(text) // 50, 20_000)
            layout = Implementation.DFA if pays else Implementation.NoncontiguousNFA
            strings = [SURROGATE.sub("\ufffd", string) for string in self.strings]
            self._automaton = AhoCorasick(strings, store_patterns=False, implementation=layout)
        if len(text) <= SLICE:
            return _search(self._automaton, text)
        # In slices, so that other threads get their turn.
        return [
            (index, base + start, base + end)
            for base in range(0, len(text), SLICE)
            for index, start, end in _search(self._automaton, text[base : base + SLICE + self._reach])
            if start < SLICE
        ]


def offsets_of(string: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(string, at + 1)) >= 0:
        yield at


def _search(automaton: AhoCorasick, text: str) -> Sequence[tuple[int, int, int]]:
    try:
        return automaton.find_matches_as_indexes(text, True)
    except UnicodeEncodeError:
        return automaton.find_matches_as_indexes(SURROGATE.sub("\ufffd", text), True)


class GrowingAutomaton:
    """Automata are merged like the digits of a binary counter, so adding never rebuilds the whole set."""

    def __init__(self) -> None:
        self._automata: list[Automaton] = []

    def add(self, strings: list[str]) -> None:
        automata = list(self._automata)
        while strings and automata and len(automata[-1].strings) <= max(2 * len(strings), _QUICK_TO_BUILD):
            strings = [*automata.pop().strings, *strings]
        # Replaced, not changed: another thread may be searching.
        self._automata = [*automata, Automaton(strings)] if strings else automata

    def find(self, text: str) -> list[tuple[int, str]]:
        """Where each occurrence starts, and its string."""
        return [
            (start, automaton.strings[index])
            for automaton in self._automata
            for index, start, _ in automaton.find(text)
        ]
