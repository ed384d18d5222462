"""Scoring with trained weights: each feature is a string, and a score is the sum of their weights."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from itertools import repeat

import msgspec

_REMEMBERED = 30_000


class Facts(msgspec.Struct, frozen=True, gc=False):
    """A few things that are known together, and that spell many features."""

    def features(self) -> Iterable[str]:
        raise NotImplementedError


class Weights(dict[Facts, float]):
    """As a dictionary, it holds the sums of the facts that it has been asked about."""

    def __init__(self, by_feature: Mapping[str, float]) -> None:
        self.by_feature = by_feature

    def of_features(self, features: Iterable[str]) -> float:
        return sum(map(self.by_feature.get, features, repeat(0.0)))

    def of_facts(self, facts: Iterable[Facts]) -> float:
        return sum(map(self.__getitem__, facts))

    def of_amounts(self, amounts: Mapping[str, float]) -> float:
        return sum(self.by_feature.get(name, 0.0) * amount for name, amount in amounts.items())

    def __missing__(self, facts: Facts) -> float:
        if len(self) >= _REMEMBERED:
            self.clear()
        total = self[facts] = self.of_features(facts.features())
        return total


@cache
def weights_in(name: str) -> Weights:
    """Those that `python -m benchmark.train` wrote under this name."""
    written = files(__package__).joinpath(f"weights/{name}.json").read_bytes()
    return Weights(msgspec.json.decode(written, type=dict[str, float]))
