"""Cross-validation by site, and the calibration of confidence that it makes possible."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from blocks.layout import Floats
from scoring.model.stages import Model
from scoring.selection import select
from scoring.training.examples import Example, fold_of
from scoring.training.fit import fit
from scoring.training.labels import f1

FOLDS = 5


@dataclass(frozen=True, slots=True)
class Trial:
    """How a page fared under a model that never saw its site."""

    f1: float
    signs: Floats


def cross_validate(
    examples: Sequence[Example], with_layout: bool, notify: Callable[[str], None]
) -> tuple[list[Model], list[Trial]]:
    """For each fold, the model that did not see it, calibrated on the other folds; and each example's trial."""
    folds = [fold_of(example.site, FOLDS) for example in examples]
    models = []
    for fold in range(FOLDS):
        notify(f"fold {fold + 1} of {FOLDS}")
        models.append(fit([example for example, own in zip(examples, folds, strict=True) if own != fold], with_layout))
    trials = []
    for example, fold in zip(examples, folds, strict=True):
        scores, signs = select(example.nodes, example.features, *models[fold].judge(example.features))
        trials.append(Trial(f1(example.text(scores), example.reference, example.run_size), signs))
    others = ([trial for trial, own in zip(trials, folds, strict=True) if own != fold] for fold in range(FOLDS))
    return list(map(calibrated, models, others)), trials


def calibrated(model: Model, trials: Sequence[Trial]) -> Model:
    """Regresses F1 on the signs: each page counts as right by its F1, and as wrong by the rest."""
    signs, scores = np.array([trial.signs for trial in trials]), np.array([trial.f1 for trial in trials])
    regression = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    regression.fit(np.tile(signs, (2, 1)), np.repeat([1, 0], len(signs)), np.concatenate([scores, 1 - scores]))
    return replace(model, calibration=regression.coef_[0].round(6))
