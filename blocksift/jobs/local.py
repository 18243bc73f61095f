"""The executor for one machine: one browser, some worker processes and a DuckDB file."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, aclosing, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

import msgspec

from blocksift import __version__
from blocksift.jobs.executor import Run, RunTotals
from blocksift.jobs.frontier import Frontier
from blocksift.jobs.rendering import RenderThread, decided_pages
from blocksift.jobs.site_pass import update_sites
from blocksift.pipeline.worker_task import basis, prepare_worker
from blocksift.pipeline.workers import Workers
from store.database.connections import BusyError, Notify
from store.database.site_learning import count_skipped
from store.database.writer import Store, open_store
from store.export.formats import export, reserve

# Pages reach the database this often, or more rarely where that keeps the intake to its share of the time.
INTAKE_EVERY_S = 4
INTAKE_AT_LEAST_EVERY_S = 60
INTAKE_SHARE = 0.02


class LocalExecutor:
    _store: Store
    _workers: Workers
    _prepared: Future[None]
    _changes: Mapping[str, int]  # after the site pass

    def __init__(self, db: Path, out: Path | None, notify: Notify, *, replace: bool) -> None:
        self._db, self.out, self._notify, self._replace = db, out, notify, replace

    @contextmanager
    def opened(self) -> Iterator[Store]:
        with ExitStack() as stack:
            self._workers = stack.enter_context(closing(Workers()))
            self._prepared = self._workers.submit(prepare_worker)
            if self.out:
                stack.enter_context(reserve(self._db, self.out, self._replace, self._notify))
            self._store = stack.enter_context(open_store(self._db, self._notify))
            yield self._store

    def regroup(self, frontier: Frontier) -> None:
        if frontier.regrouped:
            self._store.regroup({key: target.site for key, target in frontier.regrouped.items()})

    def page_pass(self, frontier: Frontier, rendering: RenderThread, run: Run) -> None:
        rendering.loop.run(frontier.refill())
        if not frontier.due:
            return
        if frontier.policy.round and self._store.has_older_analyses(basis(run.choices)):
            # Analyse again first, so that a difference caused by this release is not reported as a page's change.
            self._prepared.result()
            update_sites(self._store, self._workers, run)
        run.progress.begin("Fetching", frontier.due)
        # The browser is closed first, so that no page arrives during the last intake.
        with _taken_in_after(self._store), closing(rendering):
            self._take_in_until(rendering.loop.submit(self._fetch(frontier, rendering, run)))

    def site_pass(self, run: Run) -> None:
        self._prepared.result()
        update_sites(self._store, self._workers, run)
        self._changes = self._store.record_changes(self._store.finished_runs() + 1)
        self._store.compact()

    def export(self, run: Run) -> None:
        if self.out:
            run.progress.begin("Exporting", 0)
            export(self._db, self.out, notify=self._notify, replace=self._replace, is_recorded=True)

    def record_run(self, started_at: datetime, fetched: int, run: Run) -> RunTotals:
        self._store.record_run(started_at, fetched, msgspec.json.encode(run.choices).decode(), __version__)
        documents, impurities = self._store.count("documents", "impurities")
        with self._store.read() as connection:
            skipped = count_skipped(connection)
        return RunTotals(
            self._store.known_pages(), self._store.turned_away, self._changes, documents, impurities, skipped
        )

    async def _fetch(self, frontier: Frontier, rendering: RenderThread, run: Run) -> None:
        pages = decided_pages(
            frontier.batches(), rendering.renderer, self._workers, self._prepared, run.choices, frontier.policy.round
        )
        async with aclosing(pages):
            async for page in pages:
                self._store.spool.put(page.rows)
                frontier.finish(page.rows.page_id, page.rows)
                run.selectors.add(page.matched)
                run.progress.resize(frontier.due)
                run.progress.advance()

    def _take_in_until(self, fetching: Future[None]) -> None:
        """Keeps the database close behind the browser, without ever making the browser wait for a reader."""
        pause_s: float = INTAKE_EVERY_S
        told = False
        while not wait([fetching], pause_s).done:
            started = time.monotonic()
            try:
                self._store.take_in(wait=False)
            except BusyError as busy:
                if not told:
                    self._notify(f"{busy}; meanwhile finished pages wait safely in {self._store.spool.folder}")
                told = True
            pause_s = min(max(INTAKE_EVERY_S, (time.monotonic() - started) / INTAKE_SHARE), INTAKE_AT_LEAST_EVERY_S)
        fetching.result()


@contextmanager
def _taken_in_after(store: Store) -> Iterator[None]:
    """Also after Ctrl-C, unless that means waiting: whoever stops a crawl often wants to query it next."""
    try:
        yield
    except KeyboardInterrupt:
        with suppress(BusyError):
            store.take_in(wait=False)
        raise
    store.take_in()
