"""The trained model: it surveys the text, names the page's type, judges regions, and then the nodes in them."""

import io
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from itertools import zip_longest
from typing import Any, get_type_hints

import numpy as np

from blocks.errors import BlocksiftError
from blocks.layout import Flags, Floats
from scoring.features.columns import Table
from scoring.features.lexicon import Lexicon
from scoring.features.page import Features
from scoring.features.region_features import body_candidates, region_table
from scoring.model.inputs import context_table, feature_names, node_table, survey_table, type_table
from scoring.model.learners import Forest, Network, Regression, sigmoid

MODEL_FILE = files("scoring") / "model.npz"
# A node that the survey gives less than this is not looked at again, nor is a region of such nodes.
HOPELESS = 0.01


@dataclass(frozen=True, slots=True)
class Judgement:
    """What the model makes of a page."""

    chances: Floats  # that each node is content
    nameless: Floats  # the same by the survey alone, which sees no class or id names
    discord: Floats  # how far the trees and the network differ on each node
    evidence: Floats  # node x family of `EVIDENCE`: how far it raised the node's log-odds
    body: int  # the region that would make the best document by itself
    body_f1: float
    page_types: Floats  # the chance of each of `PAGE_TYPES`


def judge_rows(forest: Forest, table: Table, rows: Flags) -> Floats:
    """The forest's chances for these rows, and zero for the rest."""
    chances = np.zeros(len(rows))
    chances[rows] = forest.chances(forest.leaves(table.values[rows]))
    return chances


def type_chances(forest: Forest, regression: Regression, table: Table) -> Floats:
    odds = np.exp((forest.margins(forest.leaves(table.values)) + regression.margins(table.values))[0] / 2)
    return np.asarray(odds / odds.sum())


def open_regions(regions: Table) -> Flags:
    return regions["score.best"] > HOPELESS


@dataclass(frozen=True, slots=True)
class Model:
    words: Lexicon
    names: Lexicon
    typical: Lexicon
    survey: Forest
    type_trees: Forest
    type_regression: Regression
    shares: Forest  # how much of a region is content
    fits: Forest  # the F1 of a region if it alone were the document
    nodes: Forest
    network: Network
    calibration: Floats
    features: tuple[str, ...]  # as `named_inputs` gave them when it was trained

    def judge(self, features: Features) -> Judgement:
        words, names = self.words.look_up(features.words), self.names.look_up(features.structure.names)
        surveyed, texts = survey_table(features, words), features.structure.lengths > 0
        leaves = self.survey.leaves(surveyed.values[texts])
        survey, evidence = np.zeros(len(texts)), np.zeros((len(texts), self.survey.credit.shape[1]))
        survey[texts], evidence[texts] = self.survey.chances(leaves), self.survey.evidence(leaves)

        profile = type_table(features, self.typical.look_up(features.typical), survey)
        types = type_chances(self.type_trees, self.type_regression, profile)
        context = context_table(features, surveyed, words, names, survey, types)
        regions = region_table(features, context, names)
        shares = judge_rows(self.shares, regions, open_regions(regions))
        fits = judge_rows(self.fits, regions, body_candidates(regions))

        chances, discord, hopeful = survey.copy(), np.zeros(len(texts)), survey > HOPELESS
        rows = node_table(features, context, shares, fits).values[hopeful]
        leaves = self.nodes.leaves(rows)
        by_trees, by_network = self.nodes.chances(leaves), sigmoid(self.network.margins(rows))
        chances[hopeful], discord[hopeful] = (by_trees + by_network) / 2, np.abs(by_trees - by_network)
        evidence[hopeful] += self.nodes.evidence(leaves)
        return Judgement(chances, survey, discord, evidence, int(fits.argmax()), float(fits.max()), types)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"calibration": self.calibration, "features": np.array(self.features, dtype=np.str_)}
        for name, kind in _learners().items():
            arrays |= {f"{name}.{field.name}": getattr(getattr(self, name), field.name) for field in fields(kind)}
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        features = tuple(arrays["features"].tolist()) if "features" in arrays else ()
        for trained, computed in zip_longest(features, named_inputs(), fillvalue="none"):
            if trained != computed:
                raise BlocksiftError(
                    f"the model was trained on other features ({trained} where this version has {computed}): "
                    "reinstall blocksift, or retrain with `python -m blocksift.train`"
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
        name: kind for name, kind in get_type_hints(Model).items() if kind in (Lexicon, Forest, Network, Regression)
    }


@cache
def shipped_model() -> Model:
    return Model.from_bytes(MODEL_FILE.read_bytes())
