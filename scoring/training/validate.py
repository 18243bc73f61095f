"""Cross-validation by site, and the calibration of confidence that it makes possible."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from blocks.layout import Floats
from scoring.confidence import RIGHT_F1, read_signs
from scoring.model.page_model import Model
from scoring.selection import select
from scoring.training.examples import Example, fold_of, text_of
from scoring.training.labels import f1

FOLDS = 5


@dataclass(frozen=True, slots=True)
class Trial:
    """How a page fared under a model that never saw its site."""

    source: str
    fold: int
    f1: float
    signs: Floats


def cross_validate(
    examples: Sequence[Example],
    fit: Callable[[list[Example]], Model],
    notify: Callable[[str], None],
    folds: int = FOLDS,
) -> tuple[list[Model], list[Trial]]:
    """For each fold, the model that did not see it, calibrated on the other folds; and each page's trial."""
    models, trials = [], []
    measured = [example for example in examples if example.complete and not example.altered]
    for fold in range(folds):
        notify(f"fold {fold + 1} of {folds}")
        model = fit([example for example in examples if fold_of(example.site, folds) != fold])
        models.append(model)
        trials += [_try(model, e, fold) for e in measured if fold_of(e.site, folds) == fold]
    others = ([trial for trial in trials if trial.fold != fold] for fold in range(folds))
    return list(map(calibrated, models, others)), trials


def _try(model: Model, example: Example, fold: int) -> Trial:
    judgement = model.judge(example.features)
    selection = select(example.features, judgement)
    score = f1(text_of(example.nodes, selection.scores), example.reference, example.run_size)
    return Trial(example.source, fold, score, read_signs(example.features, judgement, selection))


def calibrated(model: Model, trials: Sequence[Trial]) -> Model:
    """Regresses on the signs whether each page came out right."""
    signs = np.array([trial.signs for trial in trials])
    # Each page counts a little as its opposite, so that the regression has both outcomes even if no page failed.
    right = np.array([0.999 if trial.f1 >= RIGHT_F1 else 0.001 for trial in trials])
    regression = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    regression.fit(np.tile(signs, (2, 1)), np.repeat([1, 0], len(signs)), np.concatenate([right, 1 - right]))
    return replace(model, calibration=regression.coef_[0].round(6))
