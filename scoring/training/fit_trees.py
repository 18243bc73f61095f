"""Fits trees with LightGBM and a regression with scikit-learn, and copies them into plain arrays."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from sklearn.linear_model import LogisticRegression

from blocks.layout import Floats
from scoring.features.columns import EVIDENCE, Matrix, family_of
from scoring.model.learners import Forest, Regression, squash, standardise

# One thread, so that the model does not depend on the machine's cores.
_REPEATABLE = {"verbosity": -1, "deterministic": True, "force_col_wise": True, "seed": 0, "num_threads": 1}
_CREDIT_STEPS = 256  # coarse values keep the model file small


def boost(settings: dict[str, Any], rows: Matrix, labels: Floats, weights: Floats | None = None) -> lightgbm.Booster:
    settings = _REPEATABLE | {"max_bin": 63, "use_missing": False} | settings
    return lightgbm.train(settings, lightgbm.Dataset(rows, labels, weight=weights, params=settings))


def to_forest(boosters: Sequence[lightgbm.Booster], names: Sequence[str]) -> Forest:
    """A forest whose margins are the mean of the boosters'. `names` are those of their features."""
    families = np.array([[family_of(name) == family for family in EVIDENCE] for name in names])
    trees = [tree["tree_structure"] for booster in boosters for tree in booster.dump_model()["tree_info"]]
    queue = [(tree, 0) for tree in trees]
    forks, credit = [], [np.zeros(len(EVIDENCE))] * len(trees)
    for index, (fork, depth) in enumerate(queue):
        if "leaf_value" in fork:
            forks.append((0, np.inf, index, fork["leaf_value"] / len(boosters)))
        else:
            forks.append((fork["split_feature"], fork["threshold"], len(queue), 0))
            for child in (fork["left_child"], fork["right_child"]):
                moved = child.get("leaf_value", child.get("internal_value")) - fork["internal_value"]
                queue.append((child, depth + 1))
                credit.append(credit[index] + families[fork["split_feature"]] * moved / len(boosters))
    columns, thresholds, children, values = np.array(forks).T
    rounded = thresholds.astype(np.float32)
    return Forest(
        roots=np.arange(len(trees), dtype=np.int32).reshape(-1, boosters[0].num_model_per_iteration()).T,
        columns=columns.astype(np.int32),
        thresholds=np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded),
        children=children.astype(np.int32),
        values=values.astype(np.float32),
        depth=np.array(queue[-1][1], dtype=np.int32),
        credit=(np.round(np.array(credit) * _CREDIT_STEPS) / _CREDIT_STEPS).astype(np.float32),
    )


def spread(rows: Matrix) -> tuple[Matrix, Matrix]:
    """The mean and deviation by which a network or a regression standardises such rows."""
    rows = squash(rows)
    return rows.mean(axis=0, dtype=np.float64).astype(np.float32), rows.std(axis=0) + np.float32(0.01)


def fit_regression(rows: Matrix, labels: Floats, weights: Floats, classes: int) -> Regression:
    mean, deviation = spread(rows)
    rows = standardise(squash(rows), mean, deviation)
    # One average row for each class, since small corpora lack some classes.
    rows = np.vstack([rows, np.zeros((classes, rows.shape[1]))])
    labels, weights = np.append(labels, np.arange(classes)), np.append(weights / weights.mean(), np.ones(classes))
    regression = LogisticRegression(C=0.04, tol=1e-3, max_iter=500).fit(rows, labels, weights)
    return Regression(mean, deviation, regression.coef_.T.astype(np.float32), regression.intercept_.astype(np.float32))
