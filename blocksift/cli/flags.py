"""The flags that several commands share. Those of `blocksift.Options` are made from their declarations."""

from collections.abc import Callable, Container, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from blocks.errors import BlocksiftError
from blocks.links.link import MAX_PAGES, Follow
from blocks.stages import Choices
from blocksift.option_table import (
    ChoiceOptions,
    DownloadOptions,
    Flag,
    Options,
    PacingOptions,
    PageOptions,
    Selectors,
    Source,
    declared,
)
from blocksift.settings import NO_AUTO, Settings, read_follow, read_options
from render.options import RenderOptions, Scripts
from store.location import Location, locate

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
_SCRIPTS: dict[str, Scripts] = {"on": True, "off": False}


def _headers(context: click.Context, parameter: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    if any(":" not in line for line in lines):
        raise click.BadParameter("write a header as 'Name: value'")
    return {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}


def _switch(context: click.Context, parameter: click.Parameter, value: str | None) -> Scripts:
    if value == "auto":
        raise click.UsageError(NO_AUTO)
    return _SCRIPTS[click.Choice(_SCRIPTS).convert(value, parameter, context)] if value else None


def _if_any(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...] | None:
    return values or None


def located(context: click.Context, parameter: click.Parameter, name: str) -> Location:
    return locate(name)


# How an option of each type is read. A flag that is left out gives None, which counts as not given.
_READERS: dict[object, dict[str, Any]] = {
    bool: {"is_flag": True},
    Scripts: {"callback": _switch},
    int: {"type": int},
    int | None: {"type": int},
    float: {"type": float},
    float | None: {"type": float},
    str | None: {},
    Selectors: {"multiple": True, "callback": _if_any},
    Mapping[str, str]: {"multiple": True, "callback": _headers},
    Source | None: {"type": click.Path(exists=True, dir_okay=False)},
}


def _option(name: str, kind: Any, flag: Flag, default: object) -> Callable[[Command], Command]:
    reader = _READERS[kind] if kind in _READERS else {"type": click.Choice(get_args(kind))}
    return click.option(
        *flag.names or [f"--{name.replace('_', '-')}"],
        name,
        metavar=flag.metavar,
        help=f"{flag.help}  [default: {default}]" if default else flag.help,
        envvar=flag.envvar,
        show_envvar=True,
        **reader,
    )


def _flags(
    group: type, defaults: Choices | RenderOptions, only: Container[str] | None = None
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name, kind, flag in reversed(list(declared(group))):
            if only is None or name in only:
                command = _option(name, kind, flag, getattr(defaults, flag.field or name))(command)
        return command

    return decorate


choosing = _flags(ChoiceOptions, Choices())
pacing = _flags(PacingOptions, RenderOptions())
rendering = _flags(PageOptions, RenderOptions())
rendering_for_others = _flags(
    PageOptions, RenderOptions(), only=PageOptions.__annotations__.keys() - {"headers", "storage_state"}
)
downloading = _flags(Options, RenderOptions(), only=DownloadOptions.__annotations__)

stored = click.option(
    "--db",
    metavar="FILE|DATASET",
    callback=located,
    default="crawl.duckdb",
    help="A crawl's database, or a dataset's folder or URI.",
)
out = click.option("--out", metavar="FOLDER", callback=located, default="dataset", help="Where the export goes.")
replace = click.option("--replace", is_flag=True, help="Write over a dataset that another database wrote.")


def following(command: Command) -> Command:
    options = (
        click.option("--follow", is_flag=True, help="Follow links, on each source's site and below its folder."),
        click.option("--depth", metavar="N", type=int, help="Follow no more than this many links in a row."),
        click.option("--include", metavar="GLOB", multiple=True, help="Follow these URLs, in place of the folder."),
        click.option("--exclude", metavar="GLOB", multiple=True, help="Do not follow these URLs."),
        click.option("--max-pages", metavar="N", type=int, help=f"The most pages of a site.  [default: {MAX_PAGES}]"),
    )
    for option in reversed(options):
        command = option(command)
    return command


def follow(options: dict[str, Any]) -> Follow | None:
    """Takes the flags of `following` out of the options."""
    try:
        return read_follow(*(options.pop(name) for name in ("follow", "depth", "include", "exclude", "max_pages")))
    except BlocksiftError as error:
        raise click.UsageError(str(error)) from error


def output(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--output", "-o", metavar="FILE", type=PATH, default=default, help="The file to write; - is standard output."
    )


def settings(options: dict[str, Any]) -> Settings:
    try:
        return read_options(options)
    except BlocksiftError as error:
        raise click.UsageError(str(error)) from error
