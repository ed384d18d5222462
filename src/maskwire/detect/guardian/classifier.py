"""A linear classifier over words, word pairs and the word lists. benchmark/guardian.py trains it."""

import json
import math
from functools import cache
from importlib.resources import files
from itertools import pairwise

from maskwire.detect.guardian import chinese, english
from maskwire.detect.guardian.language import Language
from maskwire.detect.patterns import regex

CATEGORIES = ("FINANCE", "HEALTH", "IDENTITY", "RELATIONSHIP", "WORK")
STEM = 5
# Weights are whole hundredths, relative to the neutral class.
SCALE = 100
# Below this on words alone, the word lists could not lift a sentence far enough, so they are not run.
HOPELESS = -5

# A long number is a phone or an account, which says nothing here.
_TOKEN = regex(r"[a-z']+|[\u4e00-\u9fff]|[$£€?？]|(\d[\d -]{8,})|(\d+)")
_HAN = regex(r"[\u4e00-\u9fff]")


@cache
def languages() -> tuple[Language, Language]:
    first, second = (Language(words.TOPICS, words.VOICE, words.ASKING, words.EVASION) for words in (english, chinese))
    return first, second


def language_of(text: str) -> Language:
    return languages()[bool(_HAN.search(text))]


@cache
def _weights() -> dict[str, list[int]]:
    weights: dict[str, list[int]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


def word_features(text: str) -> dict[str, float]:
    words = [
        "0" if token[2] else token[0][:STEM]
        for token in _TOKEN.finditer(text.lower().replace("’", "'"))
        if not token[1]
    ]
    names = {*words, *map(" ".join, pairwise(["^", *words]))}
    return dict.fromkeys(names, 2.5 / max(len(names), 1) ** 0.33)


def list_features(text: str) -> dict[str, float]:
    return dict.fromkeys(language_of(text).marks(text.replace("’", "'")), 1.5)


def _scores(features: dict[str, float]) -> list[float]:
    """Each feature of a kind has the same value."""
    weights = _weights()
    value = next(iter(features.values()), 0) / SCALE
    return [
        sum(column) * value
        for column in zip([0] * len(CATEGORIES), *filter(None, map(weights.get, features)), strict=True)
    ]


def _odds(scores: list[float]) -> float:
    highest = max(scores)
    return highest + math.log(sum(math.exp(score - highest) for score in scores))


def classify(text: str) -> tuple[float, str, list[str]]:
    """The log-odds that a text is a disclosure, its likeliest category, and the word lists that it matches."""
    scores = [sum(pair) for pair in zip(_scores({"": 1}), _scores(word_features(text)), strict=True)]
    marks = list_features(text) if _odds(scores) > HOPELESS else {}
    scores = [sum(pair) for pair in zip(scores, _scores(marks), strict=True)]
    return _odds(scores), CATEGORIES[scores.index(max(scores))], list(marks)
