"""Rules, labels, surroundings, decoding, users' recognisers and the allow list, put together."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from maskwire.detect.allowed import Allowed
from maskwire.detect.blobs import is_inside_base64
from maskwire.detect.decoding import ENCODED, ESCAPED, View, base64_text, views_of
from maskwire.detect.fields import Fields, Heading
from maskwire.detect.files import ENCODED_FILE
from maskwire.detect.literals import Keywords
from maskwire.detect.margins import without_margins
from maskwire.detect.names.model import ModelNames
from maskwire.detect.passwords.access import password_signals
from maskwire.detect.passwords.finder import find_passwords
from maskwire.detect.rule import Rule, Signal
from maskwire.detect.rules import RULES
from maskwire.detect.scanner import Scanner, soften
from maskwire.detect.spans import NearMiss, Recogniser, Span, merge, type_of_entity
from maskwire.detect.surroundings import Surroundings

DECODING_DEPTH = 2
# The rule behind what `maskwire hide` has added.
HIDDEN = "hidden-by-you"


class Detection(NamedTuple):
    # In order and apart.
    spans: list[Span]
    # The decoded stretches, in which known values may hide too.
    views: list[View]


class _Parts(NamedTuple):
    scanner: Scanner
    fields: Fields
    surroundings: Surroundings | None
    guesses_passwords: bool


@lru_cache(maxsize=16)
def _parts(
    entities: frozenset[str], regions: frozenset[str], own_labels: frozenset[tuple[str, str]], guesses: bool
) -> _Parts:
    types = frozenset(map(type_of_entity, entities))

    def wanted(rule: Rule) -> bool:
        return rule.type in types and (not rule.region or not regions or rule.region in regions)

    fields = Fields(types, dict(own_labels))
    surroundings = None if types.isdisjoint(("PERSON", "ADDRESS")) else Surroundings(types, guesses)
    signals = [*fields.signals, *(surroundings.signals if surroundings else ())]
    guesses_passwords = guesses and "SECRET" in types
    signals += password_signals() if guesses_passwords else ()
    rules = [*filter(wanted, (*RULES, ENCODED_FILE)), ESCAPED, *ENCODED]
    return _Parts(Scanner(rules, signals, is_users=bool(own_labels)), fields, surroundings, guesses_passwords)


class Detector:
    """`own_labels` maps the user's labels to their types. `model` is given each text once, never a decoded part."""

    def __init__(
        self,
        entities: Collection[str],
        regions: Collection[str] = (),
        recognisers: Sequence[Recogniser] = (),
        allow: Collection[str] = (),
        own_labels: Mapping[str, str] | None = None,
        model: ModelNames | None = None,
        guesses: bool = True,
    ) -> None:
        self._scanner, self.fields, self.surroundings, self._guesses_passwords = _parts(
            frozenset(entities), frozenset(regions), frozenset((own_labels or {}).items()), guesses
        )
        self._recognisers, self._model = recognisers, model
        self.allowed = Allowed(allow)
        # Hidden by hand, which outranks whatever is allowed.
        self._hidden: Keywords | None = None

    def with_lists(
        self, allow: Collection[str], is_listed: Callable[[str], bool] | None, hide: Collection[str]
    ) -> "Detector":
        """One that also allows and hides these."""
        detector = copy(self)
        detector.allowed = Allowed([*self.allowed.entries, *allow], is_listed)
        detector._hidden = Keywords(hide, HIDDEN) if hide else None
        return detector

    def scan(self, text: str, heading: Heading | None = None) -> Detection:
        views: list[View] = []
        bare = without_margins(text) if "\n" in text else None
        spans = self._find(bare.text if bare else text, DECODING_DEPTH, views, heading)
        if bare:
            spans = [part for span in spans for part in bare.located(span)]
            # A user's keyword may stand in a margin, as a part of a file's name.
            spans += self._as_listed(text, [span for recognise in self._recognisers for span in recognise(text)])
            for view in views:
                view.within = bare
        if self._model:
            spans += self.not_allowed(text, list(self._model(text, merge(spans))))
        return Detection(merge(spans) if len(spans) > 1 else spans, views)

    def near_misses(self, text: str) -> list[NearMiss]:
        """What stood under a label and was refused. Of several readings of one place, the first is given."""
        bare = without_margins(text)
        plain, misses = soften(bare.text if bare else text), list[NearMiss]()
        self.fields.read(plain, self._scanner.scan(plain).signals, misses)
        if bare:
            misses = [NearMiss(*bare.locate(miss.start, miss.end), *miss[2:]) for miss in misses]
        found = self.scan(text).spans
        first = {miss.start: miss for miss in reversed(misses) if not miss.rule.endswith("sentence")}
        places = sorted(first.values()) or sorted({miss.start: miss for miss in reversed(misses)}.values())
        covered = {offset for span in found for offset in range(span.start, span.end)}
        return [miss for miss in places if covered.isdisjoint(range(miss.start, miss.end))]

    def _find(self, text: str, depth: int, views: list[View], heading: Heading | None = None) -> list[Span]:
        plain = soften(text)
        found, signals = self._scanner.scan(plain)
        spans = [span for span in found if span.type]
        values, headers = self.fields.read(plain, signals) if signals else ([], [])
        spans += values
        if heading:
            spans += self.fields.under(plain, heading)
        # Two rules may report one run of base64.
        for span in dict.fromkeys(found) if depth else ():
            if not span.type:
                spans += (
                    self._in_escapes(text, span, depth, views)
                    if span.rule == ESCAPED.id
                    else self._in_base64(plain, span, depth)
                )
        for recognise in self._recognisers:
            spans += recognise(text)
        # A finding with no type only keeps the classifiers off its text.
        spans += self._guesses(plain, merge([*spans, *(Span(*header, "") for header in headers)]), signals)
        return self._as_listed(text, [span for span in spans if span.type])

    def _as_listed(self, text: str, spans: list[Span]) -> list[Span]:
        """Without what is allowed, and with what is hidden by hand."""
        spans = self.not_allowed(text, spans) if spans else spans
        return [*spans, *self._hidden(text)] if self._hidden else spans

    def _guesses(self, text: str, taken: list[Span], signals: Mapping[Signal, list[int]]) -> list[Span]:
        spans = list(find_passwords(text, taken, signals)) if self._guesses_passwords else []
        if self.surroundings:
            spans += self.surroundings.find(text, merge([*taken, *spans]) if spans else taken, signals)
        return [span for span in spans if not is_inside_base64(text, span.start)]

    def _in_escapes(self, text: str, stretch: Span, depth: int, views: list[View]) -> list[Span]:
        views += (new := views_of(text, stretch.start, stretch.end))
        return [
            Span(*view.locate(inner.start, inner.end), inner.type, inner.rule)
            for view in new
            for inner in self._find(view.text, depth - 1, [])
            if view.escape_near(inner.start, inner.end)
        ]

    def _in_base64(self, text: str, run: Span, depth: int) -> list[Span]:
        decoded = base64_text(text[run.start : run.end])
        inner = self._find(decoded, depth - 1, [])[:1] if decoded else ()
        return [Span(run.start, run.end, found.type, f"{found.rule} in base64") for found in inner]

    def not_allowed(self, text: str, spans: list[Span]) -> list[Span]:
        return self.allowed.others(text, spans) if self.allowed else spans
