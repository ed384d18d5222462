"""Measure the guardian, or train its classifier again.

Files hold one sentence a line: a category or NONE, a tab, and the text. All of those in sentences/ are
model-written and model-labelled, and the held-out ones were written apart from the rules. Training needs scikit-learn.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from maskwire import Masker
from maskwire.detect.guardian import classifier

SENTENCES = Path(__file__).with_name("sentences")
WEIGHTS = Path(classifier.__file__).with_name("weights.json")
NEUTRAL = "NONE"
SMALLEST_WEIGHT = 15


def read(path):
    return [line.split("\t", 1) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def measure(path=SENTENCES / "held-out.tsv"):
    """The disclosures that were missed, the neutral sentences that were withheld, and how many there are of each."""
    masker = Masker(guardian=True, entities=[])
    disclosing = [text for label, text in read(path) if label != NEUTRAL]
    neutral = [text for label, text in read(path) if label == NEUTRAL]
    missed = [text for text in disclosing if not masker.detect(text)]
    return missed, [text for text in neutral if masker.detect(text)], len(disclosing), len(neutral)


def train():
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    labels, texts = zip(*read(SENTENCES / "training.tsv"), strict=True)
    rows = [classifier.word_features(text) | classifier.list_features(text) for text in texts]
    seen, vectorizer = Counter(name for row in rows for name in row), DictVectorizer()
    matrix = vectorizer.fit_transform([{name: value for name, value in row.items() if seen[name] > 1} for row in rows])
    model = LogisticRegression(C=3, max_iter=2000).fit(matrix, labels)
    columns = zip(["", *vectorizer.feature_names_], [model.intercept_, *model.coef_.T], strict=True)
    lines = []
    for name, column in columns:
        by_label = dict(zip(model.classes_, column, strict=True))
        weights = [round(classifier.SCALE * (by_label[kind] - by_label[NEUTRAL])) for kind in classifier.CATEGORIES]
        if max(map(abs, weights)) >= SMALLEST_WEIGHT:
            lines.append(f"{json.dumps(name, ensure_ascii=False)}:{json.dumps(weights, separators=(',', ':'))}")
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(SENTENCES.glob("held-out*.tsv")))
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    parser.add_argument("--train", action="store_true", help="write weights.json from sentences/training.tsv")
    options = parser.parse_args()
    if options.train:
        train()
    for path in options.files:
        missed, alarms, disclosing, neutral = measure(path)
        for line in (
            [*(f"missed: {text}" for text in missed), *(f"alarm: {text}" for text in alarms)] if options.show else ()
        ):
            print(line)
        recall, false_alarms = 100 - 100 * len(missed) / disclosing, 100 * len(alarms) / neutral
        print(f"{path.name}: recall {recall:.1f}% of {disclosing}, false alarms {false_alarms:.1f}% of {neutral}")


if __name__ == "__main__":
    main()
