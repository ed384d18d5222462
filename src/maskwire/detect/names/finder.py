"""The private people's names in a scene."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maskwire.detect.names.classifier import Candidate, classify, trained
from maskwire.detect.names.latin import features as latin
from maskwire.detect.names.latin.joining import joined
from maskwire.detect.names.latin.runs import fills_field
from maskwire.detect.names.lexicon import facts_of, is_ordinary_word
from maskwire.detect.names.scene import PERSONAL, Scene
from maskwire.detect.names.unspaced import features as unspaced
from maskwire.detect.names.unspaced.writing import HAN_OR_KANA, language_of
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range
from maskwire.detect.spans import Span

_LATIN_WORD = regex("[A-Za-zÀ-ÿ]{2}")
_WRITTEN_AS_NAME = regex("[A-ZÀ-Þ](?:[a-zß-ÿ']|[A-Z]+[ ,/]+[A-Z]{2})")
_SAMPLE = _LONG_TEXT = 4000
# Log-odds. In Chinese and Japanese, candidates that overlap share the odds of one name.
_THRESHOLD, _THRESHOLD_UNSPACED, _THRESHOLD_INTRODUCED = -0.3, -0.8, -0.8
# A text with nothing else personal in it is more likely about a product, a book or somebody famous.
_THRESHOLD_ALONE = 0.9
# An ordinary word that fills a cell or a field is more likely a status, a colour or a plan.
_THRESHOLD_CATEGORY = 3.0
_WIDEST_DELIMITER = 3


class Batch(NamedTuple):
    """The candidates that one of the trained models judges."""

    script: str
    candidates: Sequence[Candidate]


def batches(scene: Scene) -> Iterator[Batch]:
    text = scene.text[scene.start : scene.end]
    # In a long text, such as a log, names in lower case alone are not looked for.
    if (_LATIN_WORD if len(scene.text) <= _LONG_TEXT else _WRITTEN_AS_NAME).search(scene.rest):
        yield Batch("latin", latin.candidates(scene))
    if not text.isascii() and HAN_OR_KANA.search(text):
        language = language_of(text[:_SAMPLE])
        yield Batch(language, unspaced.candidates(scene, language))


def scored_batches(scene: Scene) -> Iterator[Batch]:
    for batch in batches(scene):
        if batch.candidates:
            classify(scene.text, batch.candidates, trained(batch.script))
            yield batch


def _may_be_category(text: str, word: Candidate) -> bool:
    if word.is_introduced or word.score > _THRESHOLD_CATEGORY:
        return False
    written = text[word.start : word.end]
    return fills_field(text, word.start, word.end) and is_ordinary_word(written) and facts_of(written).given < 3


def accepted_names(scene: Scene, script: str, candidates: Sequence[Candidate]) -> Iterator[Range]:
    usual = _THRESHOLD if script == "latin" else _THRESHOLD_UNSPACED
    alone = usual if scene.mood == PERSONAL else _THRESHOLD_ALONE
    accepted = [one for one in candidates if one.score > (_THRESHOLD_INTRODUCED if one.is_introduced else alone)]
    if script != "latin":
        return unspaced.best_apart(accepted)
    # The cell after a name is likely to hold the surname.
    next_cells = {one.end + gap for one in accepted for gap in range(1, _WIDEST_DELIMITER + 1)}
    names = [one for one in accepted if one.start in next_cells or not _may_be_category(scene.text, one)]
    return joined(scene.text, candidates, names)


def find_names(scene: Scene) -> Iterator[Span]:
    for batch in scored_batches(scene):
        yield from (Span(start, end, "PERSON", "private-name") for start, end in accepted_names(scene, *batch))
