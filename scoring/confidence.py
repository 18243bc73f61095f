"""How likely a document is to be right."""

import numpy as np

from blocks.layout import Floats
from scoring.features.page_features import Features
from scoring.features.page_type import PROSE_TYPES
from scoring.model.learners import sigmoid
from scoring.model.page_model import Judgement
from scoring.selection import Selection, region_fits

RIGHT_F1 = 0.8  # a document that scores this against its reference counts as right
# Other pages than articles and documentation can go wrong without a sign. So they lose this share of the log-odds that
# they have above those of 3 to 1, and only the surest of them reach a high confidence.
_CAUTION, _CAUTIOUS_ABOVE = 0.6, np.log(3)


def _odds(chance: float) -> float:
    return float(np.log((chance + 0.005) / (1.005 - chance)))


def read_signs(features: Features, judgement: Judgement, selection: Selection) -> Floats:
    """What the confidence is a regression on: how sure the stages are, how well they agree, and the kind of page."""
    lengths, chances = features.structure.lengths, selection.chances
    kept = lengths * (selection.scores > 0.5)
    total = max(float(kept.sum()), 1)
    chosen = kept[lengths > 0] > 0
    lines = max(int(chosen.sum()), 1)
    doubts = chances * (1 - chances), judgement.discord, np.abs(judgement.chances - judgement.nameless)
    return np.array([
        1,
        selection.expected_f1,
        _odds(selection.expected_f1),
        _odds(region_fits(features, chances).max()),
        *(np.log(doubt @ lengths / total + 0.005) for doubt in doubts),
        np.log(total),
        total / max(lengths.sum(), 1),
        kept @ (features.structure.prose > 0) / total,
        np.log(np.count_nonzero(np.diff(chosen)) / lines + 0.02),
        np.log(total / lines),
        np.log(kept @ (1 - chances) / total + 0.003),
        kept @ (features["repeats.copies"] > 1) / total,
        features["page.link_density"][0],
        features["box.styled"][0],
        features["box.styled"][0] * (1 - judgement.chance_of(*PROSE_TYPES)),
        features.title >= 0,
        _odds(judgement.page_types.max()),
        *judgement.page_types[1:],
    ])  # fmt: skip


def confidence(calibration: Floats, signs: Floats, prose: float) -> float:
    """The chance that the document is right. `prose` is the chance that the page is an article or documentation."""
    log_odds = signs @ calibration
    return float(sigmoid(log_odds - _CAUTION * (1 - prose) * np.maximum(log_odds - _CAUTIOUS_ABOVE, 0)))
