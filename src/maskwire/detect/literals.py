"""Exact strings: keywords, and values that were found once and must stay masked."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ahocorasick_rs import AhoCorasick, Implementation

from maskwire.detect.spans import Span

SHORTEST_VALUE = 4
SLICE = 1 << 19
SURROGATE = re.compile("[\ud800-\udfff]")
_AFTER_ESCAPE = re.compile(r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\[\d\dm)|(?<=\[\dm)")
_SHORT_CODE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])\S{3}")
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]{0,14}(?:[ _-][A-Za-z][a-z]{0,14})?|[0-9]{0,11}")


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
                return [(index, at, at + len(s)) for index, s in enumerate(self.strings) for at in _starts(s, text)]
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


def _starts(string: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(string, at + 1)) >= 0:
        yield at


def _search(automaton: AhoCorasick, text: str) -> Sequence[tuple[int, int, int]]:
    try:
        return automaton.find_matches_as_indexes(text, True)
    except UnicodeEncodeError:
        return automaton.find_matches_as_indexes(SURROGATE.sub("\ufffd", text), True)


def _joins(left: str, right: str) -> bool:
    """Whether two characters belong to one word. Chinese and Japanese put no spaces between words."""
    return left.isalnum() and right.isalnum() and left < "\u2e80" and right < "\u2e80"


def stands_alone(text: str, start: int, end: int) -> bool:
    if start and _joins(text[start - 1], text[start]) and not _AFTER_ESCAPE.match(text, start):
        return False
    return not _joins(text[end - 1], text[end : end + 1])


def is_distinctive(value: str) -> bool:
    """Whether a secret is unlikely to turn up by chance, as `postgres` would."""
    return len(value) >= 8 and not _PLAIN_WORDS.fullmatch(value)


def is_worth_knowing(value: str, kind: str) -> bool:
    """Whether a repeat of the value could be told from chance."""
    return len(value) >= (2 if kind in ("PERSON", "ADDRESS") and not value.isdigit() else SHORTEST_VALUE) or bool(
        _SHORT_CODE.match(value)
    )


def _fold(text: str) -> str:
    """Lower case, with no offset moved."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


class Keywords:
    """Phrases in any letter case. Short ones count only as whole words, so `art` spares `start`."""

    WHOLE_WORD_BELOW = 5

    def __init__(self, phrases: Iterable[str]) -> None:
        self._automaton = Automaton(sorted({_fold(phrase) for phrase in phrases}))

    def __call__(self, text: str) -> Iterator[Span]:
        for _, start, end in self._automaton.find(_fold(text)):
            if end - start >= self.WHOLE_WORD_BELOW or stands_alone(text, start, end):
                yield Span(start, end, "KEYWORD", "keywords")


class KnownValues:
    """A growing set of values, each with its type.

    Automata are merged like the digits of a binary counter, so adding never rebuilds the whole set.
    Addresses and international numbers have automata of their own, which are not even built until
    a text holds an `@` or a `+` that no rule has explained.
    """

    __slots__ = ("_groups", "_rule", "types")

    def __init__(self, rule: str = "known-value") -> None:
        self._rule = rule
        self.types: dict[str, str] = {}
        self._groups: dict[str, list[Automaton]] = {}

    def add(self, values: Iterable[tuple[str, str]]) -> None:
        fresh: dict[str, list[str]] = {}
        types = self.types
        for value, kind in values:
            if value not in types and is_worth_knowing(value, kind):
                types[value] = kind
                fresh.setdefault("@" if "@" in value else "+" if value[0] == "+" else "", []).append(value)
        for anchor, strings in fresh.items():
            automata = list(self._groups.get(anchor, ()))
            while automata and len(automata[-1].strings) <= 2 * len(strings):
                strings = [*automata.pop().strings, *strings]
            # Replaced, not changed: another thread may be searching.
            self._groups = self._groups | {anchor: [*automata, Automaton(strings)]}

    def find(self, text: str, unexplained: str | None = None) -> Iterator[Span]:
        """`unexplained` is what remains of the text when the rules' findings are taken out."""
        for anchor, automata in self._groups.items():
            if anchor not in (text if unexplained is None else unexplained):
                continue
            for automaton in automata:
                for index, start, end in automaton.find(text):
                    value = automaton.strings[index]
                    kind = self.types[value]
                    if counts_as_repeat(text, start, end, kind, value):
                        yield Span(start, end, kind, self._rule)


_IN_CODE_BEFORE = re.compile(r"(?<=[_/$])|(?<=\w\.)|(?<=::)")
_IN_CODE_AFTER = re.compile(r"[_/(]|\.[A-Za-z_]|::", re.ASCII)


def counts_as_repeat(text: str, start: int, end: int, kind: str, value: str) -> bool:
    if kind == "SECRET" and is_distinctive(value):
        return True
    if kind == "PERSON" and value.isascii() and " " not in value:
        in_code = _IN_CODE_BEFORE.match(text, start) or _IN_CODE_AFTER.match(text, end)
        return not in_code and stands_alone(text, start, end)
    if value[0].isdigit() and value[-1].isdigit() and len(value) >= 7:
        return not text[start - 1 : start].isdigit() and not text[end : end + 1].isdigit()
    return stands_alone(text, start, end)
