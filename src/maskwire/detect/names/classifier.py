"""A linear model that says which candidates are private people's names. `python -m benchmark.train` trains it.

It runs in two passes. The second also sees what the first made of a candidate's neighbours and of its other
occurrences, so that `Okafor` follows from `Ines Okafor`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from maskwire.detect.linear import Facts, Weights, weights_in

# Scores are log-odds. Beyond these, nothing around a candidate would change the verdict.
_CERTAINLY_NOT, _CERTAIN = -6, 3.5
_FARTHEST, _NEIGHBOURS = 12, 3
_JOINING = frozenset({"", "van der", "de la", *"de da do dos das del di van von bin al el le la".split()})
_LIST_GAPS = frozenset({",", "、", "，", "/", "&", "and", "und", "y", "et", "e", "和", "与", "跟", "と", "・", ";"})


@dataclass(slots=True)
class Candidate:
    start: int
    end: int
    # What it has in common with other occurrences of the same word.
    key: str
    # A rough class of the word, by which the second pass weighs its neighbours.
    sort: str
    # Facts recur, so their sums are remembered. The other features seldom do.
    facts: Sequence[Facts] = ()
    features: list[str] = field(default_factory=list)
    # Whether a title, a greeting, a relation or the like stands beside it.
    is_introduced: bool = False
    score: float = 0.0


class Model(NamedTuple):
    first: Weights
    second: Weights


@cache
def trained(script: str) -> Model:
    return Model(weights_in(f"{script}-first"), weights_in(f"{script}-second"))


def _band(score: float) -> str:
    return "sure" if score > 2.5 else "likely" if score > 0 else "maybe" if score > -2 else "no"


def is_doubtful(candidate: Candidate) -> bool:
    return _CERTAINLY_NOT < candidate.score < _CERTAIN


class FirstPass:
    """What the first pass found in one scene."""

    def __init__(self, text: str, candidates: Sequence[Candidate]) -> None:
        self._text, self._candidates = text, candidates
        self._best_first: dict[str, list[Candidate]] = {}
        for candidate in sorted(candidates, key=attrgetter("score"), reverse=True):
            self._best_first.setdefault(candidate.key, []).append(candidate)
        best = {key: alike[0].score for key, alike in self._best_first.items()}
        # In Chinese and Japanese a surname or a given name comes back on its own.
        unspaced = [key for key, score in best.items() if score > 0 and key >= "\u2e80"]
        self._beginnings = {key[:length] for key in unspaced for length in range(1, len(key))}
        self._endings = {key[length:] for key in unspaced for length in range(1, len(key) - 1)}
        self._names = min(sum(score > 1.5 for score in best.values()), 5)

    def features(self, place: int) -> list[str]:
        """What it found around the candidate in this place."""
        candidate = self._candidates[place]
        elsewhere = next((other.score for other in self._best_first[candidate.key] if other is not candidate), None)
        own = f"own:{_band(candidate.score)}"
        facts = [
            f"elsewhere:{'none' if elsewhere is None else _band(elsewhere)}",
            f"others:{self._names - (candidate.score > 1.5)}",
            *["begins another"] * (candidate.key in self._beginnings),
            *["ends another"] * (candidate.key in self._endings),
            *self._neighbours(place),
        ]
        return [own, *facts, *(f"{fact}|{by}" for fact in facts for by in (candidate.sort, own))]

    def _neighbours(self, place: int) -> list[str]:
        text, own = self._text, self._candidates[place]
        before = self._candidates[max(place - _NEIGHBOURS, 0) : place]
        after = self._candidates[place + 1 : place + 1 + _NEIGHBOURS]
        left = [(text[one.end : own.start], one.score) for one in before if 0 <= own.start - one.end <= _FARTHEST]
        right = [(text[own.end : one.start], one.score) for one in after if 0 <= one.start - own.end <= _FARTHEST]
        facts = []
        for side, gaps in (("left", left), ("right", right)):
            if touching := [score for gap, score in gaps if len(gap) <= 8 and gap.strip(" .") in _JOINING]:
                facts.append(f"{side}:{_band(max(touching))}")
            if listed := [score for gap, score in gaps if gap.strip() in _LIST_GAPS]:
                facts.append(f"listed:{_band(max(listed))}")
        return facts


def classify(text: str, candidates: Sequence[Candidate], model: Model) -> None:
    """Set each candidate's final score."""
    of_facts, of_features = model.first.of_facts, model.first.of_features
    for candidate in candidates:
        candidate.score = of_facts(candidate.facts) + of_features(candidate.features)
    doubtful = [place for place, candidate in enumerate(candidates) if is_doubtful(candidate)]
    if doubtful:
        first, weight_of_first = FirstPass(text, candidates), model.second.of_features(["first"])
        additions = [model.second.of_features(first.features(place)) for place in doubtful]
        for place, addition in zip(doubtful, additions, strict=True):
            candidates[place].score = candidates[place].score * weight_of_first + addition
