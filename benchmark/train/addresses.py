"""The two classifiers that find what the rules for addresses miss."""

from benchmark.train import texts
from benchmark.train.fitting import Rows, report, write
from maskwire.detect.addresses import guessing
from maskwire.detect.addresses.guessing import Direction
from maskwire.detect.addresses.words import WORD
from maskwire.detect.detector import Detector
from maskwire.detect.names.scene import Scene
from maskwire.detect.scanner import soften
from maskwire.detect.spans import DEFAULT_ENTITIES


def _truth(document, place):
    """A business's address is `OTHER`, and teaches nothing."""
    kind = texts.type_at(document, *place)
    return kind == "ADDRESS" or (None if kind == "OTHER" else False)


def _growth(scene, document, address, is_rules):
    """Each decision on the way from a part of an address to the whole of it, and one more after a wrong step."""
    for direction in (Direction.ON, Direction.BACK):
        reached, wrong_steps = address, 0
        while wrong_steps < 2:
            step, features = guessing.growth_features(scene, reached, direction, is_rules and reached == address)
            truth = _truth(document, step.place)
            if not guessing.can_be_taken(scene, step) or (truth and wrong_steps):
                break
            yield features, truth
            reached, wrong_steps = guessing.extended(reached, step), wrong_steps + (not truth)
            address = reached if truth and not is_rules else address


def scenes(topics):
    """Without the addresses that the rules found, so that it learns from those too."""
    detector = Detector(set(DEFAULT_ENTITIES), guesses=False)
    for text in texts.originals():
        written = text.document.text
        found = detector.scan(written).spans
        scene = Scene(soften(written), 0, len(written), [span for span in found if span.type != "ADDRESS"])
        scene.topic = topics[written]
        yield text, scene, [span[:2] for span in found if span.type == "ADDRESS"]


def train_addresses(topics):
    starts, growth = Rows(), Rows()
    for (document, fold), scene, by_rules in scenes(topics):
        for place in (places := guessing.starts(scene)):
            starts.add(guessing.start_features(scene, place), _truth(document, place), fold)
        first_words = [
            next((place for place in places if start <= place[0] < end), WORD.search(scene.text, start).span())
            for start, end, kind in document.values
            if kind == "ADDRESS"
        ]
        for address in (address for address in [*first_words, *by_rules] if _truth(document, address)):
            for features, truth in _growth(scene, document, address, address in by_rules):
                growth.add(features, truth, fold)
    for name, rows, above in (("start", starts, guessing.BEGINS_ABOVE), ("growth", growth, 0)):
        weights, scores = rows.fit(0.5, smallest=0.06)
        write(f"address-{name}", weights)
        report(f"addresses, {name}", rows.truth, [score > above for score in scores])
