"""A model of the user's own. It is known by its digest, so that no analysis is put down to the wrong model."""

import zlib
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import xxhash

from blocks.errors import BlocksiftError
from scoring.model.page_model import Model, shipped_model

MAX_FILE_BYTES = 100_000_000  # the shipped model has about a hundredth of this
KEPT_MODELS = 4


def checked_digest(path: str) -> str:
    """The digest of the file as it is now. Raises BlocksiftError unless it is a model for this version."""
    digest = xxhash.xxh3_64_hexdigest(_read(path))
    load_model(path, digest)
    return digest


@lru_cache(KEPT_MODELS)
def load_model(path: str, digest: str | None) -> Model:
    data = _read(path)
    if xxhash.xxh3_64_hexdigest(data) != digest:
        raise BlocksiftError(f"{path} is no longer the model that was chosen: `blocksift crawl` takes up the new one")
    try:
        model = Model.from_bytes(data)
        is_whole = _shapes(model) == _expected_shapes(model)
    except BlocksiftError as error:
        raise BlocksiftError(f"{path}: {error}") from None
    except (ValueError, TypeError, LookupError, EOFError, BadZipFile, zlib.error):
        raise _no_model(path) from None
    if not is_whole:
        raise _no_model(path)
    return model


def _shapes(model: Model) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in model.arrays().items()}


def _expected_shapes(model: Model) -> dict[str, tuple[int, ...]]:
    """Those of the shipped model, but for the numbers of words, trees and forks, which depend on the training pages."""
    shapes = _shapes(shipped_model())
    for name in ("words", "names", "typical"):
        for array in ("tokens", "values"):
            shapes[f"{name}.{array}"] = (len(getattr(model, name).tokens), *shapes[f"{name}.{array}"][1:])
    for name, forest in (("survey", model.survey), ("type_trees", model.type_trees)):
        shapes[f"{name}.roots"] = (shapes[f"{name}.roots"][0], forest.roots.shape[1])
        # Each fork is a root, or one of the two children of a fork that is no leaf.
        forks = forest.roots.size + 2 * int(np.count_nonzero(forest.children != np.arange(len(forest.children))))
        for array in ("columns", "thresholds", "children", "values", "credit"):
            shapes[f"{name}.{array}"] = (forks, *shapes[f"{name}.{array}"][1:])
    return shapes


def _read(path: str) -> bytes:
    file = Path(path)
    try:
        if file.stat().st_size > MAX_FILE_BYTES or not file.is_file():
            raise _no_model(path)
        return file.read_bytes()
    except OSError as error:
        raise BlocksiftError(f"cannot read the model {path}: {error.strerror}") from None


def _no_model(path: str) -> BlocksiftError:
    return BlocksiftError(f"{path} is damaged, or is not a model that `python -m blocksift.train` wrote")
