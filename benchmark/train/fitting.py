"""Fitting weights, and writing them into the source tree."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression

from maskwire.detect import linear

FOLDS = 5
FOLDER = Path(linear.__file__).with_name("weights")
SMALLEST_WEIGHT = 0.04


class Rows:
    """Examples for logistic regression. Each has features, may have named amounts, and belongs to a fold."""

    def __init__(self):
        self.features, self.amounts, self.truth, self.folds = [], [], [], []

    def add(self, features, truth, fold, **amounts):
        """A `truth` of None is scored but teaches nothing."""
        self.features.append(features)
        self.amounts.append(amounts)
        self.truth.append(truth)
        self.folds.append(fold)

    def _matrix(self):
        counts = Counter(feature for features in self.features for feature in features)
        columns = {feature: at for at, feature in enumerate(feature for feature in counts if counts[feature] > 1)}
        rows = [[columns[feature] for feature in features if feature in columns] for features in self.features]
        ends, places = np.cumsum([0, *map(len, rows)]), np.array([at for row in rows for at in row])
        present = csr_matrix((np.ones(len(places)), places, ends), shape=(len(rows), len(columns)))
        named = sorted({name for amounts in self.amounts for name in amounts})
        measured = np.array([[amounts.get(name, 0) for name in named] for amounts in self.amounts], float)
        return [*columns, *named], hstack([present, csr_matrix(measured)], format="csr")

    def fit(self, looseness, smallest=SMALLEST_WEIGHT):
        """The weights, and each row's score by weights that were fitted without its fold."""
        names, matrix = self._matrix()
        folds, truth = np.array(self.folds), np.array([bool(truth) for truth in self.truth])
        teaches = np.array([truth is not None for truth in self.truth])

        def fitted(chosen):
            regression = LogisticRegression(C=looseness, solver="liblinear", fit_intercept=False, tol=1e-3)
            weights = regression.fit(matrix[chosen], truth[chosen]).coef_[0]
            return np.where(abs(weights) < smallest, 0, weights)

        scores = np.zeros(len(truth))
        for fold in set(self.folds) if len(set(self.folds)) > 1 else ():
            scores[folds == fold] = matrix[folds == fold] @ fitted(teaches & (folds != fold))
        weights = {name: round(float(weight), 2) for name, weight in zip(names, fitted(teaches), strict=True) if weight}
        return weights, scores.tolist()


def report(name, truths, guesses):
    counts = Counter(zip(truths, guesses, strict=True))
    right, wanted = counts[True, True], counts[True, True] + counts[True, False]
    precision = right / max(right + counts[False, True], 1)
    print(f"{name}, cross-validated: recall {right / wanted:.1%} of {wanted}, precision {precision:.1%}", flush=True)


def write(name, weights):
    text = json.dumps(dict(sorted(weights.items())), ensure_ascii=False, indent=0, separators=(",", ":"))
    (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    linear.weights_in.cache_clear()
