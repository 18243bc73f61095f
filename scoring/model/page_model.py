"""The trained model: it surveys the text, names the page's type, and judges each node with its regions."""

import io
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from itertools import zip_longest
from typing import Any, get_type_hints

import numpy as np

from blocks.errors import BlocksiftError
from blocks.layout import Flags, Floats
from blocks.stages import PageType
from scoring.features.columns import FeatureTable
from scoring.features.lexicon import Lexicon
from scoring.features.neighbours import find_neighbours
from scoring.features.page_features import Features
from scoring.features.page_type import PAGE_TYPES
from scoring.model.inputs import feature_names, node_table, survey_table, type_table
from scoring.model.learners import Forest, Regression, sigmoid
from scoring.model.network import NodeNetwork

MODEL_FILE = files("scoring") / "model.npz"
# A node that the survey gives less than this is not looked at again.
HOPELESS = 0.01
_SURE_TYPE = 0.9
_FEW_LINES = 3


@dataclass(frozen=True, slots=True)
class Judgement:
    """What the model makes of a page."""

    chances: Floats  # that each node is content
    nameless: Floats  # the same by the survey alone, which sees no class or id names
    discord: Floats  # how far the two networks differ on each node
    evidence: Floats  # node x family of `EVIDENCE`: how far it raised the node's log-odds
    page_types: Floats  # the chance of each of `PAGE_TYPES`

    def chance_of(self, *types: PageType) -> float:
        """That the page is of one of these types."""
        return float(sum(self.page_types[PAGE_TYPES.index(name)] for name in types))


def judge_rows(forest: Forest, table: FeatureTable, rows: Flags) -> Floats:
    """The forest's chances for these rows, and zero for the rest."""
    chances = np.zeros(len(rows))
    chances[rows] = forest.chances(forest.leaves(table.values[rows]))
    return chances


def type_chances(forest: Forest, regression: Regression, table: FeatureTable) -> Floats:
    odds = np.exp((forest.margins(forest.leaves(table.values)) + regression.margins(table.values))[0] / 2)
    return np.asarray(odds / odds.sum())


@dataclass(frozen=True, slots=True, eq=False)  # hashed by identity, for caches
class Model:
    words: Lexicon
    names: Lexicon
    typical: Lexicon
    survey: Forest
    type_trees: Forest
    type_regression: Regression
    network: NodeNetwork
    # The same inputs from another random start. The mean of the two beats either, and their difference shows doubt.
    second_network: NodeNetwork
    calibration: Floats
    features: tuple[str, ...]  # as `named_inputs` gave them when it was trained

    def judge(self, features: Features) -> Judgement:
        words, names = self.words.look_up(features.words), self.names.look_up(features.structure.names)
        surveyed, texts = survey_table(features, words), features.structure.lengths > 0
        leaves = self.survey.leaves(surveyed.values[texts])
        survey, evidence = np.zeros(len(texts)), np.zeros((len(texts), self.survey.credit.shape[1]))
        survey[texts], evidence[texts] = self.survey.chances(leaves), self.survey.evidence(leaves)

        typical = self.typical.look_up(features.typical)
        types = type_chances(self.type_trees, self.type_regression, type_table(features, typical, survey))
        chances, discord, hopeful = survey.copy(), np.zeros(len(texts)), survey > HOPELESS
        if hopeful.any():
            inputs = self.network.inputs(node_table(features, surveyed, words, names, survey, types).values[hopeful])
            neighbours = find_neighbours(features, survey, hopeful)
            first, second = (network.judge(inputs, neighbours) for network in (self.network, self.second_network))
            one, other = (sigmoid(done.margins.astype(np.float64)) for done in (first, second))
            chances[hopeful], discord[hopeful] = (one + other) / 2, np.abs(one - other)
            evidence[hopeful] = self.network.evidence(inputs, first)
        if texts.sum() <= _FEW_LINES:
            # So few lines make no regions to judge by, and training has hardly seen such a page.
            chances = np.maximum(chances, survey)
        if types.max() < _SURE_TYPE:
            # The type depends on what the content is made of, which is now better known.
            types = type_chances(self.type_trees, self.type_regression, type_table(features, typical, chances))
        return Judgement(chances, survey, discord, evidence, types)

    def arrays(self) -> dict[str, Any]:
        """By their names in the file."""
        arrays: dict[str, Any] = {"calibration": self.calibration, "features": np.array(self.features, dtype=np.str_)}
        for name, kind in _learners().items():
            arrays |= {f"{name}.{field.name}": getattr(getattr(self, name), field.name) for field in fields(kind)}
        return arrays

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **self.arrays())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        features = tuple(arrays["features"].tolist())
        for trained, computed in zip_longest(features, named_inputs(), fillvalue="none"):
            if trained != computed:
                raise BlocksiftError(
                    f"the model was trained on other features ({trained} where this version has {computed}): "
                    "retrain it with `python -m blocksift.train`"
                )
        learners = {
            name: kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))
            for name, kind in _learners().items()
        }
        return cls(**learners, calibration=arrays["calibration"], features=features)


def named_inputs() -> tuple[str, ...]:
    """Every input of every stage, in order."""
    return tuple(f"{stage}/{name}" for stage, names in feature_names().items() for name in names)


def _learners() -> dict[str, Any]:
    return {
        name: kind for name, kind in get_type_hints(Model).items() if kind in (Lexicon, Forest, NodeNetwork, Regression)
    }


@cache
def shipped_model() -> Model:
    return Model.from_bytes(MODEL_FILE.read_bytes())
