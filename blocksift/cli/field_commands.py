"""The `fields` commands."""

from typing import Any

import click

from blocksift.cli import flags
from blocksift.cli.amend_commands import amending, opened_amendment
from blocksift.cli.terminal import say
from store.location import Location


@click.group()
def fields() -> None:
    """Read named values from every page of a site, into `documents.fields`.

    \b
    Examples:
      blocksift fields learn examples.csv
      blocksift fields add example.com isbn .isbn
      blocksift fields list
      blocksift fields remove example.com isbn
    """


@fields.command()
@click.argument("examples", metavar="EXAMPLES.csv")
@amending
def learn(examples: str, **where: Any) -> None:
    """Learn where each field stands, from its values on one or two stored pages.

    The file has a column `url`, and one for each field. Give a list's values on several rows with the same URL.

    \b
    Example:
      blocksift fields learn examples.csv
    """
    with opened_amendment(**where) as amendment:
        counts = amendment.learn_fields(examples)
    for count in counts:
        click.echo(count)


@fields.command()
@click.argument("site")
@click.argument("name")
@click.argument("selector")
@amending
def add(site: str, name: str, selector: str, **where: Any) -> None:
    """Add a field whose value is the text that a CSS selector matches.

    \b
    Example:
      blocksift fields add example.com isbn .isbn
    """
    with opened_amendment(**where) as amendment:
        count = amendment.add_field(site, name, selector)
    click.echo(count)


@fields.command("list")
@flags.stored
def list_fields(db: Location) -> None:
    """Print each field, with the number of pages that have it.

    \b
    Example:
      blocksift fields list
    """
    from blocksift.jobs.field_counts import count_fields
    from store.choices import read_choices

    for count in count_fields(db, read_choices(db, say).fields):
        click.echo(count)


@fields.command()
@click.argument("site")
@click.argument("name", required=False)
@amending
def remove(site: str, name: str | None, **where: Any) -> None:
    """Remove one of a site's fields, or all of them.

    \b
    Example:
      blocksift fields remove example.com isbn
    """
    with opened_amendment(**where) as amendment:
        amendment.remove_fields(site, name)
    say("The site's fields are removed." if name is None else "The field is removed.")
