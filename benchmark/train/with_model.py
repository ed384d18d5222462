"""The head on the downloaded model, and the weights that combine its answer with the classifier's."""

import random
import warnings

import numpy as np
from safetensors.numpy import save_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmark.train import texts
from benchmark.train.fitting import FOLDS, Rows, report, write
from benchmark.train.names import Example
from maskwire.detect.names import model
from maskwire.detect.names.finder import Batch, scored_batches
from maskwire.detect.names.scene import Scene
from maskwire.models import folder_of, head
from maskwire.models.tagger import OnnxTagger
from maskwire.settings import MaskingSettings

WIDTH, EPOCHS, SHRINK = 96, 10, 0.05
# Most words are plainly no names, so only this share of them is learned from.
SHARE_OF_SMALL_WORDS, SHARE_OF_CHARACTERS = 0.15, 0.5
SHARE_OF_PRIVATE_NAMES = 0.25


def read_all():
    tagger = OnnxTagger(folder_of(MaskingSettings().ner_model))
    return {document.text: tagger.read(document.text) for document, _ in texts.for_the_model()}


def _truth(document, start, end):
    """With the model, a public figure may be masked or not. That frees it to learn what is no person at all."""
    kind = texts.type_at(document._replace(values=document.values or document.public), start, end)
    return kind == "PERSON" or (None if kind else False)


def _share(letter):
    return 1 if letter.isupper() else SHARE_OF_SMALL_WORDS if letter.islower() else SHARE_OF_CHARACTERS


def _person_or_not(document, start, end, rng):
    truth = _truth(document, start, end)
    return None if truth is False and rng.random() > _share(document.text[start]) else truth


def _famous_or_not(document, start, end, rng):
    """The strangers that were swapped in for famous people teach most, since only the name differs."""
    if any(first < end and start < last for first, last, _ in document.public):
        return True
    is_telling = document.kind.startswith(("public-", "bare")) or document.language in texts.SHAPES
    is_chosen = _truth(document, start, end) and (is_telling or rng.random() < SHARE_OF_PRIVATE_NAMES)
    return False if is_chosen else None


def _examples(readings, truth_of):
    rng, inputs, truths, folds = random.Random(1), [], [], []
    for document, fold in texts.for_the_model():
        words, states = readings[document.text]
        for (start, end), row in zip(words, head.inputs(states) if words else (), strict=True):
            if (truth := truth_of(document, start, end, rng)) is not None:
                inputs.append(row.astype(np.float16))
                truths.append(truth)
                folds.append(fold)
    return np.array(inputs, np.float32), np.array(truths), np.array(folds)


def _fit(inputs, truths):
    network = MLPClassifier((WIDTH,), alpha=SHRINK, max_iter=EPOCHS, batch_size=256, random_state=1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, truths)
        network.set_params(warm_start=True, max_iter=2, batch_size=4096).fit(inputs, truths)  # to settle
    return head.Network(network.coefs_[0], network.intercepts_[0], network.coefs_[1], network.intercepts_[1])


def train_head(readings):
    """Returns each text's words, judged by a network that has not seen it."""
    inputs, truths, folds = _examples(readings, _person_or_not)
    networks = {"person": _fit(inputs, truths), "famous": _fit(*_examples(readings, _famous_or_not)[:2])}
    parts = {f"{name}.{part}": matrix for name in networks for part, matrix in networks[name]._asdict().items()}
    save_file({name: matrix.astype(np.float16) for name, matrix in parts.items()}, head.FILE)
    by_fold, judged = [_fit(inputs[folds != fold], truths[folds != fold]) for fold in range(FOLDS)], {}
    for document, fold in texts.for_the_model():
        words, states = readings[document.text]
        odds = by_fold[fold].log_odds(states) if words else []
        judged[document.text] = [model.Word(*word, person) for word, person in zip(words, odds, strict=True)]
    return judged


def _other_examples():
    """Those of the texts that the classifier has not learned from."""
    known = {document.text for document, _ in texts.originals()}
    for text in (text for text in texts.for_the_model() if text.document.text not in known):
        scene = Scene(text.document.text, 0, len(text.document.text), [])
        yield from ((script, Example(text, scene, candidates, True)) for script, candidates in scored_batches(scene))


def train_combination(examples, judged):
    """`examples` are the classifier's, by script."""
    rows, own = Rows(), [(script, example) for script, of_script in examples.items() for example in of_script]
    for script, ((document, fold), scene, candidates, is_real) in [*own, *_other_examples()]:
        for each in model.opinions(scene, Batch(script, candidates), judged[document.text]) if is_real else ():
            truth = _truth(document, each.candidate.start, each.candidate.end)
            rows.add(each.features(), truth, fold, **each.amounts())
    weights, scores = rows.fit(0.1)
    write("with-model", weights)
    report("names, with the model", rows.truth, [score > model.THRESHOLD for score in scores])
