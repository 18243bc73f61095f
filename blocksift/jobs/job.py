"""The crawl. `run_crawl` is all of it, on this machine and on a cluster alike."""

from contextlib import closing
from datetime import UTC, datetime

from blocks.errors import BlocksiftError
from blocks.stages import Choices
from blocksift import shell_words
from blocksift.jobs.executor import Executor, Run
from blocksift.jobs.field_counts import lost_fields
from blocksift.jobs.frontier import Frontier
from blocksift.jobs.local import LocalExecutor
from blocksift.jobs.remembering import login_flags, remember
from blocksift.jobs.rendering import RenderThread
from blocksift.jobs.request import Job
from blocksift.jobs.seeding import fill_frontier, mended_feeds, save_scopes
from blocksift.jobs.storage import Storage
from blocksift.jobs.summary import Progress, Summary
from blocksift.jobs.tally import summarise
from blocksift.option_table import as_flags
from render.sources.targets import read_sources
from render.target import Target
from store.database.field_queries import pages_by_field
from store.database.invocation import read_invocation
from store.location import Remote


def run_crawl(job: Job, progress: Progress) -> Summary:
    started_at = datetime.now(UTC)
    executor = _executor(job, progress)
    targets = read_sources(job.sources, progress.note)
    with executor.opened() as storage:
        _check_same_visitor(job, progress)
        run = Run(_update_choices(job, storage, progress), progress)
        if not job.ray:
            remember(job.db, job.out, job.settings.render, job.sources, targets, progress.note)
        had_fields = pages_by_field(storage.path) if job.refresh and run.choices.fields else {}
        frontier = _fetch(job, targets, executor, storage, run)
        save_scopes(frontier, storage)
        if mended := mended_feeds(targets, frontier):
            storage.forget(mended, {})
        executor.site_pass(run)
        executor.export(run)
        totals = executor.record_run(started_at, frontier.due, run)
        summary = summarise(frontier, totals, storage, started_at, job.out)
        for remark in lost_fields(had_fields, storage.path):
            progress.note(remark)
    for remark in run.selectors.remarks(job.settings):
        progress.note(remark)
    return summary


def _fetch(job: Job, targets: list[Target], executor: Executor, storage: Storage, run: Run) -> Frontier:
    with closing(RenderThread(job.settings.rendering(run.choices), run.progress.note)) as rendering:
        frontier = fill_frontier(job, targets, storage, rendering, run.progress)
        executor.regroup(frontier)
        executor.page_pass(frontier, rendering, run)
    return frontier


def _executor(job: Job, progress: Progress) -> Executor:
    if job.ray:
        if job.out is None:
            raise BlocksiftError("a crawl on Ray keeps no database: name its dataset with `out`")
        from blocksift.jobs.cluster.ray_executor import (
            RayExecutor,  # with Arrow's file systems, which are slow to import
        )

        return RayExecutor(job.ray, job.out, replace=job.replace, resuming=not job.sources)
    if isinstance(job.out, Remote):
        raise BlocksiftError(f"only a crawl on Ray can write to {job.out}: add --ray local, or name a folder")
    return LocalExecutor(job.db, job.out, progress.note, replace=job.replace)


def _check_same_visitor(job: Job, progress: Progress) -> None:
    """Without its login a site may answer 404, and a refresh of the whole store would take those pages for deleted."""
    if job.sources or job.ray or not job.refresh:
        return
    given = login_flags(job.settings.render)
    if missing := [flag for flag in read_invocation(job.db, progress.note).logins if flag not in given]:
        raise BlocksiftError(
            f"an earlier crawl had {', '.join(missing)}: give that again, or name the sources to refresh"
        )


def _update_choices(job: Job, storage: Storage, progress: Progress) -> Choices:
    """Saves the choices before any page is fetched, so that they also outlast a run that is interrupted."""
    stored = storage.choices()
    choices = job.settings.choices(Choices(rules=stored.rules, fields=stored.fields) if job.defaults else stored)
    storage.save_choices(choices)
    now = list(as_flags(choices))
    if inherited := [flag for flag in now if flag[0].removeprefix("--") not in job.settings.chosen]:
        progress.note(f"Still in force from an earlier run: {_spelled(inherited)}. --defaults forgets that.")
    if lapsed := [flag for flag in as_flags(stored) if flag not in now]:
        progress.note(f"No longer in force: {_spelled(lapsed)}. Every stored page is decided again.")
    return choices


def _spelled(flags: list[tuple[str, str]]) -> str:
    return " ".join(map(shell_words.join, flags))
