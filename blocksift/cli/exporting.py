"""The `export` command."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from blocks.writers.chunk_record import CHUNK_CHARACTERS
from blocksift.cli import flags
from blocksift.cli.terminal import progress_on_stderr, say
from blocksift.messages import counted
from blocksift.option_table import DownloadOptions


@click.command()
@flags.stored
@flags.out
@flags.replace
@click.option(
    "--format",
    "form",
    type=click.Choice(["parquet", "jsonl", "markdown", "chunks"]),
    default="parquet",
    help="What to write.",
)
@click.option("--where", metavar="SQL", help="A condition on the columns of documents.")
@click.option("--since", metavar="TIME", help="Only the documents added, changed or removed since this ISO 8601 time.")
@click.option("--dedupe", type=click.Choice(["exact", "near"]), help="Keep one of each set of duplicate documents.")
@click.option("--all", is_flag=True, help="Markdown and chunks: also the documents that have a skip_reason.")
@click.option("--shard-mb", metavar="MB", type=click.FloatRange(0, 1e6, min_open=True), help="A file's size.")
@click.option(
    "--chunk-size",
    metavar="CHARACTERS",
    type=click.IntRange(1),
    help=f"The most Markdown in one chunk.  [default: {CHUNK_CHARACTERS}]",
)
@click.option("--images", is_flag=True, help="Save the images beside the Markdown files.")
@click.option(
    "--images-from",
    metavar="FILE|FOLDER",
    multiple=True,
    help="An archive or saved pages to take images from, besides those that the database was crawled from.",
)
@flags.downloading
def export(**given: Any) -> None:
    """Write a crawl's documents as Parquet, JSON Lines, Markdown files or chunks.

    Images are downloaded with the crawl's own options. Those after --images-from override them.

    \b
    Examples:
      blocksift export --out clean --where "confidence > 0.8" --dedupe near
      blocksift export --format markdown --images --out archive
      blocksift export --format chunks --chunk-size 1000
    """
    from blocksift.jobs.export import Export, run_export

    if click.get_current_context().get_parameter_source("out") is ParameterSource.DEFAULT:
        given["out"] = None
    fetching = {name: given.pop(name) for name in DownloadOptions.__annotations__}
    fetching["allow_private"] = fetching["allow_private"] or None  # left out, it is as the crawl had it
    # The proxy may come from the environment, and so is no sign of a mistake.
    job = Export(**given, fetching=fetching if given["images"] else fetching | {"proxy": None})
    try:
        with progress_on_stderr() as progress:
            done = run_export(job, progress)
    except KeyboardInterrupt:
        raise click.ClickException("interrupted: the same command resumes") from None
    folder = done.out if job.form == "parquet" else Path(str(done.out), job.form)
    say(f"{counted(done.documents, 'document')} in {folder}")
    if job.images:
        left = f"; {done.failed_images:,} stay links, which the same command tries again" if done.failed_images else ""
        say(f"{counted(done.images, 'image')} saved{left}")
