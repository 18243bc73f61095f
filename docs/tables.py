"""Writes the manual's tables of commands, options, columns and languages from the code: `python docs/tables.py`.

Each stands in its page between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import duckdb

from blocks import phrases
from blocksift.cli.commands import cli
from store.schema import ABOUT, TABLES, Column, identifier, is_internal

DOCS = Path(__file__).parent
VIEWS = DOCS.parent / "store/database/sql/views.sql"
TAUGHT_LINES = DOCS.parent / "scoring/training/repeats/lines"
GENERATED = re.compile(r"(?<=<!-- generated: )(\w+) -->\n.*?(?=<!-- end -->)", re.S)
RANGE = re.compile(r" \[\S*x[<>]=\S*\]|; \S*x<=\d+")  # of a number, as Click notes it

# What a list of phrases is needed for, and what happens in a language that lacks it.
WORDED = {
    "metadata.published": ("Labels of dates", "Markup and place decide"),
    "metadata.by metadata.credit": ("Bylines", "Markup and look decide"),
    "posts.comments posts.comments_unspaced": ("Headings of comments", "Posts are found by their dates"),
    "products.buy": ("Buy buttons and stock", "`sku` and `in_stock` need markup"),
    "paging.next": ("Links to an article's next page", "Numbers, arrows and `rel=next`"),
    "page_scripts.more": ('"Load more" buttons', "By their markup, or `--click`"),
    "actions.commands": ("Links that act, under a login", "By their address and markup"),
    "walls.gone": ('"Not found" under HTTP 200', "Can become a document"),
    "walls.challenge": ("Bot checks, login walls, maintenance and parked domains", "Can become a document"),
    "paywall.gate": ("Paywall notices", "Only if the page declares it"),
}


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head, *body = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows))
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *body, ""])


def _leaves(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    for name, command in group.commands.items():
        yield from _leaves(command, f"{name} ") if isinstance(command, click.Group) else [(prefix + name, command)]


def commands() -> str:
    rows = []
    for name, command in _leaves(cli):
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        usage = " ".join([name, *(each.make_metavar(click.Context(command)) for each in arguments)])
        rows.append((f"`{usage}`", command.get_short_help_str(limit=200)))
    return table(("`blocksift`", "Does"), rows)


def options() -> str:
    """Each flag once, beside the others that the same commands take."""
    takers = defaultdict(list)
    for name, command in _leaves(cli):
        context = click.Context(command, show_default=True)
        for option in command.params:
            if isinstance(option, click.Option) and (record := option.get_help_record(context)):
                flag, meaning = f"`{record[0]}`" + "…" * option.multiple, " ".join(record[1].split())
                takers[flag, RANGE.sub("", meaning)].append(name)
    groups = defaultdict(list)
    for row, names in takers.items():
        groups[", ".join(dict.fromkeys(f"`{name.split()[0]}`" for name in names))].append(row)
    rows = [("" if place else names, *row) for names, group in groups.items() for place, row in enumerate(group)]
    return table(("Of", "Flag", "Meaning"), rows)


def _views() -> dict[str, tuple[str, list[Column]]]:
    with duckdb.connect() as database:
        for name, declared in TABLES.items():
            listed = ", ".join(f"{identifier(column)} {kind}" for column, kind, _ in declared)
            database.execute(f"CREATE TABLE {name} ({listed})")
        database.execute(VIEWS.read_text(encoding="utf-8"))
        views = database.sql("SELECT view_name, comment FROM duckdb_views() WHERE NOT internal ORDER BY 1").fetchall()
        query = (
            "SELECT column_name, data_type, comment FROM duckdb_columns() WHERE table_name = ? ORDER BY column_index"
        )
        return {name: (f"A view. {about}", database.execute(query, [name]).fetchall()) for name, about in views}


def columns() -> str:
    """A section for each table and view. A column that several have is described in the first."""

    def described(listed: Iterable[Column]) -> str:
        rows = [(f"`{name}`" + f" {kind}" * (kind != "VARCHAR"), meaning) for name, kind, meaning in listed]
        return table(("Column", "Meaning"), rows)

    public = {name: (ABOUT[name], list(listed)) for name, listed in TABLES.items() if not is_internal(name)} | _views()
    first: dict[Column, str] = {}
    sections = []
    for name, (about, listed) in public.items():
        known = defaultdict(list)
        for column in listed:
            if column in first:
                known[first[column]].append(f"`{column[0]}`")
        again = "".join(f" As in `{other}`: {', '.join(names)}." for other, names in known.items())
        sections.append(f"## {name}\n\n{about}.{again}\n\n{described(c for c in listed if c not in first)}")
        first = dict.fromkeys(listed, name) | first
    return "\n".join(sections)


def _having(lists: str) -> list[str]:
    found = set()
    for topic, key in (name.split(".") for name in lists.split()):
        phrases.entries(f"{topic}.{key}")  # raises if the list has been renamed
        for path in phrases.FOLDER.glob(f"*/{topic}.toml"):
            if tomllib.loads(path.read_text(encoding="utf-8")).get(key):
                found.add(path.parent.name)
    return sorted(found)


def languages() -> str:
    taught = sorted({path.stem.partition("-")[0] for path in TAUGHT_LINES.glob("*.tsv")})
    rows = [
        ("Main content, tables, prices and fields", "Any", ""),
        (
            "`language`",
            "Those of py3langid that have a two-letter code",
            "As declared, or a guess",
        ),
        ("Month names and the order of a date", "Those of the Unicode CLDR, by Babel", "Numbers and English names"),
        ("Impurities", ", ".join(taught), "Only images go; see `--impurity literal`"),
        *((use, ", ".join(_having(lists)), otherwise) for lists, (use, otherwise) in WORDED.items()),
    ]
    return table(("What", "Languages", "In any other"), rows)


MAKERS = {maker.__name__: maker for maker in (commands, options, columns, languages)}


def current(page: str) -> str:
    """The page with its tables as the code now gives them."""
    return GENERATED.sub(lambda found: f"{found[1]} -->\n\n{MAKERS[found[1]]()}\n", page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        if (new := current(old := path.read_text(encoding="utf-8"))) != old:
            path.write_text(new, encoding="utf-8")
