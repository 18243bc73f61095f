"""The dataset of a crawl on Ray, as the job's driver uses it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from blocks.stages import Choices
from store.arrow import with_values
from store.cluster import run_log, shards
from store.cluster.volume import Volume
from store.database.connections import read
from store.database.forgetting import forgotten_ids
from store.database.spool import stored_value
from store.leads import Leads, leads_of
from store.location import WORK, Location
from store.stored import KnownPage, PageRows, Start

FORGETTING = f"{WORK}/forgetting.json"


class _Forgetting(msgspec.Struct, frozen=True):
    """What a `forget` has yet to do."""

    withdrawn: list[int]
    shortened: list[int]
    folder: str  # has the new rows of the shortened pages


class DatasetStorage:
    """`known_pages` reads the shards' indexes, and the other methods on pages go by what it last read."""

    def __init__(self, path: Location) -> None:
        self.path = path
        self.volume = Volume(path.absolute() if isinstance(path, Path) else path)
        self._entries: dict[int, shards.ShardEntry] = {}

    def choices(self) -> Choices:
        return run_log.choices(self.volume)

    def save_choices(self, choices: Choices) -> None:
        run_log.save_choices(self.volume, choices)

    def starts(self) -> list[Start]:
        return run_log.starts(self.volume)

    def save_starts(self, starts: list[Start]) -> None:
        run_log.save_starts(self.volume, starts)

    def finished_runs(self) -> int:
        return run_log.finished_runs(self.volume)

    def known_pages(self) -> Mapping[int, KnownPage]:
        self._entries = shards.best_entries(self.volume)
        return {key: entry.known() for key, entry in self._entries.items()}

    def leads(self, ids: list[int]) -> Mapping[int, Leads]:
        stored = shards.read_rows(self.volume, (self._entries[key] for key in ids if key in self._entries))
        return {rows.page_id: leads for rows in stored if (leads := leads_of(rows))}

    def paged_captures(self, hosts: list[str]) -> Iterator[tuple[int, Sequence[bytes]]]:
        entries = (entry for entry in self._entries.values() if entry.url.partition("//")[2].split("/")[0] in hosts)
        for rows in shards.read_rows(self.volume, entries):
            if "captures" in rows.batches and stored_value(rows, "pages", "parts") > 1:
                yield rows.page_id, stored_value(rows, "captures", "snapshots")

    def forget(self, ids: list[int], shortened: Mapping[int, Sequence[bytes]]) -> None:
        touched = {key: self._entries[key] for key in (*ids, *shortened) if key in self._entries}
        run_log.record_forgotten(self.volume, {key: entry.url for key, entry in touched.items() if entry.merit > 0})
        folder = f"{shards.SHARDS}/{uuid4().hex}"
        for rows in shards.read_rows(self.volume, (touched[key] for key in shortened)):
            entry = touched[rows.page_id]
            rows = replace(_with_snapshots(rows, shortened[rows.page_id]), round=entry.round, deletion=entry.deletion)
            shards.write_shard(self.volume, folder, [shards.Finished(rows, entry.status, entry.grouped_as)])
        shards.save_shared_texts(self.volume)
        self.volume.write(FORGETTING, msgspec.json.encode(_Forgetting(ids, list(shortened), folder)))
        self.finish_forgetting()

    def finish_forgetting(self) -> None:
        """Every job begins with this, in case a `forget` was killed."""
        if self.volume.has(FORGETTING):
            left = msgspec.json.decode(self.volume.read(FORGETTING), type=_Forgetting)
            shards.withdraw(self.volume, left.withdrawn)
            shards.erase(self.volume, {*left.withdrawn, *left.shortened}, spared_folder=left.folder)
            self.volume.delete(FORGETTING)

    def forgotten_ids(self) -> set[int]:
        with read(self.path) as connection:
            run_log.load_forgotten(connection, self.path)
            return forgotten_ids(connection)


def _with_snapshots(rows: PageRows, snapshots: Sequence[bytes]) -> PageRows:
    """Without the rows that hold text. The site pass makes those again, as the page has no analysis."""
    batches = {
        "pages": rows.batches["pages"],
        "captures": with_values("captures", rows.batches["captures"], snapshots=snapshots, analysis=None),
        "ledger": with_values("ledger", rows.batches["ledger"], analyser="", choices=None),
    }
    return replace(rows, batches=batches)
