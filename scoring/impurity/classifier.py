"""The classifier of repeats: the scores of wording, and a small network over those and the other signs."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from blocks.errors import BlocksiftError
from blocks.layout import Floats
from scoring.features.columns import Matrix
from scoring.impurity.wording import Wording

CLASSIFIER_FILE = files("scoring.impurity") / "classifier.npz"


@dataclass(frozen=True, slots=True)
class Perceptron:
    """One hidden layer. An input of 0 is a sign at its usual value."""

    names: NDArray[np.str_]  # of the signs
    mean: Matrix
    spread: Matrix
    hidden: Matrix  # sign x unit
    hidden_bias: Matrix
    output: Matrix
    bias: Matrix

    def inputs(self, signs: Mapping[str, Floats]) -> Matrix:
        if list(signs) != self.names.tolist():
            raise BlocksiftError("the classifier of repeats was trained on other signs: reinstall blocksift")
        return (np.array(list(signs.values()), np.float32).T - self.mean) / self.spread

    def odds(self, inputs: Matrix) -> Floats:
        """The log-odds that each row is an impurity."""
        return np.asarray(np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.bias, np.float64)


@dataclass(frozen=True, slots=True)
class Classifier:
    wording: Wording
    network: Perceptron

    def to_bytes(self) -> bytes:
        arrays = {
            field.name: getattr(part, field.name) for part in (self.wording, self.network) for field in fields(part)
        }
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        wording, network = ([arrays[field.name] for field in fields(part)] for part in (Wording, Perceptron))
        return cls(Wording(*wording), Perceptron(*network))


@cache
def shipped_classifier() -> Classifier:
    return Classifier.from_bytes(CLASSIFIER_FILE.read_bytes())
