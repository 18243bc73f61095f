"""The crawl. `run_crawl` is all of it, on this machine and on a cluster alike."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from blocks.data import Choices, Status
from blocks.errors import BlocksiftError
from blocks.links.data import Follow, unpack_links
from blocks.links.keys import link_key
from blocks.urls import origin
from blocksift.jobs.executor import Executor, Run, Totals
from blocksift.jobs.following.frontier import FollowingFrontier
from blocksift.jobs.following.scope import Scope
from blocksift.jobs.frontier import SUCCEEDED, Frontier, RefetchPolicy, may_mend
from blocksift.jobs.invocation import remember
from blocksift.jobs.local import LocalExecutor
from blocksift.jobs.rendering import RenderThread
from blocksift.jobs.summary import Progress, Summary
from blocksift.options import Source, as_flags
from blocksift.settings import Settings
from render.sources.feeds import expand
from render.sources.targets import read_sources
from render.target import Target
from store.location import Location, Remote
from store.schema import page_id


@dataclass(frozen=True)
class Job:
    """What the user asked for. The fields after `settings` are the flags of `blocksift crawl`."""

    sources: Sequence[Source]
    settings: Settings
    db: Path
    out: Location | None
    ray: str | None = None
    retry_failed: bool = False
    refresh: bool = False
    defaults: bool = False
    replace: bool = False
    follow: Follow | None = None


def run_crawl(job: Job, progress: Progress) -> Summary:
    started_at = datetime.now(UTC)
    executor = _executor(job, progress)
    targets = read_sources(job.sources, progress.note)
    with executor.opened():
        run = Run(_update_choices(job, executor, progress), progress)
        if not job.ray:
            remember(job.db, job.out, job.settings.render, job.sources, targets, progress.note)
        with closing(RenderThread(job.settings.render, progress.note)) as rendering:
            frontier = _frontier(job, targets, executor, rendering)
            executor.regroup(frontier)
            executor.page_pass(frontier, rendering, run)
        executor.forget(_mended_feeds(targets, frontier))
        executor.site_pass(run)
        executor.export(run)
        totals = executor.record_run(started_at, frontier.due, run)
        could_follow = _could_follow(frontier, totals, executor)
    for remark in run.selectors.remarks(job.settings):
        progress.note(remark)
    return _summary(frontier, totals, started_at, executor.db, job.out, could_follow)


def _executor(job: Job, progress: Progress) -> Executor:
    if job.ray:
        if job.out is None:
            raise BlocksiftError("a crawl on Ray keeps no database: name its dataset with `out`")
        from blocksift.jobs.cluster.executor import RayExecutor  # with Arrow's file systems, which are slow to import

        return RayExecutor(job.ray, job.out, replace=job.replace, resuming=not job.sources)
    if isinstance(job.out, Remote):
        raise BlocksiftError(f"only a crawl on Ray can write to {job.out}: add --ray local, or name a folder")
    return LocalExecutor(job.db, job.out, progress.note, replace=job.replace)


def _update_choices(job: Job, executor: Executor, progress: Progress) -> Choices:
    """Saves the choices before any page is fetched, so that they also outlast a run that is interrupted."""
    stored = executor.stored_choices()
    choices = job.settings.choices(None if job.defaults else stored)
    executor.save_choices(choices)
    now = list(as_flags(choices))
    if inherited := [flag for flag in now if flag[0].removeprefix("--") not in job.settings.chosen]:
        progress.note(f"Still in force from an earlier run: {_spelled(inherited)}. --defaults forgets that.")
    if lapsed := [flag for flag in as_flags(stored) if flag not in now]:
        progress.note(f"No longer in force: {_spelled(lapsed)}. Every stored page is decided again.")
    return choices


def _spelled(flags: list[tuple[str, str]]) -> str:
    return " ".join(map(shlex.join, flags))


def _frontier(job: Job, targets: list[Target], executor: Executor, rendering: RenderThread) -> Frontier:
    policy = RefetchPolicy(job.settings.render, job.retry_failed, job.refresh, executor.finished_runs())
    frontier = Frontier(executor.known_pages(), policy)
    pages = _expand_feeds(targets, frontier, rendering)
    if job.follow:
        starts = [(page, job.follow) for page in pages if page.request_url]
        if not starts:
            raise BlocksiftError("--follow needs a URL to start from: saved pages and archives are not followed")
        frontier = FollowingFrontier(frontier.stored, policy, executor.leads, rendering.renderer)
        frontier.start(starts)
    frontier.add(pages)
    return frontier


def _expand_feeds(targets: list[Target], frontier: Frontier, rendering: RenderThread) -> list[Target]:
    """Replaces each sitemap and feed by its pages. A URL that is stored as a page, and not due, is left as it is."""
    targets = [replace(t, maybe_feed=False) if t.maybe_feed and not frontier.is_due(t) else t for t in targets]
    if not any(target.maybe_feed for target in targets):
        return targets
    pages = rendering.loop.run(expand(targets, rendering.renderer.download))
    # The user's consent to a listed origin travels with its pages, since another machine may fetch them.
    listed = {origin(target.request_url) for target in targets if target.listed and target.request_url} - {""}
    return [
        replace(page, listed=True) if not page.listed and origin(page.request_url or "") in listed else page
        for page in pages
    ]


def _mended_feeds(targets: list[Target], frontier: Frontier) -> list[int]:
    """The ids of feeds that an earlier run stored as failed pages, and that have now been replaced by their pages."""
    feeds = {page_id(target.url) for target in targets if target.maybe_feed} - frontier.listed
    return [key for key in feeds if key in frontier.stored and frontier.stored[key].status not in SUCCEEDED]


def _could_follow(frontier: Frontier, totals: Totals, executor: Executor) -> int:
    """After a crawl of one live page, how many others `--follow` would take from its links."""
    if frontier.reads_links or len(frontier.listed) != 1:
        return 0
    for key, leads in executor.leads(list(frontier.listed)).items():
        if leads.final_url and totals.pages[key].source != "saved":
            links = [link.target for link in unpack_links(leads.links)]
            scope = Scope(Follow())
            scope.add_start(leads.final_url, leads.site, links)
            return len({link_key(link) for link in links if scope.holds(link)} - {link_key(leads.final_url)})
    return 0


def _summary(
    frontier: Frontier, totals: Totals, started_at: datetime, db: Location, out: Location | None, could_follow: int
) -> Summary:
    """Counts the run's pages, or the whole store if none was listed."""
    statuses: Counter[Status] = Counter()
    incomplete = mendable = 0
    for page in filter(None, map(totals.pages.get, frontier.page_ids() if frontier.listed else totals.pages)):
        statuses[page.status] += 1
        incomplete += bool(page.incomplete)
        mendable += may_mend(page)
    return Summary(
        statuses=dict(sorted(statuses.items(), key=lambda pair: (-pair[1], pair[0]))),
        fetched=frontier.due,
        kept_earlier=totals.kept_earlier,
        documents=totals.documents,
        impurities=totals.impurities,
        seconds=(datetime.now(UTC) - started_at).total_seconds(),
        db=db,
        out=out,
        incomplete=incomplete,
        may_mend=mendable,
        unfollowed=frontier.unfollowed(),
        could_follow=could_follow,
    )
