"""Whether a text is about someone's own affairs, or about history, products or programs, going by its words."""

from bisect import bisect
from itertools import pairwise

from maskwire.detect.linear import weights_in
from maskwire.detect.patterns import regex

_SAMPLE = 800
_PIECE = regex(r"[a-zß-ÿ]+|\b1[0-8]\d\d\b|[?？=(`]|[\u3041-\u9fff]")
_STEM = 6
BANDS = (-3, -1.5, -0.3, 1, 2.5)


def topic_features(text: str) -> list[str]:
    pieces = _PIECE.findall(text[:_SAMPLE].lower())
    features = ["long ago" if piece.isdigit() else piece[:_STEM] for piece in pieces]
    if not text.isascii():  # a Chinese or Japanese word is most often two characters
        features += (first + second for first, second in pairwise(pieces) if first >= "\u3041")
    # Not a set, whose order would round the sum differently from one process to the next.
    return list(dict.fromkeys([*features, "any text"]))


def privateness(text: str) -> int:
    """From 0 to 5."""
    return bisect(BANDS, weights_in("topic").of_features(topic_features(text)))
