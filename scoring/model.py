"""The trained model: lexicons, a page-type classifier, and two stages of boosted trees."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import get_args

import msgspec
import numpy as np
import zstandard
from lightgbm import Booster
from numpy.typing import NDArray

from blocks.layout import Floats
from blocks.records import PageType
from scoring.context import column_columns, context_columns, first_guess, page_columns, word_columns
from scoring.features import LAYOUT, Columns, Features, stack
from scoring.lexicon import Lexicon

PAGE_TYPES: tuple[PageType, ...] = get_args(PageType)
MODEL_FILE = files("scoring") / "model.bin"

Matrix = NDArray[np.float32]


class _Saved(msgspec.Struct):
    lexicons: list[tuple[bytes, bytes]]
    page_types: list[str]
    first: list[str]
    second: str
    calibration: list[float]
    with_layout: bool


def _matrix(columns: Columns, rows: int, with_layout: bool) -> Matrix:
    return stack({name: column for name, column in columns.items() if with_layout or not name.startswith(LAYOUT)}, rows)


def first_matrix(features: Features, words: Floats, names: Floats, with_layout: bool) -> Matrix:
    columns = word_columns(features, words[:, 0], names[:, 0]) | column_columns(features, first_guess(features) ** 2)
    used = [with_layout or not name.startswith(LAYOUT) for name in features.names]
    return np.hstack([features.values[:, used], _matrix(columns, len(features.values), with_layout)])


def second_matrix(features: Features, first: Matrix, scores: Floats, page_types: Floats, with_layout: bool) -> Matrix:
    return np.hstack([first, _matrix(context_columns(features, scores, page_types), len(first), with_layout)])


def page_matrix(features: Features, declared: Floats) -> Matrix:
    return stack(page_columns(features, declared), 1)


def predict(boosters: list[Booster], matrix: Matrix) -> Floats:
    """The boosters' mean prediction. Pages are the unit of parallel work, so this takes one thread."""
    return np.asarray(np.mean([booster.predict(matrix, num_threads=1) for booster in boosters], axis=0))


@dataclass(frozen=True, slots=True)
class Model:
    words: Lexicon
    names: Lexicon
    declared: Lexicon
    page_types: list[Booster]
    first: list[Booster]
    second: Booster
    calibration: list[float]
    with_layout: bool = True

    def judge(self, features: Features) -> tuple[Floats, Floats]:
        """The chance that each node is content, and that the page is of each of `PAGE_TYPES`."""
        types = predict(self.page_types, page_matrix(features, self.declared.look_up(features.declared)))[0]
        words, names = self.words.look_up(features.words), self.names.look_up(features.structure.names)
        first = first_matrix(features, words, names, self.with_layout)
        texts = features.structure.lengths > 0
        scores, chances = np.zeros((2, len(first)))
        if texts.any():
            scores[texts] = predict(self.first, first[texts])
            chances[texts] = predict(
                [self.second], second_matrix(features, first, scores, types, self.with_layout)[texts]
            )
        return chances, types

    def to_bytes(self) -> bytes:
        saved = _Saved(
            [
                (part.tokens.astype("<u4").tobytes(), part.values.astype("<f2").tobytes())
                for part in (self.words, self.names, self.declared)
            ],
            [booster.model_to_string() for booster in self.page_types],
            [booster.model_to_string() for booster in self.first],
            self.second.model_to_string(),
            self.calibration,
            self.with_layout,
        )
        return zstandard.compress(msgspec.msgpack.encode(saved), 19)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        saved = msgspec.msgpack.decode(zstandard.decompress(data), type=_Saved)
        words, names, declared = (
            Lexicon(np.frombuffer(tokens, "<u4"), np.frombuffer(values, "<f2").astype(np.float32).reshape(-1, width))
            for (tokens, values), width in zip(saved.lexicons, (1, 1, len(PAGE_TYPES)), strict=True)
        )
        page_types, first = ([Booster(model_str=text) for text in texts] for texts in (saved.page_types, saved.first))
        return cls(
            words,
            names,
            declared,
            page_types,
            first,
            Booster(model_str=saved.second),
            saved.calibration,
            saved.with_layout,
        )


@cache
def shipped_model() -> Model:
    return Model.from_bytes(MODEL_FILE.read_bytes())
