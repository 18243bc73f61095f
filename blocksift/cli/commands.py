"""The subcommands. Each imports its large libraries when it runs, so that help and small jobs start at once."""

import signal
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from blocksift import __version__
from blocksift.cli import amend_commands, field_commands, flags, serving
from blocksift.cli.exporting import export
from blocksift.cli.terminal import describe, progress_on_stderr, say
from store.location import Location

SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110}


@click.group(context_settings=SETTINGS)
@click.version_option(__version__, message="blocksift %(version)s")
def cli() -> None:
    """Turn web pages into clean documents.

    \b
    Examples:
      blocksift extract https://example.com/article
      blocksift crawl urls.txt
      blocksift sql "SELECT title, url FROM documents"
    """


@cli.command(context_settings=SETTINGS)
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option("--db", metavar="FILE", type=flags.PATH, default="crawl.duckdb", help="The database to add to.")
@flags.out
@flags.replace
@click.option("--ray", metavar="local|ADDRESS", help="Run on Ray, with no database; --out may then be a URI.")
@flags.following
@flags.choosing
@click.option(
    "--defaults", is_flag=True, help="Forget the method, impurity mode and selectors of earlier runs, but not rules."
)
@click.option("--retry-failed", is_flag=True, help="Fetch again the pages that failed or may lack text.")
@click.option("--refresh", is_flag=True, help="Fetch the pages again, and report what has changed.")
@flags.pacing
@flags.rendering
def crawl(
    sources: tuple[str, ...],
    db: Path,
    out: Location,
    ray: str | None,
    retry_failed: bool,
    refresh: bool,
    defaults: bool,
    replace: bool,
    **options: Any,
) -> None:
    """Render pages into a database and a Parquet dataset.

    A SOURCE is a URL, a list of URLs (text or CSV; - is standard input), a sitemap or feed, a WARC file, a saved page,
    a PDF or Office file, or a folder or ZIP file of them.
    Stored pages are not fetched again, so the same command resumes a crawl or rescores it.
    Without a SOURCE, --refresh and --retry-failed apply to the stored pages, and follow links where a crawl did.
    The method, the impurity mode and the selectors stay in force until they are changed, or reset by --defaults.

    \b
    Examples:
      blocksift crawl urls.txt
      blocksift crawl https://example.com/docs/ --follow
      blocksift crawl archive.warc.gz --db archive.duckdb --out archive
      blocksift crawl urls.txt --drop .newsletter
    """
    if not sources and not (ray or db.exists()):
        raise click.UsageError("Missing argument 'SOURCE...'.")
    if ray and click.get_current_context().get_parameter_source("db") is ParameterSource.COMMANDLINE:
        raise click.UsageError("--ray keeps no database: name the dataset with --out, and leave out --db")
    follow = flags.follow(options)
    settings = flags.settings(options)
    from blocksift.jobs.job import run_crawl
    from blocksift.jobs.request import Job

    try:
        with progress_on_stderr() as progress:
            summary = run_crawl(
                Job(sources, settings, db, out, ray, retry_failed, refresh, defaults, replace, follow), progress
            )
    except KeyboardInterrupt:
        raise click.ClickException("interrupted: finished pages are safe, and the same command resumes") from None
    for line in describe(summary):
        say(line)
    if not summary.statuses.keys() & {"ok", "joined"}:
        raise click.ClickException("no page gave a document")
    if summary.confirmed_nothing:
        raise click.ClickException("the refresh could confirm no document")


@cli.command()
@click.argument("source", metavar="URL|FILE")
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "text", "html", "json"]),
    default="markdown",
    help="What to print.",
)
@click.option("--db", metavar="FILE|DATASET", type=flags.PATH, help="Apply this crawl's choices and impurities.")
@click.option("--url", metavar="URL", help="The address that a saved page came from, for its links and its site.")
@click.option("--site", metavar="NAME", help="The site whose impurities apply.  [default: the page's own]")
@flags.choosing
@flags.rendering
def extract(source: str, form: str, db: Path | None, url: str | None, site: str | None, **options: Any) -> None:
    """Print the main content of one page.

    A FILE is a saved page (.html, .mhtml or .webarchive) or a PDF, Office or EPUB file; - is standard input.

    \b
    Examples:
      blocksift extract https://example.com/article
      blocksift extract saved.html --format json
    """
    if url and "://" in source:
        raise click.UsageError("--url names the address of a saved page: give a FILE, or leave it out")
    flags.settings(options)
    from blocksift.api.document_text import formatted
    from blocksift.cli.extracting import extract_page

    text = formatted(extract_page(source, url, site, db, options), form)
    sys.stdout.write(text.rstrip("\n") + "\n")


@cli.command()
@click.argument("source", metavar="URL|FILE")
@flags.output("page.html")
@click.option("--db", metavar="FILE", type=flags.PATH, help="Show the page as this crawl has it, with no new fetch.")
@flags.choosing
@flags.rendering
def inspect(source: str, output: Path, db: Path | None, **options: Any) -> None:
    """Write an HTML file that shows why each block of a page was kept or dropped.

    With --db, the choices are the crawl's own; --keep, --drop and --impurity then try others, and change nothing.

    \b
    Examples:
      blocksift inspect https://example.com/article -o page.html
      blocksift inspect https://example.com/article --db crawl.duckdb
    """
    settings = flags.settings(options)
    from blocksift.reports import files, inspector, subjects

    files.check_replaceable(output)
    subject = subjects.from_store(source, db, settings, say) if db else subjects.from_browser(source, settings, say)
    files.save(inspector.inspector_html(subject), output, say, inspector.summary(subject))


@cli.command()
@flags.stored
@flags.output("run.html")
def report(db: Location, output: Path) -> None:
    """Write an HTML file that sums up a crawl, finished or not.

    \b
    Examples:
      blocksift report -o run.html
      blocksift report --db dataset
    """
    from blocksift.reports import files, run

    files.check_replaceable(output)
    files.save(run.report_html(db, say), output, say)


@cli.command()
@click.argument("query")
@flags.stored
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json", "jsonl"]),
    help="How to print the result.  [default: table on a terminal, otherwise csv]",
)
def sql(query: str, db: Location, form: str | None) -> None:
    """Run a read-only SQL query, during a crawl too.

    A QUERY of - is read from standard input. The tables are documents, pages, blocks, nodes, impurities, links,
    changes, block_stats, node_stats and site_stats; a database also has node_hashes and runs.

    \b
    Examples:
      blocksift sql "SELECT status, count(*) FROM pages GROUP BY ALL"
      blocksift sql --db dataset --format json "FROM site_stats"
    """
    from blocksift.cli.printing import PRINTERS
    from store.database.query import rows

    # Python's handlers would not run until DuckDB had finished, and a reader has nothing to clean up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    with rows(db, sys.stdin.read() if query == "-" else query, say) as result:
        PRINTERS[form or ("table" if sys.stdout.isatty() else "csv")](*result)


cli.add_command(export)
cli.add_command(amend_commands.rules)
cli.add_command(field_commands.fields)
cli.add_command(amend_commands.forget)


@cli.command()
def install() -> None:
    """Get a browser, unless there is one, and print its path.

    \b
    Example:
      blocksift install
    """
    from render.browser.install import install_browser

    click.echo(install_browser(say))


cli.add_command(serving.serve)
cli.add_command(serving.mcp)
