"""After fetching: brings every stored page up to date with the choices, and with what its site teaches.

Each step records in the store what it leaves for the next, so that a run can be killed at any point.
"""

from collections import deque
from concurrent.futures import Future
from contextlib import closing

from blocks.impurities import SiteImpurities
from blocks.stages import ImpurityMode
from blocksift.jobs.executor import Run
from blocksift.jobs.summary import Progress
from blocksift.pipeline.paging import PartFacts, find_holders
from blocksift.pipeline.source_digest import learner_digest
from blocksift.pipeline.worker_task import Decided, basis, decide_page
from blocksift.pipeline.workers import Workers
from scoring.impurity.learning import learn
from scoring.impurity.outline import unpack_outline
from store.database.paged import paged_sites, save_holders, with_unheld_content
from store.database.site_learning import pending_groups, save_impurities, site_outlines
from store.database.writer import Store

QUEUED_PER_WORKER = 4


def update_sites(store: Store, workers: Workers, run: Run) -> None:
    _decide_again(store, workers, run, "Rescoring")
    if _mark_joined_parts(store):
        _decide_again(store, workers, run, "Joining")
    store.adopt_learner(f"{learner_digest()} {run.choices.impurity}")
    if learn_sites(store, run.choices.impurity, run.progress):
        _decide_again(store, workers, run, "Cleaning")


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
    """Learns the impurities of each site whose pages have changed. Returns whether there was any such site."""
    with store.read() as connection:
        groups = pending_groups(connection)
    progress.begin("Learning", sum(map(len, groups)))
    for sites in groups:
        learned = dict.fromkeys(sites, SiteImpurities())
        if mode != "off":
            with store.read() as connection:
                for site, pages in site_outlines(connection, sites):
                    learned[site] = learn(((header, unpack_outline(packed)) for header, packed in pages), mode)
                    progress.advance()
        with store.write() as connection:
            save_impurities(connection, learned)
    return bool(groups)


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
