"""Fills a run's frontier: from its sources, or, where it has none, from what the store holds."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from blocks.errors import BlocksiftError
from blocks.links.link import Follow
from blocks.urls import origin
from blocksift.jobs.following.link_frontier import FollowingFrontier
from blocksift.jobs.frontier import SUCCEEDED, Frontier, RefetchPolicy, stored_target
from blocksift.jobs.rendering import RenderThread
from blocksift.jobs.request import Job
from blocksift.jobs.storage import Storage
from blocksift.jobs.summary import Progress
from blocksift.messages import counted
from render.sources.feeds import expand
from render.target import Target, listed_origins
from store.schema import page_id
from store.stored import KnownPage, Start

REPEATABLE = ("listed", "feed", "named", "found")  # the sources whose pages can be fetched by their stored URLs


def fill_frontier(
    job: Job, targets: list[Target], storage: Storage, rendering: RenderThread, progress: Progress
) -> Frontier:
    options, stored = job.settings.render, storage.known_pages()
    has_fields = bool(storage.choices().fields)
    policy = RefetchPolicy(options, job.retry_failed, job.refresh, storage.finished_runs(), has_fields=has_fields)
    frontier = Frontier(stored, policy)
    pages = _expand_feeds(targets, frontier, rendering)
    starts = _listed_starts(pages, job.follow, storage) if job.sources else _stored_starts(job, frontier, storage)
    again = _to_fetch_again(frontier, progress, whole_store=not job.sources)
    if starts:
        frontier = following = FollowingFrontier(frontier.stored, policy, storage.leads, rendering.renderer)
        following.start(starts, {start.url: start.folders for start in storage.starts()})
        frontier.add_later(following.missed(again, outside=not job.sources))
    elif not job.sources:
        frontier.add_later(map(stored_target, again))
    frontier.add(pages)
    return frontier


def save_scopes(frontier: Frontier, storage: Storage) -> None:
    """So that a start page which redirects on a later day does not move the crawl."""
    if folders := frontier.folders():
        starts = storage.starts()
        storage.save_starts([structs.replace(start, folders=folders.get(start.url, start.folders)) for start in starts])


def mended_feeds(targets: list[Target], frontier: Frontier) -> list[int]:
    """The ids of feeds that an earlier run stored as failed pages, and that have now been replaced by their pages."""
    feeds = {page_id(target.url) for target in targets if target.maybe_feed} - frontier.listed
    return [key for key in feeds if key in frontier.stored and frontier.stored[key].status not in SUCCEEDED]


def _listed_starts(pages: list[Target], follow: Follow | None, storage: Storage) -> list[tuple[Target, Follow]]:
    """Saves them before any page is fetched, so that they also outlast a run that is interrupted."""
    if not follow:
        return []
    live = [page for page in pages if page.request_url]
    if not live:
        raise BlocksiftError("--follow needs a URL to start from: saved pages and archives are not followed")
    starts = {start.url: start for start in storage.starts()}
    for page in live:
        if page.source != "secret":
            folders = starts[page.url].folders if page.url in starts else ()
            starts[page.url] = Start(page.url, page.site, page.listed, follow, folders)
    storage.save_starts(list(starts.values()))
    return [(page, follow) for page in live]


def _stored_starts(job: Job, frontier: Frontier, storage: Storage) -> list[tuple[Target, Follow]]:
    """Each with its own bounds, unless this run gives others."""
    if not (job.follow or frontier.policy.round):
        return []
    starts = storage.starts()
    if job.follow and not starts:
        raise BlocksiftError("--follow needs a URL to start from: no earlier run has followed links")
    given = job.follow if job.follow != Follow() else None
    pages = [
        KnownPage("ok", start.site, url=start.url, source="listed" if start.listed else "named") for start in starts
    ]
    return [(stored_target(page), given or start.follow) for page, start in zip(pages, starts, strict=True)]


def _to_fetch_again(frontier: Frontier, progress: Progress, whole_store: bool) -> Iterator[KnownPage]:
    """The stored live pages, in a refresh or a retry."""
    others = 0
    for page in frontier.stored.values() if frontier.policy.round else ():
        if page.source in REPEATABLE:
            yield page
        else:
            others += page.status != "invalid_url" and frontier.policy.is_due(Target(page.url), page)
    if others and whole_store:
        kinds = "files, archives and URLs with a login or token"
        progress.note(f"{counted(others, 'page')} not fetched again: {kinds} must be given as sources.")


def _expand_feeds(targets: list[Target], frontier: Frontier, rendering: RenderThread) -> list[Target]:
    """Replaces each sitemap and feed by its pages. A URL that is stored as a page, and not due, is left as it is."""
    targets = [replace(t, maybe_feed=False) if t.maybe_feed and not frontier.is_due(t) else t for t in targets]
    if not any(target.maybe_feed for target in targets):
        return targets
    pages = rendering.loop.run(expand(targets, rendering.renderer.download))
    # The user's consent to a listed origin travels with its pages, since another machine may fetch them.
    listed, given = listed_origins(targets), {target.url for target in targets}
    return [
        replace(page, listed=page.listed or origin(page.request_url or "") in listed, in_feed=page.url not in given)
        for page in pages
    ]
