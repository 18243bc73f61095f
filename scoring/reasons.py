"""Says of each node why the model kept or dropped it."""

import numpy as np

from blocks.layout import Floats
from scoring.features.columns import EVIDENCE
from scoring.features.page_features import Features
from scoring.model.page_model import Judgement
from scoring.selection import Selection

_OPENINGS = ("outside the body, by", "an intruder in the body, by", "in the body, despite", "in the body, by")
_REASONS = np.array([[f"{opening} {evidence}" for evidence in EVIDENCE.values()] for opening in _OPENINGS], object)


def explain(features: Features, judgement: Judgement, selection: Selection, scores: Floats) -> list[str]:
    """`scores` are the final ones, with those of the images."""
    kept = scores > 0.5
    # The members of a unit share one chance, and so one reason.
    evidence = np.zeros_like(judgement.evidence)
    np.add.at(evidence, features.units.wholes, judgement.evidence * features.structure.lengths[:, None])
    evidence = evidence[features.units.wholes]
    on_merit = kept & (selection.chances > selection.threshold)
    opening = np.where(kept, 2 + on_merit, selection.body)
    reasons = _REASONS[opening, np.where(on_merit, evidence.argmax(axis=1), evidence.argmin(axis=1))]
    for reason, nodes in selection.overruled.items():
        reasons[nodes] = reason
    reasons[features.units.media & kept] = "among text that is kept"
    reasons[features.units.media & ~kept] = "not part of the text that is kept"
    return list(reasons)
