"""Trains the classifier for private names on the model-labelled texts in `texts/`.

    python -m benchmark.names            # writes the weights into the source tree
    python -m benchmark.names --check    # five-fold cross-validation of the classifier alone

It needs the model (`make names`), because one set of weights is for use with it. Python's own standard
library serves as text that names no private person, but for lines that credit an author.
"""

import json
import math
import random
import re
import sys
import sysconfig
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmark import documents
from maskwire.detect.detector import Detector
from maskwire.detect.labels.vocabulary import by_language, without_accents
from maskwire.detect.names import classifier, spelling
from maskwire.detect.names.characters import CLEAR_SURNAMES, EVERYDAY_SURNAMES, GIVEN
from maskwire.detect.names.finder import batches
from maskwire.detect.names.lexicon import dictionary_counts, latin_names, names_of
from maskwire.detect.names.scene import Scene
from maskwire.detect.scanner import soften
from maskwire.detect.spans import DEFAULT_ENTITIES, Span
from maskwire.models import model_names
from maskwire.settings import MaskingSettings

EPOCHS, RATE, SHRINK = 12, 0.12, 0.0015
SMALLEST_WEIGHT = 0.03
FOLDS = 5
CREDIT = re.compile(r"(?i)author|copyright|maintainer|contribut|\bby\b|thanks|\w@\w|\bdue to\b")


class Example(NamedTuple):
    """One scene's candidates, and for each whether it is a name. None means that it may be either."""

    text: str
    candidates: list
    truth: list


def _truth(script, candidate, values):
    for start, end, kind in values:
        if start < candidate.end and candidate.start < end:
            if kind != "PERSON":
                return None
            return script in ("latin", "model") or (start, end) == (candidate.start, candidate.end)
    return False


def _code_samples():
    rng = random.Random(1)
    for file in sorted(Path(sysconfig.get_paths()["stdlib"]).glob("*.py")):
        text = file.read_text(errors="ignore")
        for _ in range(3):
            start = text.find("\n", rng.randrange(len(text) + 1)) + 1
            if not CREDIT.search(sample := text[start : start + 900]):
                yield documents.Document("en", "code", sample, [])


def _with_other_names(document, rng):
    """The same Chinese or Japanese text about other people, so that a name is learned by its place and its kind."""
    lists, swaps = names_of(document.language), {}
    surnames, given = sorted(lists.family), sorted(lists.given)
    text, values, position = "", [], 0
    for start, end, kind in document.values:
        value = document.text[start:end]
        if kind == "PERSON" and re.fullmatch(
            r"[\u4e00-\u9fff]{2,3}" if document.language == "zh" else r"[\u4e00-\u9fff]{2} ?[\u4e00-\u9fff]{0,3}", value
        ):
            if document.language == "zh":
                other = rng.choice(CLEAR_SURNAMES + EVERYDAY_SURNAMES[:40]) + "".join(
                    rng.choices(sorted(GIVEN), k=rng.choice([1, 2, 2]))
                )
                other = other if value[0] in CLEAR_SURNAMES + EVERYDAY_SURNAMES else value
            else:
                other = rng.choice(surnames) + " " * (" " in value) + rng.choice(given) * (len(value) > 2)
            value = swaps.setdefault(value, other)
        text += document.text[position:start]
        values.append(documents.Marked(len(text), len(text) + len(value), kind))
        text, position = text + value, end
    return document._replace(text=text + document.text[position:], values=values)


def _numbered_texts():
    """A text and its variants share a number, so that they fall into one fold."""
    rng = random.Random(1)
    texts = [text for file in sorted(documents.FOLDER.glob("*.txt")) for text in documents.read(file)]
    for number, document in enumerate([*texts, *_code_samples()]):
        yield number, document
        if document.language in ("zh", "ja") and document.values:
            yield from ((number, _with_other_names(document, rng)) for _ in range(2))


def _views(document, spans):
    """The other findings that the classifier is told of. Each text counts once or twice."""
    # Labelled names are left to the classifier in the second view, so that it learns from them too.
    without_names = [span for span in spans if span.type != "PERSON"]
    if document.kind == "code":  # an author's address makes no name of the words near it
        return [spans, [Span(0, 1, "EMAIL")]]
    return [spans] if spans == without_names else [spans, without_names]


def examples(model):
    found, detector = defaultdict(list), Detector(set(DEFAULT_ENTITIES))
    for number, document in _numbered_texts():
        text = soften(document.text)
        spans = [span for span in detector.scan(document.text).spans if span.rule != "private-name"]
        for view in _views(document, spans):
            groups = list(batches(Scene(text, 0, len(text), view)))
            groups += [("model", candidates) for candidates in model.candidates(document.text, view)]
            for script, candidates in groups:
                truth = [_truth(script, candidate, document.values) for candidate in candidates]
                found[script].append((number % FOLDS, Example(text, candidates, truth)))
    return found


def fit(rows, epochs=EPOCHS):
    """Logistic regression by AdaGrad. A row is its features, the first pass's score or None, and the truth."""
    counts = Counter(feature for features, _, _ in rows for feature in features)
    rows = [([feature for feature in features if counts[feature] > 1], *rest) for features, *rest in rows]
    weights, squares, rng = defaultdict(float), defaultdict(lambda: 0.1), random.Random(1)
    for _ in range(epochs):
        rng.shuffle(rows)
        for features, first, truth in rows:
            inputs = dict.fromkeys(features, 1.0) | ({} if first is None else {"first": first})
            total = sum(weights[feature] * value for feature, value in inputs.items())
            error = 1 / (1 + math.exp(-max(min(total, 30), -30))) - truth
            for feature, value in inputs.items() if abs(error) > 0.002 else ():
                gradient = error * value + SHRINK * weights[feature]
                squares[feature] += gradient * gradient
                weights[feature] -= RATE * gradient / math.sqrt(squares[feature])
    return {feature: round(weight, 2) for feature, weight in sorted(weights.items()) if abs(weight) >= SMALLEST_WEIGHT}


def _first_pass(scenes):
    return fit([
        (candidate.features, None, truth)
        for scene in scenes
        for candidate, truth in zip(scene.candidates, scene.truth, strict=True)
        if truth is not None
    ])  # fmt: skip


def train(folded):
    """The second pass learns from scores that the first gave to texts which it had not seen, as it will in use."""
    rows = []
    for fold in range(FOLDS):
        weights = _first_pass([scene for number, scene in folded if number != fold])
        for scene in (scene for number, scene in folded if number == fold):
            for candidate in scene.candidates:
                candidate.score = classifier.score(candidate.features, weights)
            more = classifier.second_features(scene.text, scene.candidates)
            rows += zip(more, (candidate.score for candidate in scene.candidates), scene.truth, strict=True)
    rows = [row for row in rows if row[2] is not None]
    second = fit(rows)
    guesses = Counter(
        (truth, first * second["first"] + classifier.score(features, second) > classifier.THRESHOLD)
        for features, first, truth in rows
    )
    right = guesses[True, True]
    print(
        f"recall {documents.percent(right, right + guesses[True, False])},"
        f" precision {documents.percent(right, right + guesses[False, True])}, of {right + guesses[True, False]}"
    )
    return classifier.Model(_first_pass([scene for _, scene in folded]), second)


def train_spelling():
    """The listed names against as many dictionary words that are in no list of names."""
    rng, lists = random.Random(1), latin_names()
    names = sorted(name for name in {*lists.given, *lists.family} if name.isalpha() and len(name) > 2)
    words = set()
    for language in by_language("words", "common"):
        known = sorted(word for word, count in dictionary_counts(language).items() if count > 50 and word.isalpha())
        words |= {without_accents(word) for word in rng.sample(known, min(len(known), len(names) // 4))}
    rows = [(spelling.letter_groups(word), None, False) for word in sorted(words - set(names))]
    rows += [(spelling.letter_groups(name), None, True) for name in names]
    return {group: weight for group, weight in fit(rows, epochs=3).items() if abs(weight) > 0.15}


def write(script, weights):
    if "--check" not in sys.argv:
        file = Path(classifier.__file__).with_name(f"weights-{script}.json")
        file.write_text(json.dumps(weights, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write("spelling", train_spelling())
    for script, folded in examples(model_names(MaskingSettings().ner_model)).items():
        print(f"{script}, cross-validated: ", end="")
        write(script, train(folded)._asdict())
