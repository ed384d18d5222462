"""From the words that the classifier accepted to whole names."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from maskwire.detect.names.classifier import Candidate
from maskwire.detect.names.latin.words import JOINS, may_be_name
from maskwire.detect.names.lexicon import commonness
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_DOUBTFUL, _NEARLY, _SURE = -2.0, -1.0, 1.2
_PREFIX = regex(r"(?<![\w.])(?:(?:[A-Z]\.[ -]?){1,3}|(?:van|von)(?: de[rn]?)? |[ae]l-)\Z")
_ENDS_OF_PREFIXES = (".", ". ", "-", "n ", "de ", "der ", "di ", "da ", "zu ", "la ")
_NO_PREFIXES = ("von ", "von der ", "von den ", "M. ")
# These are also prepositions, but not after a title or at the start of a field.
_PARTICLE = regex(r"(?:\A|[\n;\t]|\b(?:Frau|Herrn?|Mme|Mrs?|Ms|Dr|Sra?|M)\.? )((?:de|di|da|von|zu) (?:la )?)\Z")
_SURNAME_FIRST = regex(r"(?<![\w,])(?<!, )([A-Z][A-Z'-]{4,}), \Z")


def are_joined(text: str, first: Candidate, second: Candidate) -> bool:
    return bool(JOINS.fullmatch(text, first.end, second.start))


def joined(text: str, candidates: Sequence[Candidate], accepted: Sequence[Candidate]) -> Iterator[Range]:
    """Each name, from its words. Half a name still leaks, so a doubtful word goes with a sure one beside it."""
    starts = {word.start for word in accepted}
    for first, second in pairwise(candidates) if 0 < len(accepted) < len(candidates) else ():
        low, high = sorted((first.score, second.score))
        is_half = low > _NEARLY and (first.start in starts or second.start in starts)
        if (is_half or (low > _DOUBTFUL and high > _SURE)) and are_joined(text, first, second):
            starts |= {first.start, second.start}
    names: list[Range] = []
    for word in (word for word in candidates if word.start in starts):
        if names and JOINS.fullmatch(text, names[-1][1], word.start):
            names[-1] = names[-1][0], word.end
        else:
            names.append((_with_prefix(text, word.start), word.end))
    return ((start, end) for start, end in names if end - start > 1)


def _with_prefix(text: str, start: int) -> int:
    """Initials, a particle that cannot be a preposition of the sentence, or the surname of `OKAFOR, INES`."""
    if text[start : start + 3].isupper() and (surname := _SURNAME_FIRST.search(text, max(start - 30, 0), start)):
        return start if commonness(surname[1].lower()) or not may_be_name(surname[1]) else surname.start()
    if not text.endswith(_ENDS_OF_PREFIXES, 0, start):
        return start
    if particle := _PARTICLE.search(text, max(start - 16, 0), start):
        return particle.start(1)
    prefix = _PREFIX.search(text, max(start - 10, 0), start)
    return prefix.start() if prefix and prefix[0] not in _NO_PREFIXES else start
