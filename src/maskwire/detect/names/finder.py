"""The private people's names in a scene."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maskwire.detect.names import cjk, latin
from maskwire.detect.names.classifier import THRESHOLD, Candidate, classify, trained
from maskwire.detect.names.scene import Scene
from maskwire.detect.spans import Span

_LATIN_WORD = re.compile("[A-Za-zÀ-ÿ]{2}")
_WRITTEN_AS_NAME = re.compile("[A-ZÀ-Þ](?:[a-zß-ÿ']|[A-Z]+[ ,/]+[A-Z]{2})")
_SAMPLE = _LONG_TEXT = 4000


class Batch(NamedTuple):
    """The candidates that one of the trained models judges."""

    script: str
    candidates: list[Candidate]


def batches(scene: Scene) -> Iterator[Batch]:
    text = scene.text[scene.start : scene.end]
    # In a long text, such as a log, names in lower case alone are not looked for.
    if (_LATIN_WORD if len(scene.text) <= _LONG_TEXT else _WRITTEN_AS_NAME).search(scene.rest):
        yield Batch("latin", latin.candidates(scene))
    if not text.isascii() and cjk.HAN_OR_KANA.search(text):
        language = cjk.language_of(text[:_SAMPLE])
        yield Batch(language, cjk.candidates(scene, language))


def _threshold(scene: Scene, script: str) -> float:
    if scene.is_every_name_wanted and script == "zh":
        return THRESHOLD - 2  # the model reads no Chinese, so here the classifier is all there is
    # A text with nothing else personal in it is more likely about a product, a book or somebody famous.
    return THRESHOLD if scene.mood == "personal" else THRESHOLD + 0.3


def find_names(scene: Scene) -> Iterator[Span]:
    for script, candidates in batches(scene):
        if candidates:
            classify(scene.text, candidates, trained(script))
            accepted = [candidate for candidate in candidates if candidate.score > _threshold(scene, script)]
            names = latin.joined(scene.text, candidates, accepted) if script == "latin" else cjk.best_apart(accepted)
            yield from (Span(start, end, "PERSON", "private-name") for start, end in names)
