"""The trained model: lexicons, a page-type classifier, and two stages that judge each node."""

import io
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from itertools import zip_longest
from typing import Any, get_args, get_type_hints

import numpy as np

from blocks.data import Metadata, PageType
from blocks.errors import BlocksiftError
from blocks.layout import Floats, lay_out
from blocks.snapshot import Element, Snapshot, Style
from scoring.features.columns import LAYOUT, Columns, stack
from scoring.features.context import column_columns, context_columns, first_guess, page_columns, word_columns
from scoring.features.lexicon import Lexicon
from scoring.features.page import Features, read_features
from scoring.model.learners import Forest, Matrix, Network, sigmoid

PAGE_TYPES: tuple[PageType, ...] = get_args(PageType)
MODEL_FILE = files("scoring") / "model.npz"
# A node that the first stage gives less than this is not looked at again.
HOPELESS = 0.015


def _matrix(columns: Columns, rows: int, with_layout: bool) -> Matrix:
    return stack({name: values for name, values in columns.items() if with_layout or LAYOUT not in name}, rows)


def page_matrix(features: Features, declared: Floats) -> Matrix:
    return stack(page_columns(features, declared), 1)


def _first_columns(features: Features, words: Floats, names: Floats, page_types: Floats) -> Columns:
    columns = word_columns(features, words, names) | column_columns(features, first_guess(features) ** 2)
    return columns | dict(zip(PAGE_TYPES, page_types, strict=True))


def feature_names(with_layout: bool) -> tuple[str, ...]:
    """The inputs of every stage in their order, found by describing a page of one word."""
    style = Style("block", "static", "visible", 16, 400, "")
    layout = lay_out(Snapshot("", "", [Element("p", -1, 0, 0, 0, 1, 1, 1, {}, ["word"])], [style]))
    features = read_features(layout, Metadata(), np.ones(1), np.ones(1))
    names = (
        *page_columns(features, np.zeros((1, len(PAGE_TYPES)))),
        *features.names,
        *_first_columns(features, np.zeros((2, 3)), np.zeros((0, 3)), np.zeros(len(PAGE_TYPES))),
        *context_columns(features, np.ones(1)),
    )
    return tuple(name for name in names if with_layout or LAYOUT not in name)


def first_matrix(features: Features, words: Floats, names: Floats, page_types: Floats, with_layout: bool) -> Matrix:
    columns = _first_columns(features, words, names, page_types)
    own = features.values if with_layout else features.values[:, [LAYOUT not in name for name in features.names]]
    return np.hstack([own, _matrix(columns, len(own), with_layout)])


def second_matrix(features: Features, first: Matrix, scores: Floats, with_layout: bool) -> Matrix:
    return np.hstack([first, _matrix(context_columns(features, scores), len(first), with_layout)])


def type_chances(forest: Forest, pages: Matrix) -> Floats:
    odds = np.exp(forest.margins(pages))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def first_scores(forest: Forest, features: Features, first: Matrix) -> Floats:
    texts = features.structure.lengths > 0
    scores = np.zeros(len(first))
    scores[texts] = sigmoid(forest.margins(first[texts])[:, 0])
    return scores


@dataclass(frozen=True, slots=True)
class Model:
    words: Lexicon
    names: Lexicon
    declared: Lexicon
    page_types: Forest
    first: Forest
    second: Forest
    network: Network
    calibration: Floats
    with_layout: bool
    features: tuple[str, ...]  # as `feature_names` gave them when it was trained

    def judge(self, features: Features) -> tuple[Floats, Floats]:
        """The chance that each node is content, and that the page is of each of `PAGE_TYPES`."""
        types = type_chances(self.page_types, page_matrix(features, self.declared.look_up(features.declared)))[0]
        words, names = self.words.look_up(features.words), self.names.look_up(features.structure.names)
        first = first_matrix(features, words, names, types, self.with_layout)
        chances = first_scores(self.first, features, first)
        open_nodes = chances > HOPELESS
        second = second_matrix(features, first, chances, self.with_layout)[open_nodes]
        chances[open_nodes] = (sigmoid(self.second.margins(second)) + sigmoid(self.network.margins(second)))[:, 0] / 2
        return chances, types

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"calibration": self.calibration, "with_layout": self.with_layout}
        arrays["features"] = self.features
        for name, kind in _parts().items():
            arrays |= {f"{name}.{field.name}": getattr(getattr(self, name), field.name) for field in fields(kind)}
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        parts = {name: kind(*(arrays[f"{name}.{f.name}"] for f in fields(kind))) for name, kind in _parts().items()}
        with_layout, features = bool(arrays["with_layout"]), tuple(arrays.get("features", np.array([])).tolist())
        for trained, computed in zip_longest(features, feature_names(with_layout)):
            if trained != computed:
                raise BlocksiftError(
                    f"the model was trained on other features ({trained} where this version has {computed}): "
                    "reinstall blocksift, or retrain with `python -m blocksift.train`"
                )
        return cls(**parts, calibration=arrays["calibration"], with_layout=with_layout, features=features)


def _parts() -> dict[str, Any]:
    return {name: kind for name, kind in get_type_hints(Model).items() if kind in (Lexicon, Forest, Network)}


@cache
def shipped_model() -> Model:
    return Model.from_bytes(MODEL_FILE.read_bytes())
