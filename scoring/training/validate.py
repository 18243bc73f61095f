"""Cross-validation by site, and the calibration of confidence that it makes possible."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from blocks.layout import Floats
from blocks.records import PageType
from scoring.model import PAGE_TYPES
from scoring.selection import select
from scoring.training.fit import Example, fit, fold_of
from scoring.training.labels import f1

FOLDS = 5
_NEWTON_STEPS = 25
_RIDGE = 0.1


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a model that never saw the page's site made of it."""

    text: str
    f1: float
    page_type: PageType
    signs: Floats
    chances: Floats


def cross_validate(
    examples: Sequence[Example], with_layout: bool = True, notify: Callable[[str], None] = lambda _: None
) -> list[Prediction]:
    folds = [fold_of(example.site, FOLDS) for example in examples]
    predictions = {}
    for fold in sorted(set(folds)):
        notify(f"fold {fold + 1} of {FOLDS}")
        model = fit([example for example, own in zip(examples, folds, strict=True) if own != fold], with_layout)
        for at, example in enumerate(examples):
            if folds[at] == fold:
                chances, types = model.judge(example.features)
                scores, signs = select(example.nodes, example.features, chances)
                text = "\n".join(node.text for node, score in zip(example.nodes, scores, strict=True) if score > 0.5)
                score = f1(text, example.reference, example.run_size)
                predictions[at] = Prediction(text, score, PAGE_TYPES[types.argmax()], signs, chances)
    return [predictions[at] for at in range(len(examples))]


def calibrate(predictions: Sequence[Prediction]) -> list[float]:
    """A logistic regression of each page's F1 on its signs."""
    signs, scores = np.array([p.signs for p in predictions]), np.array([p.f1 for p in predictions])
    weights = np.zeros(signs.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * fitted * (1 - fitted)) @ signs + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, signs.T @ (scores - fitted) - _RIDGE * weights)
    return [round(float(weight), 6) for weight in weights]
