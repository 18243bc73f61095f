"""The commands that change a crawl without fetching: `rules` and `forget`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from blocks.stages import Rule
from blocksift import shell_words
from blocksift.cli import flags
from blocksift.cli.terminal import progress_on_stderr, say
from blocksift.messages import counted, printable
from store.location import Location, locate

if TYPE_CHECKING:
    from blocksift.jobs.amending import Amendment


def amending(command: flags.Command) -> flags.Command:
    out = click.option("--out", metavar="FOLDER", help="The dataset to write again.  [default: the last crawl's]")
    ray = click.option("--ray", metavar="local|ADDRESS", help="For the dataset of a crawl on Ray.  [default: local]")
    return flags.stored(out(ray(command)))


@contextmanager
def opened_amendment(db: Location, out: str | None, ray: str | None) -> Iterator["Amendment"]:
    from blocksift.jobs.amending import Amendment

    with progress_on_stderr() as progress:
        yield Amendment(db, progress, locate(out) if out else None, ray)


def _spelled(rule: Rule) -> str:
    selectors = {"--keep": rule.keep, "--drop": rule.drop, "--click": rule.click, "--wait-for": rule.wait_for}
    given = [word for flag, values in selectors.items() for each in values for word in (flag, each)]
    return printable(shell_words.join([rule.site, *given]))


@click.group()
def rules() -> None:
    """Keep, drop, press or wait for parts of one site's pages, by CSS selector.

    \b
    Examples:
      blocksift rules add example.com --drop .newsletter
      blocksift rules list
      blocksift rules remove example.com
    """


@rules.command()
@click.argument("site")
@click.option("--keep", metavar="SELECTOR", multiple=True, help="Always keep what this CSS selector matches.")
@click.option("--drop", metavar="SELECTOR", multiple=True, help="Always drop what this CSS selector matches.")
@click.option("--click", metavar="SELECTOR", multiple=True, help="Press what this CSS selector matches.")
@click.option("--wait-for", metavar="SELECTOR", multiple=True, help="Wait until what it matches is on show.")
@amending
def add(site: str, db: Location, out: str | None, ray: str | None, **selectors: tuple[str, ...]) -> None:
    """Add selectors to a site's rule, and decide its pages again.

    A SITE is named as in the column `site`, or by one of its URLs.

    \b
    Example:
      blocksift rules add example.com --keep .note --drop .newsletter
    """
    if not any(selectors.values()):
        raise click.UsageError("a rule needs a selector: give --keep, --drop, --click or --wait-for")
    flags.settings(selectors)
    with opened_amendment(db, out, ray) as amendment:
        rule = amendment.add_rule(site, **selectors)
    say(f"In force: {_spelled(rule)}")


@rules.command("list")
@flags.stored
def list_rules(db: Location) -> None:
    """Print each site's rule, as the arguments that would add it.

    \b
    Example:
      blocksift rules list
    """
    from store.choices import read_choices

    for rule in read_choices(db, say).rules:
        click.echo(_spelled(rule))


@rules.command()
@click.argument("site")
@click.option("--keep", metavar="SELECTOR", multiple=True, help="Remove only this --keep.")
@click.option("--drop", metavar="SELECTOR", multiple=True, help="Remove only this --drop.")
@click.option("--click", metavar="SELECTOR", multiple=True, help="Remove only this --click.")
@click.option("--wait-for", metavar="SELECTOR", multiple=True, help="Remove only this --wait-for.")
@amending
def remove(site: str, db: Location, out: str | None, ray: str | None, **selectors: tuple[str, ...]) -> None:
    """Remove a site's rule, or some of its selectors, and decide its pages again.

    \b
    Examples:
      blocksift rules remove example.com
      blocksift rules remove example.com --drop .newsletter
    """
    with opened_amendment(db, out, ray) as amendment:
        rest = amendment.remove_rule(site, **selectors)
    say(f"In force: {_spelled(rest)}" if rest else "The rule is removed.")


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@amending
def forget(urls: tuple[str, ...], **where: Any) -> None:
    """Remove pages from a crawl, with their snapshots, documents and history.

    \b
    Example:
      blocksift forget https://example.com/article
    """
    with opened_amendment(**where) as amendment:
        count = amendment.forget(urls)
    say(f"Forgot {counted(count, 'page')}.")
