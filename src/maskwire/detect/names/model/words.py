"""What the model is asked, and what its vocabulary says about a word."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from maskwire.detect.labels.vocabulary import phrases
from maskwire.detect.names.lexicon import not_people


class Word(NamedTuple):
    start: int
    end: int
    person: float


class Tagger(Protocol):
    def tag(self, texts: Sequence[str]) -> list[list[Word]]: ...

    def rank(self, word: str) -> int | None:
        """The word's place in the model's vocabulary. Lower is commoner."""


NOT_NAMES = frozenset(
    {
        *not_people(),
        *phrases("cues", "title"),
        *phrases("cues", "relation"),
        *phrases("cues", "greeting"),
        *phrases("words", "weekdays"),
    }
    | {"i", "thanks", "regards", "cheers", "json", "http", "api", "user", "assistant", "agent", "customer", "patient"}
)
_ENDINGS = [
    ("s", ""),
    ("es", ""),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("ies", "y"),
    ("able", ""),
    ("ed", "er"),
    ("er", ""),
    ("ness", ""),
    ("ally", ""),
]
FUNCTION_WORDS = 1500  # the ranks of the likes of `will` and `may`


def is_common(word: str, tagger: Tagger) -> bool:
    """Whether it is an ordinary word, whatever its case."""
    lower = re.sub(r"['’](?:re|ve|ll)\Z|n\Z(?<=sn|dn)", "", word.lower())
    if "-" in lower:
        return all(is_common(part, tagger) for part in lower.split("-"))
    stems = (
        lower.removesuffix(end) + add for end, add in _ENDINGS if lower.endswith(end) and len(lower) > len(end) + 3
    )
    return lower in NOT_NAMES or bool(tagger.rank(lower)) or any(map(tagger.rank, stems))


def may_be_name(word: str, tagger: Tagger) -> bool:
    """Unusual, or met with a capital about as often as without, as Mark and Bill are."""
    if not is_common(word, tagger):
        return True
    upper, lower = tagger.rank(word.title()), tagger.rank(word.lower()) or 10**6
    return upper is not None and upper < 1.5 * lower and lower > FUNCTION_WORDS and word.lower() not in NOT_NAMES
