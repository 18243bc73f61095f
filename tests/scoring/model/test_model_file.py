"""The model file names its features, and is refused by code that computes others."""

import io
from dataclasses import replace

import numpy as np
import pytest

from blocks.errors import BlocksiftError
from scoring.features import page_features
from scoring.model.model_file import checked_digest, load_model
from scoring.model.page_model import MODEL_FILE, Model, shipped_model


def test_the_shipped_model_survives_a_round_trip():
    assert Model.from_bytes(shipped_model().to_bytes()).features == shipped_model().features


def test_a_model_with_other_numbers_of_words_is_accepted(tmp_path):
    words = shipped_model().words
    fewer = replace(shipped_model(), words=replace(words, tokens=words.tokens[:9], values=words.values[:9]))
    (tmp_path / "mine.npz").write_bytes(fewer.to_bytes())
    assert checked_digest(str(tmp_path / "mine.npz"))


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


def saved(save, *arrays):
    file = io.BytesIO()
    save(file, *arrays)
    return file.getvalue()


SHIPPED = MODEL_FILE.read_bytes()
NO_MODELS = {
    "empty": b"",
    "text": b"https://example.com/",
    "cut": SHIPPED[:-100],
    "damaged": SHIPPED[:5000] + bytes(100) + SHIPPED[5100:],
    "one array": saved(np.save, np.arange(3)),
    "other arrays": saved(np.savez, np.arange(3)),
}


@pytest.mark.parametrize("kind", NO_MODELS)
def test_a_file_that_is_no_model_is_refused(tmp_path, kind):
    (tmp_path / "mine.npz").write_bytes(NO_MODELS[kind])
    with pytest.raises(BlocksiftError, match=r"mine\.npz is damaged, or is not a model"):
        checked_digest(str(tmp_path / "mine.npz"))


ARRAYS = shipped_model().arrays()


@pytest.mark.parametrize("name", [name for name, array in ARRAYS.items() if array.ndim and name != "features"])
def test_a_model_with_a_truncated_array_is_refused(tmp_path, name):
    for axis in range(ARRAYS[name].ndim):
        np.savez(tmp_path / "mine.npz", **ARRAYS | {name: np.delete(ARRAYS[name], -1, axis)})
        with pytest.raises(BlocksiftError, match=r"mine\.npz is damaged"):
            checked_digest(str(tmp_path / "mine.npz"))


def test_a_model_that_has_changed_since_it_was_chosen_is_refused(tmp_path):
    (tmp_path / "mine.npz").write_bytes(SHIPPED)
    with pytest.raises(BlocksiftError, match="no longer the model"):
        load_model(str(tmp_path / "mine.npz"), "0" * 16)
