"""Whether a word that no list knows is spelled like a name or like an ordinary word."""

import json
from functools import cache, lru_cache
from importlib.resources import files

from maskwire.detect.names.classifier import Weights, score


def letter_groups(word: str) -> list[str]:
    marked = f"^{word}$"
    return [marked[start : start + size] for size in (2, 3, 4) for start in range(len(marked) - size + 1)]


@cache
def _weights() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights-spelling.json").read_bytes())
    return weights


@lru_cache(maxsize=20_000)
def namelike(word: str) -> int:
    """From -3 to 3, for a word in lower case and without accents."""
    return max(min(round(score(letter_groups(word), _weights()) / 1.5), 3), -3)
