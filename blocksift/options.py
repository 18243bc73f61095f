"""The keyword arguments that the Python API and the command share."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict, get_args

from blocks.data import Choices, ImpurityMode, Method
from blocks.errors import BlocksiftError
from render.options import RenderOptions

Source = str | os.PathLike[str]

logger = logging.getLogger("blocksift")

RENDER_NAMES = {"timeout": "timeout_s", "delay": "delay_s"}


class Options(TypedDict, total=False):
    """Each has the meaning and the default of the command's flag of the same name."""

    method: Method
    impurity: ImpurityMode
    keep: str | Iterable[str]
    drop: str | Iterable[str]
    scripts: bool | None
    timeout: float
    concurrency: int | None
    per_host: int
    delay: float | None
    ignore_robots: bool
    allow_private: bool
    proxy: str | None
    headers: Mapping[str, str]
    storage_state: Source | None


def split_options(options: Options) -> tuple[Choices, RenderOptions]:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"unknown option {unknown[0]!r}: the options are {', '.join(Options.__annotations__)}")
    for name, values in (("method", get_args(Method)), ("impurity", get_args(ImpurityMode))):
        check_choice(name, given.get(name, values[0]), values)
    for name in ("scripts", "ignore_robots", "allow_private"):
        check_choice(name, given.get(name, False), (True, False))
    for name in ("keep", "drop"):
        selectors = given.get(name, ())
        given[name] = (selectors,) if isinstance(selectors, str) else tuple(selectors)
    choices = Choices(**{name: given.pop(name) for name in Choices.__struct_fields__ if name in given})
    if choices.keep or choices.drop:
        from blocksift.pipeline.page import check  # brings the analysis, which a crawl otherwise leaves to its workers

        check(choices)
    return choices, RenderOptions(**{RENDER_NAMES.get(name, name): value for name, value in given.items()})


def as_flags(choices: Choices) -> Iterator[tuple[str, str]]:
    """The command's flags that give these choices, each with its value."""
    for name in Choices.__struct_fields__:
        if (value := getattr(choices, name)) != getattr(Choices(), name):
            yield from ((f"--{name}", each) for each in (value if isinstance(value, tuple) else [value]))


def check_choice(name: str, value: object, values: tuple[object, ...]) -> None:
    if value not in values:
        raise BlocksiftError(f"{name} must be one of {', '.join(map(repr, values))}, not {value!r}")


def as_sources(sources: Source | Iterable[Source]) -> Iterable[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else sources
