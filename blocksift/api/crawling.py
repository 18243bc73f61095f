"""Runs a crawl from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from blocks.errors import BlocksiftError
from blocksift.api.crawls import Crawl
from blocksift.api.progress import Logged
from blocksift.jobs.job import run_crawl
from blocksift.jobs.request import Job
from blocksift.option_table import Options, Source, as_sources
from blocksift.settings import read_follow, read_options
from store.location import Location, locate


def crawl(
    sources: Source | Iterable[Source] = (),
    db: Source = "crawl.duckdb",
    out: Source | None = None,
    *,
    follow: bool = False,
    depth: int | None = None,
    include: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    max_pages: int | None = None,
    ray: str | None = None,
    retry_failed: bool = False,
    refresh: bool = False,
    defaults: bool = False,
    replace: bool = False,
    **options: Unpack[Options],
) -> Crawl:
    """Does what `blocksift crawl` does, but writes Parquet only if `out` is given, which `ray` requires."""
    path = Path(db).expanduser().absolute()
    folder = None if out is None else _absolute(locate(out))
    checked = [_checked(source) for source in as_sources(sources)]
    following = read_follow(follow, depth, include, exclude, max_pages)
    job = Job(checked, read_options(options), path, folder, ray, retry_failed, refresh, defaults, replace, following)
    return Crawl(str(folder) if ray else path, run_crawl(job, Logged()))


def _checked(source: Source) -> Source:
    if not isinstance(source, str | os.PathLike):
        raise BlocksiftError(f"{source!r} is neither a URL nor a path; dropna() leaves out a column's empty cells")
    return source


def _absolute(location: Location) -> Location:
    return location.absolute() if isinstance(location, Path) else location
