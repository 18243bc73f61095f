"""The model file names its features, and is refused by code that computes others."""

from dataclasses import replace

import pytest

from blocks.errors import BlocksiftError
from scoring.features import page_features
from scoring.model.page_model import MODEL_FILE, Model, shipped_model


def test_the_shipped_model_survives_a_round_trip():
    assert Model.from_bytes(shipped_model().to_bytes()).features == shipped_model().features


def test_a_model_is_refused_once_the_code_swaps_two_features(monkeypatch):
    text_columns = page_features.text_columns

    def swapped(*arguments):
        first, second, *rest = text_columns(*arguments).items()
        return dict([second, first, *rest])

    monkeypatch.setattr(page_features, "text_columns", swapped)
    with pytest.raises(BlocksiftError, match=r"other features .*tags.kind where .*tags.level.*retrain"):
        Model.from_bytes(MODEL_FILE.read_bytes())


@pytest.mark.parametrize("change", [lambda names: names[:-1], lambda names: (*names, "extra"), lambda names: ()])
def test_a_model_with_more_or_fewer_features_is_refused(change):
    other = replace(shipped_model(), features=change(shipped_model().features))
    with pytest.raises(BlocksiftError, match="other features"):
        Model.from_bytes(other.to_bytes())
