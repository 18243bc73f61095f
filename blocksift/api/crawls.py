"""Crawling from Python, and a crawl's tables as DataFrames."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, get_args

from blocks.errors import BlocksiftError
from blocksift.jobs.summary import Summary
from blocksift.options import Options, Source, as_sources, check_choice, logger, split_options
from store.database import query
from store.export import formats
from store.location import Location, locate

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Crawl:
    """A crawl's database, or an exported dataset's folder. It is open only during a call."""

    db: Source = "crawl.duckdb"
    summary: Summary | None = None  # of the run that returned this object

    def documents(self) -> "pd.DataFrame":
        """The main content and metadata of each ok page."""
        return self.sql("FROM documents ORDER BY url")

    def pages(self) -> "pd.DataFrame":
        """One row for each listed URL, with its status."""
        return self.sql("FROM pages ORDER BY url")

    def blocks(self) -> "pd.DataFrame":
        """The visual regions of each page, kept or dropped."""
        return self.sql("FROM blocks ORDER BY url, block_id")

    def nodes(self) -> "pd.DataFrame":
        """Each paragraph, heading, image and so on, with the reason for its verdict."""
        return self.sql("FROM nodes ORDER BY url, node_id")

    def impurities(self) -> "pd.DataFrame":
        """What each site repeats inside its content."""
        return self.sql("FROM impurities ORDER BY site, pages DESC, hash")

    def sql(self, sql: str, parameters: query.Parameters = None) -> "pd.DataFrame":
        """Runs a read-only query. `parameters` fill its `?` or `$name` placeholders."""
        return query.frame(locate(self.db), sql, parameters)

    def export(
        self,
        out: Source = "dataset",
        *,
        format: formats.Format = "parquet",
        where: str | None = None,
        dedupe: formats.Dedupe | None = None,
        shard_mb: float = formats.SHARD_MB,
    ) -> int:
        """Does what `blocksift export` does, and returns the number of documents."""
        check_choice("format", format, get_args(formats.Format))
        check_choice("dedupe", dedupe, (*get_args(formats.Dedupe), None))
        return formats.export(locate(self.db), locate(out), format, where, dedupe, shard_mb, logger.warning)


class _Logged:
    def note(self, message: str) -> None:
        logger.warning(message)

    def begin(self, phase: str, total: int) -> None:
        logger.info("%s: %d", phase, total)

    def advance(self) -> None:
        """A line for each page would drown the log."""


def crawl(
    sources: Source | Iterable[Source],
    db: Source = "crawl.duckdb",
    out: Source | None = None,
    *,
    ray: str | None = None,
    retry_failed: bool = False,
    refresh: bool = False,
    **options: Unpack[Options],
) -> Crawl:
    """Does what `blocksift crawl` does, but writes Parquet only if `out` is given, which `ray` requires."""
    from blocksift.jobs.dispatch import run_anywhere  # reading a crawl needs none of it

    path = Path(db).expanduser().absolute()
    folder = None if out is None else _absolute(locate(out))
    choices, render_options = split_options(options)
    summary = run_anywhere(
        [_checked(source) for source in as_sources(sources)],
        path,
        folder,
        ray,
        choices,
        render_options,
        _Logged(),
        retry_failed=retry_failed,
        refresh=refresh,
    )
    return Crawl(str(folder) if ray else path, summary)


def _checked(source: Source) -> Source:
    if not isinstance(source, str | os.PathLike):
        raise BlocksiftError(f"{source!r} is neither a URL nor a path; dropna() leaves out a column's empty cells")
    return source


def _absolute(location: Location) -> Location:
    return location.absolute() if isinstance(location, Path) else location
