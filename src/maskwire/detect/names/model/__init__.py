"""More names, with a downloaded model. It only adds to what is found without it.

The model alone takes tools, drugs and German nouns for people. So its answer for each word is one more fact for
the classifier, which has weights of its own for that case.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter

from maskwire.detect.automata import SURROGATE
from maskwire.detect.names import latin
from maskwire.detect.names.classifier import Candidate, classify, trained
from maskwire.detect.names.model.prose import Stretch, stretches
from maskwire.detect.names.model.words import Tagger, Word
from maskwire.detect.names.scene import Scene
from maskwire.detect.scanner import SOFT_BREAK, SOFT_TAB, soften
from maskwire.detect.spans import Span

_START = attrgetter("start")
_ENCODED = re.compile(r"[A-Za-z0-9+/_=-]{48,}")
_BANDS = (0.003, 0.03, 0.3, 0.8, 0.97, 0.997)
_THRESHOLD = -0.8
_POSSIBLE, _LIKELY, _SURE = 0.03, 0.3, 0.8
# Stretches this close together are judged as one scene, up to its longest.
_SAME_SCENE, _LONGEST_SCENE = 400, 4000


class ModelNames:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    def is_needed_for(self, text: str) -> bool:
        return any(stretches(_plain(text), self._tagger))

    def __call__(self, text: str, found: Sequence[Span]) -> Iterator[Span]:
        """`found` are the findings so far, in order and apart."""
        for candidates in self.candidates(text, found):
            classify(text, candidates, trained("model"))
            accepted = [
                candidate for candidate in candidates if candidate.score > _THRESHOLD or _is_anybodys_name(candidate)
            ]
            yield from (
                Span(start, end, "PERSON", "name-model") for start, end in latin.joined(text, candidates, accepted)
            )

    def candidates(self, text: str, found: Sequence[Span]) -> Iterator[list[Candidate]]:
        plain = _plain(text)
        chosen = list(stretches(plain, self._tagger))
        words = self._tagged(chosen)
        starts = [word.start for word in words]
        # A name that is partly found is judged again, since the model may know its other words.
        found = [span for span in found if span.rule != "private-name"]
        ends = [span.end for span in found]
        for start, end in _scenes(chosen):
            near = found[max(bisect_left(ends, start) - 1, 0) : bisect_left(ends, end) + 1]
            candidates = latin.candidates(Scene(plain, start, end, near), are_all_wanted=True)
            chances = [
                max(
                    (word.person for word in words[bisect_left(starts, one.start) : bisect_left(starts, one.end)]),
                    default=0,
                )
                for one in candidates
            ]
            self._add_features(plain, candidates, chances)
            yield candidates

    def _tagged(self, chosen: Sequence[Stretch]) -> list[Word]:
        distinct = list(dict.fromkeys(stretch.text for stretch in chosen))
        tagged = dict(zip(distinct, self._tagger.tag(distinct), strict=True)) if chosen else {}
        return [
            Word(stretch.start + word.start, stretch.start + word.end, word.person)
            for stretch in chosen
            for word in tagged[stretch.text]
        ]

    def _add_features(self, text: str, candidates: Sequence[Candidate], chances: Sequence[float]) -> None:
        for place, (candidate, chance) in enumerate(zip(candidates, chances, strict=True)):
            beside = [
                chances[other]
                for other in (place - 1, place + 1)
                if 0 <= other < len(chances)
                and latin.are_joined(text, *sorted([candidate, candidates[other]], key=_START))
            ]
            candidate.model, candidate.model_beside = chance, max(beside, default=0)
            band, band_beside = bisect_left(_BANDS, chance), bisect_left(_BANDS, max(beside)) if beside else None
            # A surname with a place of its own in the model's vocabulary is often a famous one.
            is_known = self._tagger.rank(text[candidate.start : candidate.end]) is not None
            candidate.features += [
                f"model:{band}",
                f"model:{band}|{candidate.sort}",
                f"model:{band}|beside {band_beside}",
                f"known to the model:{is_known}|{candidate.sort}",
            ]


def _is_anybodys_name(candidate: Candidate) -> bool:
    """The classifier has learned to pass the famous and the invented. With the model, every name is wanted."""
    is_english = any(feature.startswith("local:en|") for feature in candidate.features)
    if candidate.sort.endswith(("thing", "unlisted-common")) or not is_english:
        return False  # the model has seen little but English
    is_in_longer_name = candidate.model_beside > _LIKELY
    if candidate.sort.startswith(("given", "family", "small given")) and not candidate.sort.endswith("common"):
        return candidate.model > _POSSIBLE or is_in_longer_name
    return (is_in_longer_name and candidate.model > _POSSIBLE) or (candidate.model > _SURE and candidate.score > -4.2)


def _scenes(chosen: Sequence[Stretch]) -> Iterator[tuple[int, int]]:
    start = end = 0
    for stretch in chosen:
        if stretch.start - end > _SAME_SCENE or end - start > _LONGEST_SCENE:
            yield from [(start, end)] if end else ()
            start = stretch.start
        end = stretch.start + len(stretch.text)
    yield from [(start, end)] if end else ()


def _plain(text: str) -> str:
    text = soften(text if text.isascii() else SURROGATE.sub(" ", text))
    return _ENCODED.sub(lambda run: " " * len(run[0]), text.replace(SOFT_BREAK, "\n").replace(SOFT_TAB, " "))
