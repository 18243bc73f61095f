"""How the regression's result becomes a confidence."""

import numpy as np
import pytest

from scoring.confidence import confidence


@pytest.mark.parametrize(
    ("chance", "prose", "expected"), [(0.98, 1, 0.98), (0.98, 0, 0.9), (0.75, 0, 0.75), (0.55, 0, 0.55), (0.2, 0, 0.2)]
)
def test_only_a_high_confidence_is_lowered_and_not_for_prose(chance, prose, expected):
    log_odds = np.log([chance / (1 - chance)])
    assert confidence(np.ones(1), log_odds, prose) == pytest.approx(expected, abs=0.005)
