"""Numbers as a transcript spells them, in any of the languages: `sixty-three`, `dreiundzwanzig`, `ciento doce`."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from maskwire.detect.labels.vocabulary import is_unspaced, phrases, without_accents

_STEMS = {spelling for word in phrases("words", "counting") for spelling in (word, without_accents(word))}


def _by_first_letter(words: Iterable[str]) -> Iterator[str]:
    """One branch for each first letter is tried many times faster than one for each word."""
    for first, alike in groupby(sorted(words, key=lambda word: (word[0], -len(word), word)), itemgetter(0)):
        yield f"[{first}{first.upper()}](?:{'|'.join(word[1:] for word in alike)})"


_STEM = f"(?-i:{'|'.join(_by_first_letter(_STEMS))})"
# German, Italian and Spanish write a number as one word.
NUMBER_WORD = rf"\b(?:{_STEM}(?:und)?){{1,5}}\b"
_JOINS = r"(?:[ -](?:and|y|et|e)[ -]|[ -])"
# `one` is also an article in these languages, so it counts only after another number.
_ONE = r"(?:un|um)\b"
SPELLED_NUMBER = rf"{NUMBER_WORD}(?:{_JOINS}(?:{NUMBER_WORD}|{_ONE})){{0,5}}"
# One digit as it is spoken in Chinese or Japanese.
UNSPACED_DIGIT = f"(?:{'|'.join(filter(is_unspaced, phrases('words', 'digits')))})"
