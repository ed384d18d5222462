"""A linear model that says which candidates are private people's names. `python -m benchmark.names` trains it.

It runs in two passes. The second also sees what the first made of a candidate's neighbours and of its other
occurrences, so that `Okafor` follows from `Ines Okafor`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

Weights = Mapping[str, float]
# Scores are log-odds. A leak costs more than a needless placeholder, so slightly less than even odds will do.
THRESHOLD = -0.3
_FARTHEST = 12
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
    features: list[str]
    score: float = 0.0
    # How likely the downloaded model finds it that this word, or one joined to it, is part of a name.
    model: float = 0.0
    model_beside: float = 0.0


class Model(NamedTuple):
    first: Weights
    second: Weights


@cache
def trained(script: str) -> Model:
    return Model(**json.loads(files(__package__).joinpath(f"weights-{script}.json").read_bytes()))


def score(features: Sequence[str], weights: Weights) -> float:
    return sum(map(weights.get, features, repeat(0.0)))


def _band(score: float) -> str:
    return "sure" if score > 2.5 else "likely" if score > 0 else "maybe" if score > -2 else "no"


def second_features(text: str, candidates: Sequence[Candidate]) -> list[list[str]]:
    """For each candidate, in order, what the first pass found around it."""
    best: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        best.setdefault(candidate.key, []).append(candidate)
    for alike in best.values():
        alike.sort(key=attrgetter("score"), reverse=True)
    likely = [candidate for candidate in candidates if candidate.score > 0]
    # In Chinese and Japanese a surname comes back on its own.
    surnames = {other.key[:length] for other in likely if other.key >= "\u2e80" for length in range(1, len(other.key))}
    others = min(len({other.key for other in likely if other.score > 1.5}), 4)
    rows = []
    for place, candidate in enumerate(candidates):
        elsewhere = next((other.score for other in best[candidate.key] if other is not candidate), None)
        facts = [
            f"own:{_band(candidate.score)}",
            f"elsewhere:{'none' if elsewhere is None else _band(elsewhere)}",
            f"others:{others - (candidate.score > 1.5)}",
            *["begins another"] * (candidate.key in surnames),
            *_neighbours(text, candidate, candidates[max(place - 3, 0) : place], candidates[place + 1 : place + 4]),
        ]
        rows.append([*facts, *(f"{fact}|{candidate.sort}" for fact in facts)])
    return rows


def _neighbours(text: str, own: Candidate, before: Sequence[Candidate], after: Sequence[Candidate]) -> list[str]:
    left = [(text[other.end : own.start], other.score) for other in before if 0 <= own.start - other.end <= _FARTHEST]
    right = [(text[own.end : other.start], other.score) for other in after if 0 <= other.start - own.end <= _FARTHEST]
    facts = []
    for side, gaps in (("left", left), ("right", right)):
        if gaps:
            touching = [score for gap, score in gaps if len(gap) <= 8 and gap.strip(" .") in _JOINING]
            listed = [score for gap, score in gaps if gap.strip() in _LIST_GAPS]
            facts += [f"{side}:{_band(max(touching))}"] if touching else []
            facts += [f"listed:{_band(max(listed))}"] if listed else []
    return facts


def classify(text: str, candidates: Sequence[Candidate], model: Model) -> None:
    """Set each candidate's final score."""
    for candidate in candidates:
        candidate.score = score(candidate.features, model.first)
    if any(candidate.score > -3 for candidate in candidates):
        for candidate, more in zip(candidates, second_features(text, candidates), strict=True):
            candidate.score = candidate.score * model.second.get("first", 0) + score(more, model.second)
