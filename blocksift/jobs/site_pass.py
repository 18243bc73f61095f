"""After fetching: brings every stored page up to date with the choices, and with what its site teaches.

Each step records in the store what it leaves for the next, so that a run can be killed at any point.
"""

from collections import deque
from concurrent.futures import Future
from contextlib import closing

from blocks.data import Choices, ImpurityMode
from blocks.lessons import Lesson
from blocksift import __version__
from blocksift.jobs.summary import Progress
from blocksift.pipeline import stages
from blocksift.pipeline.stages import Trail
from blocksift.pipeline.workers import WorkerDied, Workers
from store.data import Basis, PageRows, StoredPage
from store.database.lessons import pending_groups, save_lessons, site_pages
from store.database.writer import Store

QUEUED_PER_WORKER = 4


def settle(store: Store, workers: Workers, choices: Choices, basis: Basis, progress: Progress) -> None:
    _decide_again(store, workers, choices, basis, progress, "Rescoring")
    store.adopt_learner(f"{__version__} {choices.impurity}")
    if learn_sites(store, choices.impurity, progress):
        _decide_again(store, workers, choices, basis, progress, "Cleaning")


def learn_sites(store: Store, mode: ImpurityMode, progress: Progress) -> bool:
    """The site pass. Returns whether any site was due."""
    from scoring.impurity.learning import learn  # not needed before the browser has finished

    with store.read() as connection:
        groups = pending_groups(connection)
    progress.begin("Learning", sum(map(len, groups)))
    for sites in groups:
        lessons = dict.fromkeys(sites, Lesson())
        if mode != "off":
            with store.read() as connection:
                for site, pages in site_pages(connection, sites):
                    lessons[site] = learn(pages, mode)
                    progress.advance()
        with store.write() as connection:
            save_lessons(connection, lessons)
    return bool(groups)


def _decide_again(
    store: Store, workers: Workers, choices: Choices, basis: Basis, progress: Progress, phase: str
) -> None:
    """Reads in one scan, beside other readers, and writes by way of the spool."""
    total = store.count_unsettled(basis)
    if not total:
        return
    progress.begin(phase, total)
    queued: deque[tuple[StoredPage, Future[tuple[PageRows, Trail]]]] = deque()

    def finish_oldest() -> None:
        page, future = queued.popleft()
        try:
            rows, _ = future.result()
        except WorkerDied as death:
            rows, _ = workers.submit(stages.to_rows, page, choices, str(death)).result()
        store.spool.put(rows)
        progress.advance()

    with closing(store.unsettled(basis)) as pages:
        for page in pages:
            queued.append((page, workers.submit(stages.to_rows, page, choices)))
            if len(queued) > workers.size * QUEUED_PER_WORKER:
                finish_oldest()
    while queued:
        finish_oldest()
    store.take_in()
