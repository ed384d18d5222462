"""What the detector finds in a text, worked out once and remembered."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from operator import attrgetter
from sys import getsizeof
from typing import NamedTuple

from maskwire.detect.automata import SURROGATE
from maskwire.detect.decoding import View, unescape
from maskwire.detect.detector import HIDDEN, Detector
from maskwire.detect.fields import Heading
from maskwire.detect.literals import KnownValues
from maskwire.detect.names.lexicon import telling_parts
from maskwire.detect.names.model import ModelNames
from maskwire.detect.spans import GUESS, NearMiss, Span, merge
from maskwire.detect.unexplained import Unexplained
from maskwire.masking.cuts import Cut, cut, redacted
from maskwire.masking.passages import Content, Passage
from maskwire.masking.placeholders import find_literals
from maskwire.masking.watchlist import Searcher

LONGEST_LABELLED = 4096
_MAY_BE_ESCAPED = re.compile(r"[\\%&]|[^\x00-\x7f]")


class Spelling(NamedTuple):
    """Another way in which the finding at `start` may be written."""

    text: str
    type: str
    start: int


def _not_within(spans: Sequence[Span], covers: list[Span]) -> list[Span]:
    """The spans that lie inside none of `covers`, which are in order."""
    ends = [cover.end for cover in covers]
    return [span for span in spans if (at := bisect_left(ends, span.end)) == len(ends) or span.start < covers[at].start]


def _covered(stretches: Sequence[Cut] | Sequence[Span]) -> int:
    return sum(map(attrgetter("end"), stretches)) - sum(map(attrgetter("start"), stretches))


def _search(reading: "Reading", unexplained: Unexplained | None, known: Iterable[Searcher]) -> list[Span]:
    found = list[Span]()
    for values in known:
        found += values.find(reading.text, unexplained)
        for view in reading.views:
            found += (Span(*view.locate(span.start, span.end), span.type, span.rule) for span in values.find(view.text))
    return found


class Reading:
    """The findings of one text. It knows nothing of any conversation, so all of them can share it."""

    __slots__ = ("cuts", "has_guesses", "literals", "spans", "text", "views")

    def __init__(self, text: str, spans: list[Span], views: Sequence[View], literals: list[Span]) -> None:
        self.text, self.spans, self.views, self.literals = text, spans, views, literals
        self.cuts: list[Cut] = cut(text, spans) if spans else []
        self.has_guesses = GUESS in map(attrgetter("rule"), spans)

    def other_spellings(self) -> list[Spelling]:
        """The findings whole and decoded, where that is not how they were cut, and the parts of names."""
        text, cuts = self.text, self.cuts
        names = {text[start:end]: start for start, end, kind, _ in reversed(self.spans) if kind == "PERSON"}
        spellings = [Spelling(part, "PERSON", names[name]) for name in reversed(names) for part in telling_parts(name)]
        if not self.views and _covered(cuts) == _covered(self.spans) and len(cuts) == len(self.spans):
            return spellings
        for start, end, kind, _ in self.spans:
            spellings.append(Spelling(whole := text[start:end], kind, start))
            if _MAY_BE_ESCAPED.search(whole):
                spellings.append(Spelling(unescape(whole), kind, start))
        pieces = {piece.value.text for piece in cuts}
        return [other for other in spellings if other.text not in pieces and not SURROGATE.search(other.text)]

    def unexplained(self) -> Unexplained | None:
        cuts = self.cuts
        return Unexplained(self.text, [each.start for each in cuts], [each.end for each in cuts]) if cuts else None


class Reader:
    def __init__(
        self, detector: Detector, types: Collection[str], cache_bytes: int, model: ModelNames | None = None
    ) -> None:
        self._detector, self._model = detector, model
        self._types = types
        # Two generations: the older is dropped whole when the younger fills half of the budget.
        self._young: dict[str | tuple[Heading, str], Reading] = {}
        self._old: dict[str | tuple[Heading, str], Reading] = {}
        self._room = self._generation = cache_bytes // 2

    def with_lists(
        self, allow: Collection[str], is_listed: Callable[[str], bool] | None, hide: Collection[str]
    ) -> "Reader":
        """One that also allows and hides these. It remembers nothing yet."""
        detector = self._detector.with_lists(allow, is_listed, hide)
        return Reader(detector, self._types, 2 * self._generation, self._model)

    def without_allowed(self, cuts: list[Cut]) -> list[Cut]:
        """A placeholder may stand for a part of a finding, such as one line of an address. That part can be allowed."""
        is_listed = self._detector.allowed.is_listed
        return [each for each in cuts if each.rule == HIDDEN or not is_listed(each.value.text)] if is_listed else cuts

    def forget(self) -> None:
        self._young, self._old, self._room = {}, {}, self._generation

    def heading_of(self, passage: Passage) -> Heading | None:
        """What stands over a passage from outside: its key, a question before it, or the command that printed it."""
        fields = self._detector.fields
        if len(passage.text) > LONGEST_LABELLED or not (passage.label or passage.follows):
            return None
        if passage.label:
            return fields.heading_of_key(passage.label)
        if passage.content is Content.PROSE:
            return fields.heading_of_question(passage.question)
        calls = (earlier.text for earlier in passage.follows if earlier.content is not Content.PROSE)
        return next(filter(None, map(fields.heading_of_command, calls)), None)

    def needs_model(self, passage: Passage) -> bool:
        heading = self.heading_of(passage)
        is_known = ((heading, passage.text) if heading else passage.text) in self._young
        return self._model is not None and not is_known and self._model.is_needed_for(passage.text)

    def read(self, passage: Passage) -> Reading:
        text, heading = passage.text, self.heading_of(passage)
        key = (heading, text) if heading else text
        reading = self._young.get(key)
        if reading is None:
            reading = self._old.get(key) or self._scan(text, heading)
            size = getsizeof(text) + 400 * (1 + len(reading.cuts) + len(reading.literals))
            size += sum(40 * len(view.text) for view in reading.views)
            if size <= self._generation:
                if size > self._room:
                    self._old, self._young, self._room = self._young, {}, self._generation
                self._young[key] = reading
                self._room -= size
        return reading

    def _scan(self, text: str, heading: Heading | None) -> Reading:
        spans, views = self._detector.scan(text, heading)
        if literals := find_literals(text):
            spans = self._outside_placeholders(spans, literals)
        return Reading(text, spans, views, literals)

    def _outside_placeholders(self, spans: list[Span], literals: list[Span]) -> list[Span]:
        """A keyword such as `email`, or a long number, is no finding inside one of our own placeholders."""
        return _not_within(spans, [literal for literal in literals if literal.type in self._types])

    def repeats(self, reading: Reading, known: Iterable[Searcher]) -> list[Span]:
        """Known values that no rule found in this text."""
        found = _search(reading, reading.unexplained(), known)
        return found and self.beyond_rules(reading, found)

    def beyond_rules(self, reading: Reading, spans: Sequence[Span]) -> list[Span]:
        """Those of `spans` that add to the rules' findings, and are not allowed to pass."""
        added = self._detector.not_allowed(reading.text, _not_within(spans, reading.spans))
        return merge(self._outside_placeholders(added, reading.literals))

    def detect(self, text: str, label: str = "") -> list[Span]:
        """The findings of a text on its own, bare repeats of them included. Nothing is remembered."""
        spans, views = self._detector.scan(text, self._detector.fields.heading_of_key(label) if label else None)
        # The rules for these look at no label, so they have found every repeat already.
        labelled = [span for span in spans if span.type not in ("IP", "EMAIL") and span.rule != "phone-international"]
        if not labelled:
            return spans
        known, reading = KnownValues(), Reading(text, labelled, views, [])
        known.add([(piece.value.text, piece.value.type) for piece in reading.cuts])
        known.add([(spelling.text, spelling.type) for spelling in reading.other_spellings()])
        repeats = _not_within(_search(reading, None, [known]), spans)
        return merge([*spans, *self._detector.not_allowed(text, repeats)]) if repeats else spans

    def mentions_label(self, line: str) -> bool:
        return bool(self._detector.fields.meanings.within(line[:LONGEST_LABELLED]))

    def near_misses(self, text: str) -> list[NearMiss]:
        return self._detector.near_misses(text)

    def redact(self, text: str, label: str = "") -> str:
        return redacted(text, cut(text, self.detect(text, label)))
