"""A model of the user's own. It is known by its digest, so that no analysis is put down to the wrong model."""

import zlib
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import xxhash

from blocks.errors import BlocksiftError
from scoring.model.page_model import Model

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
        return Model.from_bytes(data)
    except BlocksiftError as error:
        raise BlocksiftError(f"{path}: {error}") from None
    except (ValueError, LookupError, EOFError, BadZipFile, zlib.error):
        raise _no_model(path) from None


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
