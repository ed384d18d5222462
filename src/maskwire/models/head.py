"""Two small networks on top of multilingual BERT: which words are a person's name, and whose name is a famous one.

`python -m benchmark.train` trains them. They see each word's state beside the mean state of its text.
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


class Network(NamedTuple):
    inner: Matrix
    inner_bias: Matrix
    outer: Matrix
    outer_bias: Matrix

    def log_odds(self, states: Matrix) -> list[float]:
        odds = np.maximum(inputs(states) @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias
        return list(map(float, odds[:, 0]))


@cache
def trained(name: str) -> Network:
    stored = load_file(FILE)
    return Network(*(stored[f"{name}.{part}"].astype(np.float32) for part in Network._fields))
