"""A small network on top of multilingual BERT that says which words are a private person's name.

`python -m benchmark.train` trains it. It sees each word's state beside the mean state of its text, by which it tells
a colleague from a composer.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Matrix = NDArray[np.float32]

FILE = Path(__file__).with_name("head.safetensors")
# Of BERT's twelve layers, the later ones know less about names.
LAYERS = 8
_ENCODER = {"architectures": ["BertForMaskedLM"], "vocab_size": 119547, "hidden_size": 768}


def fits(config: Mapping[str, Any]) -> bool:
    return all(config.get(key) == value for key, value in _ENCODER.items())


def inputs(states: Matrix) -> Matrix:
    """`states` has a row for each word of one text."""
    return np.hstack([states, np.broadcast_to(states.mean(axis=0), states.shape)])


class Head(NamedTuple):
    inner: Matrix
    inner_bias: Matrix
    outer: Matrix
    outer_bias: Matrix

    def chances(self, states: Matrix) -> Matrix:
        odds = np.maximum(inputs(states) @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias
        chances: Matrix = 1 / (1 + np.exp(-odds[:, 0].clip(-30, 30)))
        return chances


@cache
def trained() -> Head:
    return Head(**{name: weights.astype(np.float32) for name, weights in load_file(FILE).items()})
