"""The executor for a cluster. It plans from lists and indexes, and pages pass only between actors and the dataset."""

import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

from msgspec import structs

from blocks.errors import BlocksiftError
from blocksift.jobs.cluster.connection import Cluster, connected
from blocksift.jobs.cluster.fetching import Fetcher
from blocksift.jobs.cluster.plan import Group, Report, Unit, fetch_units, site_groups
from blocksift.jobs.cluster.site_groups import SiteUpdater
from blocksift.jobs.executor import Run, RunTotals
from blocksift.jobs.frontier import Frontier
from blocksift.jobs.rendering import RenderThread
from blocksift.jobs.summary import Progress
from blocksift.pipeline.source_digest import learner_digest
from blocksift.pipeline.worker_task import basis
from store.cluster import partitions, run_log, shards
from store.cluster.dataset_storage import DatasetStorage
from store.cluster.history import published_files
from store.cluster.volume import Volume
from store.database.connections import explained
from store.location import Location
from store.schema import page_id

UNIT_RETRIES = 100  # a unit goes on from where it was, and gives up a deadly page after a few
GROUP_RETRIES = 30  # Ray spends several on a lost node before it declares that dead
COUNT_EVERY_S = 10


def is_cluster_dataset(location: Location) -> bool:
    with explained(f"read {location}"):
        return bool(Volume(location).names(shards.SHARDS))


class RayExecutor:
    _groups: dict[str, list[shards.ShardEntry]]  # by partition, after the site pass
    _receipt: partitions.Receipt  # of the whole dataset, after the export

    def __init__(self, address: str, out: Location, *, replace: bool, resuming: bool) -> None:
        if not find_spec("ray"):
            raise BlocksiftError("a cluster needs Ray: in blocksift's clone, run pip install '.[ray]'")
        self.out, self._address, self._replace, self._resuming = out, address, replace, resuming
        self._storage = DatasetStorage(out)
        self._volume = self._storage.volume
        self._name = uuid4().hex
        self._folder = f"{shards.SHARDS}/{self._name}"
        self._resources = ExitStack()
        self._fetched: set[int] = set()
        self._told: set[str] = set()

    @contextmanager
    def opened(self) -> Iterator[DatasetStorage]:
        with explained(f"write to {self.out}"), self._resources:
            if self._resuming and not is_cluster_dataset(self.out):
                raise BlocksiftError(f"there is no crawl in {self.out} to go on with: name a source")
            self._resources.enter_context(partitions.reserve(self._volume, self._replace))
            self._storage.finish_forgetting()
            yield self._storage

    def regroup(self, frontier: Frontier) -> None:
        """Such a page is fetched again, since shards never change and its site decides where its rows go."""
        for target in frontier.regrouped.values():
            if not frontier.is_due(target):
                frontier.queue(target)

    def page_pass(self, frontier: Frontier, rendering: RenderThread, run: Run) -> None:
        """Works in waves: each spreads what the frontier holds at its start. `rendering` only reads sitemaps here."""
        options = rendering.options
        rendering.loop.run(frontier.refill(fully=True))
        if not frontier.due:
            return
        if options.storage_state:
            options = replace(options, storage_state=Path(options.storage_state).expanduser().absolute())
        fetcher = partial(Fetcher, self._volume.location, run.choices, options, frontier.policy.round)
        run.progress.begin("Fetching", frontier.due)
        with _counting(self._volume, self._folder, frontier, run.progress):
            while targets := frontier.take():
                shares = fetch_units(targets, self._cluster.capacity()[0])
                units = [Unit(f"{self._folder}/{uuid4().hex}", share) for share in shares]
                list(self._spread(fetcher, units, UNIT_RETRIES, run))
                self._fetched.update(page_id(target.url) for target in targets)
                for unit in units:
                    self._finish(unit, frontier)
                rendering.loop.run(frontier.refill(fully=True))
                run.progress.resize(frontier.due)

    def _finish(self, unit: Unit, frontier: Frontier) -> None:
        if frontier.reads_links:
            for rows in shards.read_rows(self._volume, shards.best_entries(self._volume, unit.folder).values()):
                frontier.finish(rows.page_id, rows)
        else:
            for target in unit.targets:
                frontier.finish(page_id(target.url))

    def site_pass(self, run: Run) -> None:
        current = basis(run.choices)
        settings = [current.analyser, current.choices, learner_digest(), run.choices.impurity]
        by_site = current.rules | {site: current.rules.get(site, "") + own for site, own in current.fields.items()}
        self._groups = site_groups(shards.best_entries(self._volume).values(), settings, by_site)
        finished = partitions.finished(self._volume, self._groups)
        if left := {name: entries for name, entries in self._groups.items() if name not in finished}:
            files = published_files(self._volume)
            work = [
                Group(name, entries, {files[entry.page_id] for entry in entries if entry.page_id in files})
                for name, entries in left.items()
            ]
            updater = partial(
                SiteUpdater, self._volume.location, run.choices, current, self._storage.finished_runs() + 1
            )
            run.progress.begin("Learning and exporting", len(work))
            for _ in self._spread(updater, work, GROUP_RETRIES, run):
                run.progress.advance()

    def export(self, run: Run) -> None:
        self._receipt = partitions.publish(self._volume, self._groups, self._storage.finished_runs() + 1)

    def record_run(self, started_at: datetime, fetched: int, run: Run) -> RunTotals:
        run_log.record_run(self._volume, self._name)
        entries = [entry for group in self._groups.values() for entry in group]
        receipt = self._receipt
        pages = {e.page_id: structs.replace(receipt.pages.get(e.page_id) or e.known(), round=e.round) for e in entries}
        kept = sum(entry.page_id in self._fetched and entry.turned_away for entry in entries)
        counts = receipt.rows["documents"], receipt.rows["impurities"], receipt.skipped
        return RunTotals(pages, kept, receipt.changes, *counts)

    @cached_property
    def _cluster(self) -> Cluster:
        """Connects on first use, since a job that has nothing left to do needs no cluster."""
        return self._resources.enter_context(connected(self._address))

    def _spread(self, make: Callable[[], object], work: Sequence[object], retries: int, run: Run) -> Iterator[Report]:
        for reply in self._cluster.spread(pickle.dumps(make), [pickle.dumps(piece) for piece in work], retries):
            report: Report | BlocksiftError = pickle.loads(reply)
            if isinstance(report, BlocksiftError):
                raise report
            for note in report.notes:
                if note not in self._told:  # every actor has the same warnings
                    self._told.add(note)
                    run.progress.note(note)
            run.selectors.merge(report.selectors)
            yield report


@contextmanager
def _counting(volume: Volume, folder: str, frontier: Frontier, progress: Progress) -> Iterator[None]:
    """A unit may take days, so progress is read from the shards."""
    over = threading.Event()

    def count() -> None:
        told = 0
        while not over.wait(COUNT_EVERY_S):
            with suppress(OSError):
                for _ in range(min(shards.count_pages(volume.names(folder)), frontier.due) - told):
                    told += 1
                    progress.advance()

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        over.set()
        counter.join()
