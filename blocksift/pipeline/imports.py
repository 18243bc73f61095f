"""Keeps pandas out of the processes that are ours alone and have no use for it."""

import sys


class _WithoutPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def forgo_pandas() -> None:
    """Arrow imports it wherever it can, which takes longer than all the rest of a start."""
    sys.meta_path.insert(0, _WithoutPandas())
