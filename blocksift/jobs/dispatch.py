"""Sends a crawl to this machine's job or to a cluster's."""

from collections.abc import Iterable
from pathlib import Path

from blocks.data import Choices
from blocks.errors import BlocksiftError
from blocksift.jobs.job import run_crawl
from blocksift.jobs.summary import Progress, Summary
from blocksift.options import Source
from render.options import RenderOptions
from store.location import Location, Remote


def run_anywhere(
    sources: Iterable[Source],
    db: Path,
    out: Location | None,
    ray: str | None,
    choices: Choices,
    options: RenderOptions,
    progress: Progress,
    **again: bool,
) -> Summary:
    """`again` is `retry_failed` and `refresh`."""
    if not ray:
        if isinstance(out, Remote):
            raise BlocksiftError(f"only a crawl on Ray can write to {out}: add --ray local, or name a folder")
        return run_crawl(sources, db, out, choices, options, progress, **again)
    if out is None:
        raise BlocksiftError("a crawl on Ray keeps no database: name its dataset with `out`")
    from blocksift.jobs.cluster.job import run_on_cluster

    return run_on_cluster(sources, ray, out, choices, options, progress, **again)
