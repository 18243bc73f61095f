"""The options, each declared once: the Python keywords and the command's flags are both made from these.

Their defaults and ranges belong to the records that they fill, `Choices` and `RenderOptions`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, NamedTuple, TypedDict, get_args

from blocks.stages import Choices, ImpurityMode, Method
from render.options import Scripts

Source = str | os.PathLike[str]
Selectors = str | Iterable[str]


class Flag(NamedTuple):
    """How an option appears on the command line."""

    help: str
    metavar: str | None = None
    names: tuple[str, ...] = ()  # if the flag is not spelled like the keyword
    field: str | None = None  # if the record's field is not spelled like the keyword
    envvar: str | None = None


class ChoiceOptions(TypedDict, total=False):
    method: Annotated[Method, Flag("What finds the content.")]
    model: Annotated[Source | None, Flag("A model that you trained, in place of the shipped one.", "FILE")]
    impurity: Annotated[ImpurityMode, Flag("How what a site repeats inside its content is removed.")]
    keep: Annotated[Selectors, Flag("Always keep what this CSS selector matches.", "SELECTOR")]
    drop: Annotated[Selectors, Flag("Always drop what this CSS selector matches.", "SELECTOR")]


class PacingOptions(TypedDict, total=False):
    concurrency: Annotated[int | None, Flag("Pages at once.  [default: fits the machine]", "N")]
    per_host: Annotated[int, Flag("Pages at once on one host.", "N")]
    delay: Annotated[
        float | None,
        Flag(
            "Time between starts on one host.  [default: 1, down to 0.25 on a quick host; 0 on loopback]",
            "SECONDS",
            field="delay_s",
        ),
    ]


class PageOptions(TypedDict, total=False):
    scripts: Annotated[Scripts, Flag("Run pages' scripts.  [default: on, but off for saved pages]", "[on|off]")]
    timeout: Annotated[float, Flag("Limit for one page.", "SECONDS", field="timeout_s")]
    click: Annotated[Selectors, Flag("Press what this CSS selector matches, and keep what that brings.", "SELECTOR")]
    wait_for: Annotated[Selectors, Flag("Wait until what this CSS selector matches is on show.", "SELECTOR")]
    ignore_robots: Annotated[bool, Flag("Fetch pages that robots.txt bars.")]
    allow_private: Annotated[bool, Flag("Let pages lead to private network addresses.")]
    proxy: Annotated[str | None, Flag("An http:// or socks5:// proxy.", "URL", envvar="BLOCKSIFT_PROXY")]
    headers: Annotated[
        Mapping[str, str], Flag("A header for requests to the listed sites.", "'NAME: VALUE'", ("--header", "-H"))
    ]
    storage_state: Annotated[Source | None, Flag("Your own login, as saved by Playwright.", "FILE")]


class Options(ChoiceOptions, PacingOptions, PageOptions, total=False):
    """Each has the meaning and the default of the command's flag of the same name."""


class DownloadOptions(TypedDict, total=False):
    """Those of a crawl's options that also apply to the download of its images."""

    per_host: int
    delay: float | None
    timeout: float
    allow_private: bool
    proxy: str | None
    headers: Mapping[str, str]


def declared(group: type) -> Iterator[tuple[str, Any, Flag]]:
    """The name, type and flag of each option of a group."""
    for name, annotation in group.__annotations__.items():
        kind, flag = get_args(annotation)
        yield name, kind, flag


def as_flags(choices: Choices) -> Iterator[tuple[str, str]]:
    """The command's flags that turn the default choices into these, each with its value. Rules have none."""
    for name in ChoiceOptions.__annotations__:
        if (value := getattr(choices, name)) != getattr(Choices(), name):
            yield from ((f"--{name}", each) for each in (value if isinstance(value, tuple) else [value]))


def as_sources(sources: Source | Iterable[Source]) -> Iterable[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else sources
