"""The classifier for a person's numbers, codes and birth dates that no known label marks."""

from benchmark.train import texts
from benchmark.train.fitting import Rows, report, write
from maskwire.detect import details
from maskwire.detect.detector import Detector
from maskwire.detect.names.scene import Scene
from maskwire.detect.scanner import soften
from maskwire.detect.spans import DEFAULT_ENTITIES, Span, merge

SAME_AS = {"SSN": "ID_CARD", "BANK_CARD": "BANK_ACCOUNT", "IBAN": "BANK_ACCOUNT"}
# It takes up the surplus of true examples in the view that hides the rules' findings.
HIDDEN_VIEW = "hidden view"


def _scenes(document, topic, detector):
    """As the classifier meets it, and without what the rules found, so that it learns from those values too."""
    names = [Span(start, end, kind) for start, end, kind in document.values if kind == "PERSON"]
    found = merge([*detector.scan(document.text).spans, *names])
    if document.kind == "harmless-source":  # an author's address makes nothing private of the numbers near it
        found = merge([*found, Span(0, 1, "EMAIL")])
    for view in (found, [span for span in found if SAME_AS.get(span.type, span.type) not in details.TYPES]):
        scene = Scene(soften(document.text), 0, len(document.text), view)
        if topic is not None:
            scene.topic = topic
        yield scene


def examples(topics):
    detector = Detector(set(DEFAULT_ENTITIES), guesses=False)
    for text in [*texts.originals(), *texts.about_passwords()]:
        real, hidden = _scenes(text.document, topics.get(text.document.text), detector)
        met = details.candidates(real)
        yield from ((text, each, details.features(real, each)) for each in met)
        for each in (each for each in details.candidates(hidden) if each not in met):
            yield text, each, [*details.features(hidden, each), HIDDEN_VIEW]


def train_details(topics):
    private, types = Rows(), Rows()
    for (document, fold), candidate, features in examples(topics):
        kind = texts.type_at(document, candidate.start, candidate.end)
        kind = SAME_AS.get(kind, kind)
        # An order number is `OTHER`, and is to stay readable.
        private.add(features, kind in details.TYPES or (False if kind in ("", "OTHER") else None), fold)
        for other in details.TYPES if kind in details.TYPES else ():
            types.add(details.of_type(other, features), other == kind, 0)
    weights, scores = private.fit(1.0)
    del weights[HIDDEN_VIEW]
    write("details", weights)
    write("details-types", types.fit(0.5, smallest=0.08)[0])
    real = [place for place, features in enumerate(private.features) if HIDDEN_VIEW not in features]
    report("details", [private.truth[at] for at in real], [scores[at] > details.THRESHOLD for at in real])
    return private, scores
