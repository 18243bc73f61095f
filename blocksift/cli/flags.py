"""The flags that several commands share. Their names are those of `blocksift.Options`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from store.location import Location

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
AT_LEAST_ONE = click.IntRange(min=1)


def _headers(context: click.Context, parameter: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    if any(":" not in line for line in lines):
        raise click.BadParameter("write a header as 'Name: value'")
    return {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}


def _switch(context: click.Context, parameter: click.Parameter, value: str | None) -> bool | None:
    return None if value is None else value == "on"


def located(context: click.Context, parameter: click.Parameter, name: str) -> "Location":
    from store.location import locate

    return locate(name)


def _together(*flags: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


choosing = _together(
    click.option(
        "--method", type=click.Choice(["model", "density", "visual"]), default="model", help="What finds the content."
    ),
    click.option(
        "--impurity",
        type=click.Choice(["guarded", "literal", "off"]),
        default="guarded",
        help="How what a site repeats inside its content is removed.",
    ),
    click.option("--keep", metavar="SELECTOR", multiple=True, help="Always keep what this CSS selector matches."),
    click.option("--drop", metavar="SELECTOR", multiple=True, help="Always drop what this CSS selector matches."),
)

rendering = _together(
    click.option(
        "--scripts",
        type=click.Choice(["on", "off"]),
        callback=_switch,
        help="Run pages' scripts.  [default: on for live pages, off for saved ones]",
    ),
    click.option(
        "--timeout", metavar="SECONDS", type=click.FloatRange(0, min_open=True), default=30, help="Limit for one page."
    ),
    click.option("--ignore-robots", is_flag=True, help="Fetch pages that robots.txt bars."),
    click.option("--allow-private", is_flag=True, help="Let pages lead to private network addresses."),
    click.option(
        "--proxy", metavar="URL", envvar="BLOCKSIFT_PROXY", show_envvar=True, help="An http:// or socks5:// proxy."
    ),
    click.option(
        "--header",
        "-H",
        "headers",
        metavar="'NAME: VALUE'",
        multiple=True,
        callback=_headers,
        help="A header for requests to the listed sites.",
    ),
    click.option(
        "--storage-state",
        metavar="FILE",
        type=click.Path(exists=True, dir_okay=False),
        help="Your own login, as saved by Playwright.",
    ),
)

pacing = _together(
    click.option("--concurrency", metavar="N", type=AT_LEAST_ONE, help="Pages at once.  [default: fits the machine]"),
    click.option("--per-host", metavar="N", type=AT_LEAST_ONE, default=2, help="Pages at once on one host."),
    click.option(
        "--delay",
        metavar="SECONDS",
        type=click.FloatRange(0),
        help="Time between starts on one host.  [default: 1, or none on loopback]",
    ),
)

stored = click.option(
    "--db",
    metavar="FILE|DATASET",
    callback=located,
    default="crawl.duckdb",
    help="A crawl's database, or a dataset's folder or URI.",
)
out = click.option("--out", metavar="FOLDER", callback=located, default="dataset", help="Where the export goes.")


def output(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--output", "-o", metavar="FILE", type=PATH, default=default, help="The file to write; - is standard output."
    )
