"""How likely a document is to be right."""

import numpy as np

from blocks.layout import Floats
from scoring.features.page import Features
from scoring.features.page_type import PAGE_TYPES, PROSE_TYPES
from scoring.model.learners import sigmoid
from scoring.model.stages import Judgement
from scoring.selection import Selection, region_fits

RIGHT_F1 = 0.8  # a document that scores this against its reference counts as right


def _odds(chance: float) -> float:
    return float(np.log((chance + 0.005) / (1.005 - chance)))


def read_signs(features: Features, judgement: Judgement, selection: Selection) -> Floats:
    """What the confidence is a regression on: how sure the stages are, how well they agree, and the kind of page."""
    lengths, chances = features.structure.lengths, selection.chances
    kept = lengths * (selection.scores > 0.5)
    total = max(float(kept.sum()), 1)
    chosen = kept[lengths > 0] > 0
    lines, prose = max(int(chosen.sum()), 1), sum(judgement.page_types[PAGE_TYPES.index(kind)] for kind in PROSE_TYPES)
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
        features["box.styled"][0] * (1 - prose),
        features.title >= 0,
        _odds(judgement.page_types.max()),
        *judgement.page_types[1:],
    ])  # fmt: skip


def confidence(calibration: Floats, signs: Floats) -> float:
    """The chance that the document is right; on purpose somewhat less, unless it is an article or documentation."""
    return float(sigmoid(signs @ calibration))
