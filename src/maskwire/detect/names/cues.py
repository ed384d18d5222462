"""Words that stand beside a name: titles, greetings, relations, roles and labels."""

from collections.abc import Sequence
from functools import cache

from maskwire.detect.labels.triggers import triggers_for
from maskwire.detect.labels.vocabulary import is_unspaced, keys_of, phrases, without_accents
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Signal

_PART = regex(r"[^\W_]+(?:['’][^\W_]+)?")
_MOST_WORDS = 3


@cache
def _kinds() -> dict[str, str]:
    tables = [("weak-labels", "name", "weak-label"), ("labels", "name", "label")]
    tables += [("cues", key, key) for key in keys_of("cues")]
    return {phrase: kind for table, key, kind in tables for phrase in phrases(table, key)}


@cache
def spaced_cues() -> dict[tuple[str, ...], str]:
    """The kind of each cue, by its words in lower case and without accents."""
    spaced = ((phrase, kind) for phrase, kind in _kinds().items() if not is_unspaced(phrase))
    return {tuple(_PART.findall(without_accents(phrase).lower())): kind for phrase, kind in spaced}


def is_telling(kind: str) -> bool:
    return bool(kind) and not kind.startswith("weak")


def cue_ending(words: Sequence[str]) -> str:
    """The kind of the longest cue with which these words end. They are in lower case and without accents."""
    cues, last = spaced_cues(), tuple(words[-_MOST_WORDS:])
    for start in range(len(last)):
        if cue := cues.get(last[start:]):
            return cue
    # French and Italian join an article to it, as in `l'avv.`
    return cues.get((last[-1].rpartition("l'")[2],), "") if last else ""


@cache
def unspaced_cues() -> dict[str, str]:
    return {phrase: kind for phrase, kind in _kinds().items() if is_unspaced(phrase)}


@cache
def cue_signal() -> Signal:
    """Cues that make it worth looking for names nearby."""
    telling = [phrase for phrase, kind in _kinds().items() if is_telling(kind)]
    return Signal(*triggers_for(telling, whole_words=True))
