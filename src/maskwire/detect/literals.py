"""Exact strings: keywords, and values that were found once and must stay masked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from maskwire.detect.automata import Automaton, GrowingAutomaton
from maskwire.detect.boundaries import is_in_identifier, stands_alone
from maskwire.detect.calendar import is_a_month
from maskwire.detect.names.lexicon import commonness, not_people
from maskwire.detect.patterns import regex
from maskwire.detect.pieces import Pieces
from maskwire.detect.respellings import FOR_TYPE, Respellings, fold
from maskwire.detect.rule import DIGITS_ALIKE
from maskwire.detect.spans import Span
from maskwire.detect.unexplained import Unexplained

SHORTEST_VALUE, _SHAPE_LENGTH = 4, 5
_DEFAULT_PASSWORDS = frozenset(
    "mysql mongo mongodb postgresql rabbitmq minio keycloak elastic localhost changeit".split()
)
_SHORT_CODE = regex(r"(?=.*[0-9])(?=.*[A-Za-z])\S{3}")
_ESCAPED_BYTE = regex(r"x[0-9a-f]{2}")
_GROUPED_DIGITS = regex(r"[0-9]{1,4}[ ./-][0-9]")
_PLAIN_WORDS = regex(r"[A-Za-z][a-z]{0,14}(?:[ _-][A-Za-z][a-z]{0,14})?|[0-9]{0,11}")


def is_distinctive(value: str) -> bool:
    """Whether a secret is unlikely to turn up by chance, as `postgres` would."""
    return len(value) >= 8 and not _PLAIN_WORDS.fullmatch(value)


def _is_ordinary_word(value: str) -> bool:
    word = value.lower()
    return (value.islower() or value.istitle()) and bool(
        word in _DEFAULT_PASSWORDS or word in not_people() or commonness(word)
    )


def is_worth_knowing(value: str, kind: str) -> bool:
    """Whether a repeat of the value could be told from chance."""
    if len(value) >= SHORTEST_VALUE and kind not in ("SECRET", "FILE", "EMAIL"):
        return True
    if kind == "SECRET" and value.isalpha() and _is_ordinary_word(value):
        return False  # masking `test` everywhere would ruin the text, and tell the provider the password
    if kind == "FILE":
        return False  # its rule finds every repeat
    if kind == "EMAIL" and "@" not in value[1:]:
        return False  # half of an address that was cut at an escape
    if len(value) < SHORTEST_VALUE and _ESCAPED_BYTE.fullmatch(value):
        return False  # a part of a value that was cut at the backslashes of `\xc3\xa9`
    shortest = 2 if kind in ("PERSON", "ADDRESS") and not value.isdigit() else SHORTEST_VALUE
    return len(value) >= shortest or bool(_SHORT_CODE.match(value))


class Keywords:
    """Phrases in any letter case. Short ones count only as whole words, so `art` spares `start`."""

    WHOLE_WORD_BELOW = 5

    def __init__(self, phrases: Iterable[str], rule: str = "keywords") -> None:
        self._rule = rule
        self._automaton = Automaton(sorted({fold(phrase) for phrase in phrases}))

    def __call__(self, text: str) -> Iterator[Span]:
        for _, start, end in self._automaton.find(fold(text)):
            if end - start >= self.WHOLE_WORD_BELOW or stands_alone(text, start, end):
                yield Span(start, end, "KEYWORD", self._rule)


def _anchor_of(value: str) -> str:
    """What a text must hold if the value is to be in it. A zero stands for any digit."""
    if "@" in value:
        return "@"
    if value[0] == "+":
        return "+"
    if value[:_SHAPE_LENGTH].encode("ascii", "replace").isdigit():
        return "0" * len(value[:_SHAPE_LENGTH])
    start = _GROUPED_DIGITS.match(value)
    return start[0].encode().translate(DIGITS_ALIKE).decode() if start else ""


class _Group:
    """The known values that have one anchor."""

    def __init__(self, anchor: str) -> None:
        self._anchor, self._automaton = anchor, GrowingAutomaton()
        self._characters: set[str] = set()

    def add(self, values: list[str]) -> None:
        self._characters = self._characters | set("".join(values))
        self._automaton.add(values)

    def find(self, text: str, unexplained: Unexplained | None) -> list[tuple[int, str]]:
        if not unexplained:
            return self._automaton.find(text) if self._has_anchor(text) else []
        if self._characters.isdisjoint(unexplained.borders):  # so none is half inside a finding
            may_be_there = self._has_anchor(unexplained.text) and bool(self._automaton.find(unexplained.text))
        else:  # a rule that has explained an `@` or a `+` has read the whole value
            may_be_there = self._has_anchor(unexplained.text if self._anchor in ("@", "+") else text)
        return unexplained.reaching_into(self._automaton.find(text)) if may_be_there else []

    def _has_anchor(self, text: str) -> bool:
        if self._anchor.startswith("0"):
            return self._anchor.encode() in text.encode("ascii", "replace").translate(DIGITS_ALIKE)
        return self._anchor in text


class KnownValues:
    """A growing set of values, each with its type.

    Distinctive secrets are also found in pieces, and names and numbers in other spellings.
    Addresses, international numbers and each shape of other numbers have automata of their own. They are not even
    built until a text holds an `@` or a `+` that no rule has explained, or digits in that shape.
    """

    __slots__ = ("_groups", "_pieces", "_respellings", "_rule", "types")

    def __init__(self, rule: str = "known-value") -> None:
        self._rule = rule
        self.types: dict[str, str] = {}
        self._groups: dict[str, _Group] = {}
        self._pieces: Pieces | None = None
        self._respellings: dict[type[Respellings], Respellings] = {}

    def add(self, values: Iterable[tuple[str, str]]) -> None:
        fresh, by_type = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        types = self.types
        for value, kind in values:
            if value not in types and is_worth_knowing(value, kind):
                types[value] = kind
                # A rule may have explained the part of a secret that holds its anchor.
                fresh["" if kind == "SECRET" else _anchor_of(value)].append(value)
                by_type[kind].append(value)
        for anchor, strings in fresh.items():
            if anchor not in self._groups:  # replaced, not changed: another thread may be searching
                self._groups = self._groups | {anchor: _Group(anchor)}
            self._groups[anchor].add(strings)
        if secrets := list(filter(is_distinctive, by_type.get("SECRET", ()))):
            self._pieces = self._pieces or Pieces()
            self._pieces.add(secrets)
        for kind in filter(FOR_TYPE.__contains__, by_type):
            if (sort := FOR_TYPE[kind]) not in self._respellings:
                self._respellings = self._respellings | {sort: sort(types)}
            self._respellings[sort].add(by_type[kind])

    def find(self, text: str, unexplained: Unexplained | None = None) -> Iterator[Span]:
        rest = unexplained.text if unexplained else text
        for group in self._groups.values():
            for start, value in group.find(text, unexplained):
                if counts_as_repeat(text, start, start + len(value), kind := self.types[value], value):
                    yield Span(start, start + len(value), kind, self._rule)
        for respellings in self._respellings.values():
            yield from respellings.find(text, rest)
        if self._pieces and (rest is text or any(self._pieces.find(rest))):
            yield from (Span(start, end, "SECRET", "piece-of-a-secret") for start, end in self._pieces.find(text))


def counts_as_repeat(text: str, start: int, end: int, kind: str, value: str) -> bool:
    if kind == "SECRET" and is_distinctive(value):
        return True
    if kind == "PERSON" and value.isascii() and " " not in value:
        is_something_else = is_in_identifier(text, start, end) or is_a_month(text, start, end)
        return not is_something_else and stands_alone(text, start, end)
    if value[0].isdigit() and value[-1].isdigit() and len(value) >= 7:
        return not text[start - 1 : start].isdigit() and not text[end : end + 1].isdigit()
    return stands_alone(text, start, end)
