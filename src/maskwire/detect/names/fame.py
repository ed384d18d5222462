"""The names that everybody knows: public figures, characters and brands, from the model-written list in `famous.txt`.

A private person may bear one too, so fame is only one more fact for the classifier, and is not always told.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from maskwire.detect.automata import Automaton
from maskwire.detect.labels.vocabulary import is_unspaced, without_accents
from maskwire.detect.names.cues import is_telling
from maskwire.detect.names.lexicon import PARTICLES, latin_names
from maskwire.detect.names.scene import PERSONAL, Scene
from maskwire.detect.rule import Range


class Fame(StrEnum):
    NONE = auto()
    WHOLE_NAME = auto()
    # One word that is a whole name, such as Plato.
    ONLY_NAME = auto()
    SURNAME = auto()
    # Of several words, such as Sierra Leone.
    PLACE = auto()


class _Index(NamedTuple):
    # Two words of one name: its first and last, or any that follow each other.
    pairs: set[tuple[str, str]]
    words: dict[str, Fame]


@cache
def _famous_names() -> list[str]:
    return files(__package__).joinpath("famous.txt").read_text(encoding="utf-8").splitlines()


def _telling(words: Sequence[str]) -> list[str]:
    return [word for word in words if len(word.rstrip(".")) > 1 and word not in PARTICLES]


@cache
def _index() -> _Index:
    spaced = without_accents("\n".join(name for name in _famous_names() if not is_unspaced(name))).lower()
    names = [words for name in spaced.splitlines() if (words := _telling(name.split()))]
    pairs = {pair for words in names if len(words) > 1 for pair in (*pairwise(words), (words[0], words[-1]))}
    surnames = {words[-1]: Fame.SURNAME for words in names}
    return _Index(pairs, surnames | {words[0]: Fame.ONLY_NAME for words in names if len(words) == 1})


def is_shown_private(scene: Scene, cue: str) -> bool:
    """Whether a name after this kind of cue is a namesake's, however famous. Characters have titles too."""
    return scene.mood == PERSONAL or (is_telling(cue) and cue != "title")


def fame_of(words: Sequence[str]) -> Fame:
    """For words in a row, in lower case and without accents."""
    if len(words) == 1:
        return _index().words.get(words[0], Fame.NONE)
    if not _index().pairs.isdisjoint(pairwise(_telling(words))):
        return Fame.WHOLE_NAME
    return Fame.PLACE if all(" ".join(two) in latin_names().places for two in pairwise(words)) else Fame.NONE


@cache
def _unspaced_names() -> Automaton:
    return Automaton([name for name in _famous_names() if is_unspaced(name) and len(name) > 1])


def famous_stretches(text: str, start: int, end: int) -> Iterator[Range]:
    """Where famous names stand in Chinese or Japanese."""
    return ((start + first, start + last) for _, first, last in _unspaced_names().find(text[start:end]))
