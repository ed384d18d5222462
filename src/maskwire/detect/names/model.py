"""More names, with a downloaded model. It only adds to what is found without it.

The model knows how people are spoken of, and the classifier knows the lists of names and the layouts. Each takes
different things for people, so a last set of weights combines their answers.
"""

from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from maskwire.detect.automata import SURROGATE
from maskwire.detect.linear import weights_in
from maskwire.detect.names.classifier import Candidate
from maskwire.detect.names.finder import Batch, scored_batches
from maskwire.detect.names.latin.joining import are_joined, joined
from maskwire.detect.names.scene import PERSONAL, Scene, pieces_of
from maskwire.detect.names.unspaced.features import is_doubled_word
from maskwire.detect.names.unspaced.writing import HAN_OR_KANA
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range
from maskwire.detect.scanner import SOFT_BREAK, SOFT_TAB, soften
from maskwire.detect.spans import Span

# The default rules pass most names that stand alone, so there the model is trusted sooner.
THRESHOLD, _THRESHOLD_ALONE = 0.0, -1.25
# Below this score from the classifier, no answer of the model's would make a name.
_WORTH_ASKING = -7
# The model reads this much on either side of a candidate, or all of a short text.
_CONTEXT, _READ_WHOLE = 120, 1000
_SUREST, _FAMOUS = 7.0, 2.5
_BANDS = (-5, -3, -1.5, 0, 1.5, 3, 5)
_ENCODED = regex(r"[A-Za-z0-9+/_=-]{48,}")
# The classifier had a candidate there too. Without that, one character alone is no name.
_SUGGESTED = ", suggested"
_KATAKANA_PAIR = regex("[ァ-ヺー]{2}")
_PART_OF_WORD = regex(r"[A-Za-zÀ-ÿ]{0,30}")


class Word(NamedTuple):
    """A word or a Chinese or Japanese character, with the log-odds that it is part of a name, and of a famous one."""

    start: int
    end: int
    person: float
    famous: float = 0.0


class Tagger(Protocol):
    def tag(self, texts: Sequence[str]) -> list[list[Word]]: ...


class Opinions(NamedTuple):
    """Both answers, as log-odds, for a word and for the likeliest word that would be one name with it."""

    candidate: Candidate
    classifier: float
    model: float
    model_beside: float | None
    is_beside_personal_data: bool

    def amounts(self) -> dict[str, float]:
        script = "characters" if self.candidate.key >= "\u2e80" else "letters"
        script += ", personal" * self.is_beside_personal_data
        return {f"classifier, {script}": self.classifier, f"model, {script}": self.model}

    def features(self) -> list[str]:
        sort, model, is_unspaced = self.candidate.sort, bisect(_BANDS, self.model), self.candidate.key >= "\u2e80"
        beside = None if self.model_beside is None else bisect(_BANDS, self.model_beside)
        return [
            f"sort:{sort}",
            f"personal:{self.is_beside_personal_data}|{is_unspaced}",
            f"beside:{beside}|{is_unspaced}",
            f"model:{model}|beside {beside}|{is_unspaced}",
            f"model:{model}|classifier {bisect(_BANDS, self.classifier)}|{is_unspaced}",
        ]


class ModelNames:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    def is_needed_for(self, text: str) -> bool:
        return any(_to_read(scene, list(scored_batches(scene))) for scene in _scenes(text, []))

    def __call__(self, text: str, found: Sequence[Span]) -> Iterator[Span]:
        """`found` are the findings so far, in order and apart."""
        weights = weights_in("with-model")
        # A name that is partly found is judged again, since the model may know its other words.
        for scene in _scenes(text, [span for span in found if span.rule != "private-name"]):
            batches = list(scored_batches(scene))
            threshold = THRESHOLD if scene.mood == PERSONAL else _THRESHOLD_ALONE
            words = self._tagged(scene.text, _to_read(scene, batches))
            for batch in batches if words else ():
                judged = opinions(scene, batch, words)
                for each in judged:
                    each.candidate.score = weights.of_features(each.features()) + weights.of_amounts(each.amounts())
                names = accepted_names(scene.text, batch.script, [each.candidate for each in judged], threshold)
                # Beside personal data, a famous name is more likely a namesake's.
                wanted = (name for name in names if scene.mood == PERSONAL or not _is_famous(words, name))
                yield from (Span(start, end, "PERSON", "name-model") for start, end in wanted)

    def _tagged(self, text: str, stretches: Sequence[Range]) -> list[Word]:
        tagged = self._tagger.tag([text[start:end] for start, end in stretches]) if stretches else []
        return [
            word._replace(start=start + word.start, end=start + word.end)
            for (start, _), words in zip(stretches, tagged, strict=True)
            for word in words
        ]


def _scenes(text: str, found: Sequence[Span]) -> Iterator[Scene]:
    text = soften(text if text.isascii() else SURROGATE.sub(" ", text))
    text = _ENCODED.sub(lambda run: " " * len(run[0]), text.replace(SOFT_BREAK, "\n").replace(SOFT_TAB, " "))
    ends = [span.end for span in found]
    for start, end in pieces_of(text):
        yield Scene(text, start, end, found[bisect_left(ends, start) : bisect_left(ends, end) + 1])


def _to_read(scene: Scene, batches: Sequence[Batch]) -> list[Range]:
    possible = sorted(
        (one.start, one.end) for batch in batches for one in batch.candidates if one.score > _WORTH_ASKING
    )
    if possible and scene.end - scene.start <= _READ_WHOLE:
        return [(scene.start, scene.end)]
    stretches: list[Range] = []
    for start, end in possible:
        first, last = (_word_end(scene.text, at) for at in (max(start - _CONTEXT, scene.start), end + _CONTEXT))
        if stretches and first <= stretches[-1][1]:
            first = stretches.pop()[0]
        stretches.append((min(first, start), min(last, scene.end)))
    return stretches


def _word_end(text: str, at: int) -> int:
    return _PART_OF_WORD.match(text, at).end()  # type: ignore[union-attr]


def _bounded(score: float) -> float:
    return max(min(score, _SUREST), -_SUREST)


def _is_famous(words: Sequence[Word], name: Range) -> bool:
    parts = words[bisect_left(words, (name[0],)) : bisect_left(words, (name[1],))]
    return bool(parts) and fmean(word.famous for word in parts) > _FAMOUS


def opinions(scene: Scene, batch: Batch, words: Sequence[Word]) -> list[Opinions]:
    """`words` are those that the model has read, in order."""
    candidates = batch.candidates if batch.script == "latin" else _characters(scene, batch, words)
    starts = [word.start for word in words]
    within = (words[bisect_left(starts, one.start) : bisect_left(starts, one.end)] for one in candidates)
    odds = [_bounded(max((word.person for word in parts), default=-_SUREST)) for parts in within]
    beside: list[list[float]] = [[] for _ in candidates]
    for place in range(1, len(candidates)):
        first, second = candidates[place - 1 : place + 1]
        if first.end == second.start or are_joined(scene.text, first, second):
            beside[place].append(odds[place - 1])
            beside[place - 1].append(odds[place])
    return [
        Opinions(candidate, _bounded(candidate.score), own, max(others, default=None), scene.mood == PERSONAL)
        for candidate, own, others in zip(candidates, odds, beside, strict=True)
    ]


def _characters(scene: Scene, batch: Batch, words: Sequence[Word]) -> list[Candidate]:
    """The model may see a name where the classifier had no candidate, so each character is judged on its own."""
    best: dict[int, float] = {}
    for candidate in batch.candidates:
        for at in range(candidate.start, candidate.end):
            best[at] = max(best.get(at, -_SUREST), candidate.score)
    return [
        Candidate(start, end, key, batch.script + _SUGGESTED * (start in best), score=best.get(start, -_SUREST))
        for start, end, *_ in words
        if HAN_OR_KANA.match(key := scene.text[start:end]) and not scene.is_taken(start, end)
    ]


def accepted_names(text: str, script: str, candidates: Sequence[Candidate], threshold: float) -> Iterator[Range]:
    accepted = [candidate for candidate in candidates if candidate.score > threshold]
    if script == "latin":
        return joined(text, candidates, accepted)
    names: list[Range] = []
    for character in accepted:
        goes_on = names and text[names[-1][1] : character.start] in ("", " ", "　", "・", "·")
        names.append((names.pop()[0] if goes_on else character.start, character.end))
    suggested = {character.start for character in accepted if character.sort.endswith(_SUGGESTED)}
    return (
        (start, end)
        for start, end in names
        if not _cuts_katakana(text, start, end)
        and not is_doubled_word(text[start:end])
        and (end - start > 1 or (start in suggested and text[start] >= "\u3400"))
    )


def _cuts_katakana(text: str, start: int, end: int) -> bool:
    return any(_KATAKANA_PAIR.match(text, at - 1) for at in (start, end) if at)
