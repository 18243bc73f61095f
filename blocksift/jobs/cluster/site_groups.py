"""The site pass, as one actor sees it: a group of whole sites goes through a database of its own."""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.stages import Choices
from blocksift.jobs.cluster.plan import Group, Report
from blocksift.jobs.executor import Run
from blocksift.jobs.site_pass import update_sites
from blocksift.pipeline.worker_task import basis, prepare_worker
from blocksift.pipeline.workers import Workers
from store.cluster import partitions, run_log
from store.cluster.history import load_history
from store.cluster.shards import read_rows
from store.cluster.volume import Volume
from store.database.intake import insert_pages
from store.database.site_learning import count_skipped
from store.database.writer import open_store
from store.location import Location
from store.schema import EXPORTED
from store.stored import Basis

INTAKE_PAGES = 500


class SiteUpdater:
    def __init__(self, out: Location, choices: Choices, drivers_basis: Basis, run: int) -> None:
        if basis(choices) != drivers_basis:
            raise BlocksiftError("a node has another blocksift than this machine: install the same on all")
        self._volume, self._choices, self._run = Volume(out), choices, run
        self._starts = run_log.starts(self._volume)
        self._workers = Workers(1)
        self._prepared = self._workers.submit(prepare_worker)

    def run(self, group: Group) -> Report:
        """Writes the group's partition of the dataset."""
        report = Report()
        with TemporaryDirectory(prefix="blocksift-") as folder, open_store(Path(folder, "db"), report.note) as store:
            later = {entry.page_id: {"deletion": entry.deletion, "check": entry.check} for entry in group.entries}
            if group.published:
                with store.write() as connection:
                    load_history(connection, self._volume, group.published, list(later), Path(folder, "copy"))
            rows = (replace(page, **later[page.page_id]) for page in read_rows(self._volume, group.entries))
            while batch := list(islice(rows, INTAKE_PAGES)):
                with store.write() as connection:
                    insert_pages(connection, batch)
            store.save_starts(self._starts)
            self._prepared.result()
            update_sites(store, self._workers, Run(self._choices, report, report.selectors))
            changes = store.record_changes(self._run)
            known = store.known_pages()
            changed = {e.page_id: known[e.page_id] for e in group.entries if known[e.page_id] != e.known()}
            counts = dict(zip(EXPORTED, store.count(*EXPORTED), strict=True))
            with store.read() as connection:
                skipped = count_skipped(connection)
            receipt = partitions.Receipt(counts, changed, run=self._run, changes=changes, skipped=skipped)
            partitions.write(self._volume, group.partition, store.path, receipt)
        return report

    def close(self) -> None:
        self._workers.close()
