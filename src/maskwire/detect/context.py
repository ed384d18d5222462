"""What a classifier is told of the words around a candidate."""

from itertools import pairwise

from maskwire.detect.labels.vocabulary import without_accents
from maskwire.detect.names.scene import Scene
from maskwire.detect.patterns import regex

BEFORE, _AFTER = 60, 30
_TOKEN = regex(r"[A-Za-zÀ-ÿ]+|\d+|\S|\n")
_STEM = 6


def stems(text: str) -> list[str]:
    return ["0" if token.isdigit() else token[:_STEM] for token in _TOKEN.findall(without_accents(text).lower())]


def unspaced_pairs(tokens: list[str]) -> list[str]:
    """A Chinese or Japanese word is most often two characters."""
    return [first + second for first, second in pairwise(tokens) if first >= "\u2e80"]


def context_features(scene: Scene, start: int, end: int) -> list[str]:
    before = ["^", "^", *stems(scene.text[max(start - BEFORE, 0) : start])[-10:]]
    after = [*stems(scene.text[end : end + _AFTER])[:5], "$", "$"]
    words = [token for token in before if token.isalpha()]
    return [
        f"before:{before[-1]}",
        f"before:{before[-2]} {before[-1]}",
        *(f"just before:{word}" for word in words[-2:]),
        *(f"earlier:{word}" for word in [*dict.fromkeys(words), *unspaced_pairs(before)]),
        f"after:{after[0]}",
        f"after:{after[0]} {after[1]}",
        *(f"later:{word}" for word in dict.fromkeys(after) if word.isalpha()),
        f"finding before:{scene.type_at(start - 3)}",
        f"finding earlier:{scene.type_at(start - 20)}",
        f"finding after:{scene.type_at(end + 3)}",
    ]
