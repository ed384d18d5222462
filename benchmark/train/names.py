"""The classifier for private names, with one set of weights for Latin letters, one for Chinese and one for Japanese."""

from collections import defaultdict
from typing import NamedTuple

from benchmark.train import texts
from benchmark.train.fitting import Rows, report, write
from maskwire.detect.detector import Detector
from maskwire.detect.names import classifier
from maskwire.detect.names.finder import batches
from maskwire.detect.names.scene import Scene
from maskwire.detect.scanner import soften
from maskwire.detect.spans import DEFAULT_ENTITIES, Span


class Example(NamedTuple):
    text: texts.Text
    scene: Scene
    candidates: list
    # Whether it is the text as the detector meets it, and not a variant.
    is_real: bool


def _truth(script, document, candidate):
    """None means that it may be masked or not."""
    kind = texts.type_at(document, candidate.start, candidate.end)
    if kind != "PERSON":
        return None if kind else False
    return script == "latin" or (candidate.start, candidate.end, kind) in document.values


def _views(document, spans):
    """The other findings that the classifier is told of. The first view is the real one."""
    if document.kind == "harmless-source":  # an author's address makes no name of the words near it
        return [spans, [Span(0, 1, "EMAIL")]]
    # Labelled names are left to the classifier in the second view, so that it learns from them too.
    without_names = [span for span in spans if span.type != "PERSON"]
    return [spans] if spans == without_names else [spans, without_names]


def scenes(topics):
    """Each text's scenes, with whether each is the real one."""
    detector = Detector(set(DEFAULT_ENTITIES), guesses=False)
    for number, text in enumerate([*texts.originals(), *texts.variants()]):
        written = text.document.text
        for place, view in enumerate(_views(text.document, detector.scan(written).spans)):
            scene = Scene(soften(written), 0, len(written), view)
            scene.topic = topics[written]
            yield text, scene, not place and number < len(texts.originals())


def _train(script, examples):
    """Leaves each candidate with the score that it would get in a text which the weights have not seen."""
    first, second, looked_at_again = Rows(), Rows(), []
    for (document, fold), _, candidates, _ in examples:
        for candidate in candidates:
            features = [feature for facts in candidate.facts for feature in facts.features()] + candidate.features
            first.add(features, _truth(script, document, candidate), fold)
    everyone = [candidate for example in examples for candidate in example.candidates]
    weights, scores = first.fit(0.3)
    write(f"{script}-first", weights)
    for candidate, score in zip(everyone, scores, strict=True):
        candidate.score = score
    for (document, fold), scene, candidates, _ in examples:
        around = classifier.FirstPass(scene.text, candidates)
        for place, candidate in enumerate(candidates):
            if classifier.is_doubtful(candidate):
                second.add(around.features(place), _truth(script, document, candidate), fold, first=candidate.score)
                looked_at_again.append(candidate)
    weights, scores = second.fit(0.1)
    write(f"{script}-second", weights)
    for candidate, score in zip(looked_at_again, scores, strict=True):
        candidate.score = score
    real = [(example.text.document, one) for example in examples if example.is_real for one in example.candidates]
    truths = [_truth(script, document, candidate) for document, candidate in real]
    report(f"names, {script}", truths, [candidate.score > 0 for _, candidate in real])


def train_names(topics):
    """Returns the examples by script."""
    examples = defaultdict(list)
    for text, scene, is_real in scenes(topics):
        for script, candidates in batches(scene):
            examples[script].append(Example(text, scene, candidates, is_real))
    for script, of_script in examples.items():
        _train(script, of_script)
    return examples
