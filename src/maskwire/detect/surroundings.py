"""What is private because of what surrounds it: names, street addresses, and numbers with no label.

Looking for these takes long, so it is done only in short texts, and around personal data, cues such as `Dear`, and
what is spelled like a full name.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from maskwire.detect import beside_people
from maskwire.detect.addresses import ADDRESS_SIGNAL, find_addresses
from maskwire.detect.addresses.guessing import guessed_addresses
from maskwire.detect.bare_rows import ROW_SIGNAL, find_in_bare_rows
from maskwire.detect.blobs import around_blanks
from maskwire.detect.details import find_details
from maskwire.detect.judges.numbers import spoken_numbers
from maskwire.detect.labels.vocabulary import phrases
from maskwire.detect.names.cues import cue_signal
from maskwire.detect.names.finder import find_names
from maskwire.detect.names.latin.words import full_names
from maskwire.detect.names.scene import (
    PERSONAL_TYPES,
    PIECE,
    SHORT_TEXT,
    Scene,
    findings_near,
    piece_end,
    stretches_around,
)
from maskwire.detect.number_words import UNSPACED_DIGIT
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Signal
from maskwire.detect.spans import Span

# In a program, what belongs to a person stands within a line or two.
REACH, _REACH_IN_CODE = 400, 80
_SAMPLE = 1000
_DIGIT_WORDS = frozenset((*phrases("words", "digits"), *phrases("words", "counting")))
_UNSPACED_DIGITS = regex(f"{UNSPACED_DIGIT}{{3}}")
_SOMETHING_FOLLOWS = regex(
    r"(?<![(=_])[\s.,:;!)\"'*-]{0,6}"
    r"(?:\(?[A-ZÀ-Þ][^\W\d_A-Z]++(?![A-Z_(]|\.\w)|[A-Z]\. |[A-Z]{3,} [A-Z]|[^\x00-\u2e7f])"
)
_ENDS_CELL = regex(r"[\"']?(?: *\||\t|[,;]\S)|[\"'], ")
_MAY_HOLD_A_NAME = regex(r"[A-Za-z](?:[ ,]+[^\W_]|[,.!]?\s+[A-Z])|[^\x00-\x7f]")


class Surroundings:
    """Without `guesses` it leaves out what the trained classifiers find. Their training needs that."""

    def __init__(self, types: Collection[str], guesses: bool) -> None:
        self._types, self._names, self._addresses = types, "PERSON" in types, "ADDRESS" in types
        self._guesses = guesses
        self._cues = cue_signal()
        self.signals = [self._cues, ROW_SIGNAL] * self._names + [ADDRESS_SIGNAL] * self._addresses

    def find(self, text: str, found: Sequence[Span], seen: Mapping[Signal, list[int]]) -> list[Span]:
        """`found` are the findings so far, in order and apart."""
        spans: list[Span] = []
        is_code = _is_source_code(text)
        # The classifiers for addresses and details would take a program's numbers for a person's.
        guesses_numbers = self._guesses and not is_code
        for scene in self._scenes(text, found, seen, spans, is_code):
            names = list(find_names(scene)) if self._names and self._guesses else []
            spans += names
            spans += (phones := self._spoken_phones(scene))
            is_personal = bool(names) or scene.has_personal_data
            spans += (
                places := _guessed_addresses(scene) if is_personal and self._addresses and guesses_numbers else []
            )
            if scene.has_numbers:
                spans += (numbers := list(self._numbers_beside(scene, names)))
                if guesses_numbers:
                    rest = scene.with_findings([*names, *phones, *places, *numbers])
                    spans += self._wanted(rest, find_details(rest))
        return [*self._in_bare_rows(text, found, spans, seen), *spans] if self._names and self._guesses else spans

    def _in_bare_rows(
        self, text: str, found: Sequence[Span], guessed: Sequence[Span], seen: Mapping[Signal, list[int]]
    ) -> list[Span]:
        names = [span for span in guessed if span.type == "PERSON" and _ENDS_CELL.match(text, span.end)]
        if not names and ROW_SIGNAL not in seen:
            return []
        whole = Scene(text, 0, len(text), found)
        anchors = [at for at in seen.get(ROW_SIGNAL, ()) if not whole.is_taken(at - 1, at)]
        anchors += (name.start for name in names)
        return self._wanted(whole, find_in_bare_rows(text, sorted(anchors), {(name.start, name.end) for name in names}))

    def _spoken_phones(self, scene: Scene) -> list[Span]:
        text = scene.text
        if len(text) > PIECE:
            return []
        if len(scene.words & _DIGIT_WORDS) < 4 and (text.isascii() or not _UNSPACED_DIGITS.search(text)):
            return []
        spoken = spoken_numbers(text, scene.start, scene.end)
        return self._wanted(scene, (Span(*number, "PHONE", "spoken-number") for number in spoken))

    def _numbers_beside(self, scene: Scene, names: Sequence[Span]) -> Iterator[Span]:
        text = scene.text
        if names and not scene.has_personal_data:  # otherwise they have been looked for
            yield from self._numbers(scene)
        elif not scene.has_personal_data and len(text) <= SHORT_TEXT and "0" in text:
            yield from self._wanted(scene, beside_people.dialled_numbers(text, scene.start, scene.end))
        # What a label has explained already need not be guessed at.
        people = [name for name in (*names, *scene.found) if name.type == "PERSON" and not scene.type_at(name.end + 2)]
        yield from self._wanted(scene, beside_people.after_names(text, people))

    def _wanted(self, scene: Scene, spans: Iterable[Span]) -> list[Span]:
        return [span for span in spans if span.type in self._types and not scene.is_taken(span.start, span.end)]

    def _scenes(
        self, text: str, found: Sequence[Span], seen: Mapping[Signal, list[int]], spans: list[Span], is_code: bool
    ) -> Iterator[Scene]:
        """The stretches to look for names in. Addresses and phones are added to `spans` on the way.

        A finding near the end of a stretch, also one that the caller adds to `spans`, leads on to the next.
        """
        done = 0
        if len(text) <= SHORT_TEXT:
            reach, stretches = REACH, [(0, len(text))] if _MAY_HOLD_A_NAME.search(text) else []
        elif anchors := self._anchors(text, found, seen, is_code):
            reach = _REACH_IN_CODE if is_code else REACH
            stretches = list(stretches_around(text, anchors, reach))
        else:
            return
        for start, end in stretches:
            start = max(start, done)
            while start < end:
                done, known = piece_end(text, start, end), len(spans)
                scene = Scene(text, start, done, findings_near(found, start, done))
                # Streets are named after people, so they are looked for even if only names are wanted.
                places = find_addresses(text, start, done)
                spans += (Span(*place, "ADDRESS" * self._addresses, "address") for place in places)
                scene = scene.with_findings(spans[known:])
                spans += (numbers := self._numbers(scene) if scene.has_personal_data else [])
                yield scene.with_findings(numbers)
                start, end = done, min(max([end, *(span.end + reach for span in spans[known:])]), len(text))

    def _numbers(self, scene: Scene) -> list[Span]:
        return (
            self._wanted(scene, beside_people.numbers(scene.text, scene.start, scene.end)) if scene.has_numbers else []
        )

    def _anchors(self, text: str, found: Sequence[Span], seen: Mapping[Signal, list[int]], is_code: bool) -> list[int]:
        """The places in a long text near which a name or an address may stand."""
        anchors = [span.start for span in found if span.type in PERSONAL_TYPES]
        anchors += (
            at for at in seen.get(self._cues, ()) if text[at - 1 : at] >= "\u2e80" or _SOMETHING_FOLLOWS.match(text, at)
        )
        anchors = sorted([*anchors, *seen.get(ADDRESS_SIGNAL, ())])
        if not self._names or is_code:
            return anchors
        gaps = (gap for gap in pairwise([0, *anchors, len(text)]) if gap[1] - gap[0] > REACH)
        unread = (part for gap in gaps for part in around_blanks(text, *gap))
        return sorted([*anchors, *(at for part in unread for at in full_names(text, *part))])


def _guessed_addresses(scene: Scene) -> list[Span]:
    return [Span(*place, "ADDRESS", "likely-address") for place in guessed_addresses(scene)]


def _is_source_code(text: str) -> bool:
    sample = text[:_SAMPLE] + text[-_SAMPLE:]
    return len(text) > _SAMPLE and sum(map(sample.count, (" = ", ")\n", ";\n", "#define"))) * 400 > len(sample)
