"""What to mask in texts that are new: the rules' findings, repeats of known values, and disclosures."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from maskwire.detect.guardian import find_disclosures
from maskwire.detect.literals import is_distinctive
from maskwire.detect.spans import GUESS, WITHHELD, Span, merge
from maskwire.masking.cuts import Cut, cut
from maskwire.masking.passages import Content, Handling, Passage
from maskwire.masking.policy import Policy
from maskwire.masking.reading import Reader, Reading, Spelling
from maskwire.masking.values import Form, Value, count_types, count_withheld
from maskwire.masking.watchlist import Known, Searcher, Watchlist

_UNTOUCHED = (Handling.SIGNED, Handling.OUT_OF_SCOPE)
_IN_PICTURE = Value("SECRET_IN_PICTURE", "", Form.WITHHELD)
_NUMBERS = (Content.NUMBER, Content.PROTOCOL_NUMBER)
_PROTOCOL = (Content.PROTOCOL, Content.PROTOCOL_NUMBER)


@dataclass(slots=True)
class Findings:
    """What to mask in one passage. The fields after `is_users` are filled in by a `Finder`."""

    passage: Passage
    # Values that the text brings along from when it was masked or restored before.
    brought: Sequence[Span] = ()
    is_users: bool = False
    cuts: Sequence[Cut] = ()
    spellings: Sequence[Spelling] = ()
    # Whether anything was found that the rules would not find in this text alone.
    needs_context: bool = False

    def usable_cuts(self, is_held: Callable[[Value], bool]) -> Sequence[Cut]:
        """A misread key is worse than none, so a secret in a picture is numbered only if it is held already."""
        from_pixels = self.passage.from_pixels
        if not from_pixels:
            return self.cuts

        def is_doubtful(piece: Cut) -> bool:
            return (
                piece.value.type == "SECRET"
                and any(piece.start in part for part in from_pixels)
                and not is_held(piece.value)
            )

        return [Cut(piece.start, piece.end, _IN_PICTURE) if is_doubtful(piece) else piece for piece in self.cuts]


class Finder:
    """Serves one request. What it finds in one text it also looks for in the others."""

    def __init__(self, reader: Reader, policy: Policy, watchlists: Sequence[Watchlist], guardian: bool = False) -> None:
        self._reader, self._policy, self._guardian = reader, policy, guardian
        self.found = Watchlist()
        # Values that the provider made up. They pass, unless the client has given them too.
        self.harmless: Sequence[Collection[str]] = ()
        self._watchlists = [*watchlists, self.found]
        # The topics of the disclosures, and whether the assistant had asked for one of them.
        self.topics: list[str] = []
        self.was_coaxed = False

    def fill(self, batch: Sequence[Findings]) -> None:
        read = self._reader.read
        readings = [read(findings.passage) for findings in batch]
        readings = [
            _as_an_id(reading) if findings.passage.is_id and reading.spans else reading
            for findings, reading in zip(batch, readings, strict=True)
        ]
        if self.harmless:
            readings = list(map(self._without_harmless, readings))
        as_read, readings = readings, self._with_known_types(batch, readings)
        extras = [self._learn(findings, reading) for findings, reading in zip(batch, readings, strict=True)]
        searchers = self._searchers()
        for findings, alone, reading, extra in zip(batch, as_read, readings, extras, strict=True):
            passage = findings.passage
            if searchers and passage.handling not in _UNTOUCHED:
                extra = extra + self._repeats(passage, reading, searchers)
            if extra or reading.cuts or reading.literals:
                findings.needs_context = bool(extra) or reading is not alone
                findings.cuts = self.cuts_of(passage, reading, extra)

    def _searchers(self) -> list[Searcher]:
        return [found for watchlist in self._watchlists for found in watchlist.searchers(self._policy.hashing)]

    def _with_known_types(self, batch: Sequence[Findings], readings: list[Reading]) -> list[Reading]:
        """A guess gives way to the type that a value is known by, or the value would get a second placeholder."""
        guessed = {each.text[span.start : span.end] for each in readings if each.has_guesses for span in _guesses(each)}
        if not guessed:
            return readings
        types = {
            value: span.type
            for findings, reading in zip(batch, readings, strict=True)
            for span in (*reading.spans, *findings.brought)
            if span.rule != GUESS and (value := reading.text[span.start : span.end]) in guessed
        }
        for searcher in self._searchers():
            for value in guessed:
                types.update((value, span.type) for span in searcher.find(value) if span.end - span.start == len(value))
        return [_retyped(reading, types) if reading.has_guesses else reading for reading in readings]

    def _without_harmless(self, reading: Reading) -> Reading:
        def is_harmless(value: str) -> bool:
            return any(value in made_up for made_up in self.harmless) and not any(
                value in known for known in self._watchlists
            )

        kept = [span for span in reading.spans if not is_harmless(reading.text[span.start : span.end])]
        return (
            reading if len(kept) == len(reading.spans) else Reading(reading.text, kept, reading.views, reading.literals)
        )

    def _learn(self, findings: Findings, reading: Reading) -> list[Span]:
        """Note the values of a text. Returns what it holds beyond the rules' findings."""
        passage = findings.passage
        if passage.handling in _UNTOUCHED:
            return []
        extra = self._reader.beyond_rules(reading, findings.brought) if findings.brought else []
        if self._guardian and findings.is_users and passage.content is Content.PROSE:
            disclosures, coaxed = find_disclosures(passage.text, passage.question)
            self.topics += [span.type.removeprefix(WITHHELD) for span in disclosures]
            self.was_coaxed |= coaxed and bool(disclosures)
            extra += disclosures
        if extra:  # what is withheld is never stored
            kept = [span for span in merge([*reading.spans, *extra]) if not span.type.startswith(WITHHELD)]
            reading = Reading(reading.text, kept, reading.views, [])
        if reading.cuts:
            findings.spellings = reading.other_spellings()
            self.found.add_values([piece.value for piece in reading.cuts])
            self.found.add({Known(text, kind): None for text, kind, _ in findings.spellings})
        return extra

    def _repeats(self, passage: Passage, reading: Reading, searchers: Sequence[Searcher]) -> list[Span]:
        spans = self._reader.repeats(reading, searchers)
        if spans and passage.content in _PROTOCOL:
            text = passage.text
            return [span for span in spans if span.type != "SECRET" or is_distinctive(text[span.start : span.end])]
        return spans

    def cuts_of(self, passage: Passage, reading: Reading, extra: Sequence[Span]) -> list[Cut]:
        if passage.handling in _UNTOUCHED:
            return self.with_literals(passage, reading, [])
        cuts = cuts_with_disclosures(passage.text, merge([*reading.spans, *extra])) if extra else reading.cuts
        return self.with_literals(passage, reading, self._reader.without_allowed(cuts))

    def with_literals(self, passage: Passage, reading: Reading, cuts: list[Cut]) -> list[Cut]:
        """The cuts as the passage needs them, with one more for each thing in it that looks like a placeholder."""
        text = passage.text
        if cuts and passage.content in _NUMBERS:
            return [Cut(0, len(text), Value(cuts[0].value.type, text, Form.NUMBER), cuts[0].rule)]
        if not reading.literals:
            return cuts
        are_real = passage.handling is not Handling.MASK or self._policy.replies_keep_placeholders
        ends = [piece.end for piece in cuts]
        literals = []
        for start, end, kind, _ in reading.literals:
            following = bisect_right(ends, start)
            if following == len(cuts) or cuts[following].start >= end:
                form = Form.MENTION if are_real or kind in self._policy.one_way else Form.LITERAL
                literals.append(Cut(start, end, Value(kind, text[start:end], form), "looks-like-a-placeholder"))
        return sorted([*cuts, *literals], key=lambda piece: piece.start)


def _guesses(reading: Reading) -> list[Span]:
    return [span for span in reading.spans if span.rule == GUESS]


def _retyped(reading: Reading, types: Mapping[str, str]) -> Reading:
    spans = [
        span._replace(type=types.get(reading.text[span.start : span.end], span.type)) if span.rule == GUESS else span
        for span in reading.spans
    ]
    return reading if spans == reading.spans else Reading(reading.text, spans, reading.views, reading.literals)


def _as_an_id(reading: Reading) -> Reading:
    kept = [span for span in reading.spans if not span.rule.startswith(("random-token", "maybe-key in", "token in"))]
    return Reading(reading.text, kept, reading.views, reading.literals)


def count_findings(batch: Iterable[Findings]) -> dict[str, int]:
    """How many distinct values of each type were found, and how many disclosures."""
    values = [piece.value for findings in batch for piece in findings.cuts if piece.value.form is not Form.MENTION]
    withheld = [value.type for value in values if value.form is Form.WITHHELD]
    return count_types({value for value in values if value.form is not Form.WITHHELD}) | count_withheld(withheld)


def cuts_with_disclosures(text: str, spans: Sequence[Span]) -> list[Cut]:
    cuts = cut(text, [span for span in spans if not span.type.startswith(WITHHELD)])
    withheld = [
        Cut(span.start, span.end, Value(span.type, "", Form.WITHHELD))
        for span in spans
        if span.type.startswith(WITHHELD)
    ]
    return sorted([*cuts, *withheld], key=lambda piece: piece.start) if withheld else cuts
