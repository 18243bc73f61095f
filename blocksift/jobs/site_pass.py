"""After fetching: brings every stored page up to date with the choices, and with what its site teaches.

Each step records in the store what it leaves for the next, so that a run can be killed at any point.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing

from blocks.impurities import PageHeader, SiteImpurities
from blocks.stages import ImpurityMode, Skip
from blocksift.jobs.executor import Run
from blocksift.jobs.summary import Progress
from blocksift.pipeline.paging import PartFacts, find_holders
from blocksift.pipeline.source_digest import learner_digest
from blocksift.pipeline.worker_task import Decided, basis, decide_page, read_stored_fields
from blocksift.pipeline.workers import Workers
from scoring.impurity.learning import learn_table
from scoring.impurity.outline import Outline, unpack_outline
from scoring.impurity.site_table import gather
from scoring.skipping.page_signs import unpack_profile
from scoring.skipping.skip_reasons import PageStanding, skip_reasons
from store.database.field_queries import first_snapshots_in, save_fields
from store.database.paged import paged_sites, save_holders, with_unheld_content
from store.database.site_learning import SitePage, pending_groups, save_impurities, save_skips, site_pages
from store.database.writer import Store

QUEUED_PER_WORKER = 4
FIELD_PAGES_PER_CALL, FIELD_PAGES_PER_WRITE = 25, 2000


def update_sites(store: Store, workers: Workers, run: Run) -> None:
    _read_fields_again(store, workers, run)
    _decide_again(store, workers, run, "Rescoring")
    if _mark_joined_parts(store):
        _decide_again(store, workers, run, "Joining")
    store.adopt_learner(f"{learner_digest()} {run.choices.impurity}")
    if learn_sites(store, run.choices.impurity, run.progress):
        _decide_again(store, workers, run, "Cleaning")


def _read_fields_again(store: Store, workers: Workers, run: Run) -> None:
    """Fields bear on nothing else, so a page for which only they have changed is spared being decided again."""
    current = basis(run.choices)
    if not (pages := store.outdated_fields(current)):
        return
    run.progress.begin("Reading fields", len(pages))
    for start in range(0, len(pages), FIELD_PAGES_PER_WRITE):
        sites = dict(pages[start : start + FIELD_PAGES_PER_WRITE])
        with store.read() as connection:
            stored = [(key, sites[key], packed) for key, packed in first_snapshots_in(connection, list(sites)).items()]
        calls = [
            workers.submit_page(read_stored_fields, stored[at : at + FIELD_PAGES_PER_CALL], run.choices)
            for at in range(0, len(stored), FIELD_PAGES_PER_CALL)
        ]
        rows = []
        for call in calls:
            for key, values in call.result().items():
                rows.append((key, values, current.fields.get(sites[key])))
                run.progress.advance()
        with store.write() as connection:
            save_fields(connection, rows)


def _mark_joined_parts(store: Store) -> bool:
    """Marks the pages whose text is in another's document, before they can pass for a site's repeats.

    Returns whether any mark changed.
    """
    marks: dict[str, str | None] = {}
    holders: dict[str, str] = {}
    with store.read() as connection:
        for pages in paged_sites(connection):
            marks |= {page.url: page.part_of for page in pages}
            holders |= find_holders({page.url: page.part_urls for page in pages})
        if holders:
            # A part may have changed since the article was read, as the last page of a thread does.
            for url in with_unheld_content(connection, holders, marks.keys() - holders.keys()):
                del holders[url]
    changes = {url: holders.get(url) for url, mark in marks.items() if holders.get(url) != mark}
    if changes:
        with store.write() as connection:
            save_holders(connection, changes)
    return bool(changes)


def learn_sites(store: Store, mode: ImpurityMode, progress: Progress) -> bool:
    """Judges the pages and learns the impurities of each site that has changed. Returns whether there was any."""
    with store.read() as connection:
        groups = pending_groups(connection)
    progress.begin("Learning", sum(map(len, groups)))
    starts = {start.url for start in store.starts()}
    for sites in groups:
        learned = dict.fromkeys(sites, SiteImpurities())
        skips: dict[str, Skip] = {}
        with store.read() as connection:
            for site, pages in site_pages(connection, sites):
                skipped, learned[site] = _learn_site(pages, starts, mode)
                skips |= skipped
                progress.advance()
        with store.write() as connection:
            save_skips(connection, sites, skips)
            save_impurities(connection, learned)
    return bool(groups)


def _learn_site(
    pages: Iterable[SitePage], starts: set[str], mode: ImpurityMode
) -> tuple[dict[str, Skip], SiteImpurities]:
    standings = []

    def outlines() -> Iterator[tuple[PageHeader, Outline]]:
        for header, outline, profile, was_listed, is_gone in pages:
            standings.append(PageStanding(unpack_profile(profile), was_listed and header.url not in starts, is_gone))
            yield header, unpack_outline(outline)

    table = gather(outlines())
    skips = skip_reasons(table, standings)
    standings.clear()
    return skips, learn_table(table, mode, without=skips)


def _decide_again(store: Store, workers: Workers, run: Run, phase: str) -> None:
    """Decides the pages whose rows are out of date. It only reads the database, and writes by way of the spool."""
    current = basis(run.choices)
    total = store.count_outdated(current)
    if not total:
        return
    run.progress.begin(phase, total)
    queued: deque[Future[tuple[Decided, PartFacts]]] = deque()

    def finish_oldest() -> None:
        page, _ = queued.popleft().result()
        store.spool.put(page.rows)
        run.selectors.add(page.matched)
        run.progress.advance()

    with closing(store.outdated(current)) as pages:
        for page in pages:
            queued.append(workers.submit_page(decide_page, page, run.choices))
            if len(queued) > workers.size * QUEUED_PER_WORKER:
                finish_oldest()
    while queued:
        finish_oldest()
    store.take_in()
