"""The second pass, as one actor sees it: a group of whole sites goes through a database of its own."""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from blocks.data import Choices
from blocks.errors import BlocksiftError
from blocksift.jobs.site_pass import settle
from blocksift.pipeline import stages
from blocksift.pipeline.workers import Workers
from store.cluster.parts import Receipt, write_part
from store.cluster.shards import Entry, read_rows
from store.cluster.volume import Volume
from store.data import Basis
from store.database.intake import insert_pages
from store.database.writer import open_store
from store.location import Location
from store.schema import EXPORTED

INTAKE_PAGES = 500


class Group(Struct, frozen=True):
    part: str
    entries: list[Entry]


class Settler:
    def __init__(self, out: Location, choices: Choices, basis: Basis) -> None:
        self._volume, self._choices, self._basis = Volume(out), choices, basis
        self._workers = Workers(1)
        self._own_basis = self._workers.submit(stages.basis, choices)

    def run(self, group: Group) -> list[str]:
        """Writes the group's part of the dataset. Returns remarks for the user."""
        remarks = _Remarks()
        with TemporaryDirectory(prefix="blocksift-") as folder, open_store(Path(folder, "db"), remarks.note) as store:
            rows = read_rows(self._volume, group.entries)
            while batch := list(islice(rows, INTAKE_PAGES)):
                with store.write() as connection:
                    insert_pages(connection, batch)
            if self._own_basis.result() != self._basis:
                raise BlocksiftError("a node has another blocksift than this machine: install the same on all")
            settle(store, self._workers, self._choices, self._basis, remarks)
            settled, _ = store.standing()
            statuses = {e.page_id: settled[e.page_id][0] for e in group.entries if settled[e.page_id][0] != e.status}
            counts = dict(zip(EXPORTED, store.count(*EXPORTED), strict=True))
            write_part(self._volume, group.part, store.path, Receipt(counts, statuses))
        return remarks.notes

    def close(self) -> None:
        self._workers.close()


class _Remarks:
    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)

    def begin(self, phase: str, total: int) -> None:
        """The driver counts whole groups."""

    def advance(self) -> None:
        """The driver counts whole groups."""
