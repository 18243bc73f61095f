"""What a cluster's dataset remembers of its runs: how many have finished, its choices and its start pages."""

import msgspec

from blocks.stages import Choices
from store.cluster.shards import last_written, read_rows
from store.cluster.volume import Volume
from store.database.saved_choices import decided_with
from store.database.spool import stored_value
from store.location import WORK
from store.stored import Start

RUNS = f"{WORK}/runs"
CHOICES = f"{WORK}/choices.json"
STARTS = f"{WORK}/starts.json"


def finished_runs(volume: Volume) -> int:
    return len(volume.names(RUNS))


def record_run(volume: Volume, run: str) -> None:
    volume.write(f"{RUNS}/{run}", b"")


def choices(volume: Volume) -> Choices:
    """Schema 1 saved none: there, the method and selectors are those with which the last page was fetched."""
    if volume.has(CHOICES):
        return msgspec.json.decode(volume.read(CHOICES), type=Choices)
    if entry := last_written(volume):
        [rows] = read_rows(volume, [entry])
        return decided_with(stored_value(rows, "ledger", "choices"), Choices().impurity)
    return Choices()


def save_choices(volume: Volume, chosen: Choices) -> None:
    volume.write(CHOICES, msgspec.json.encode(chosen))


def starts(volume: Volume) -> list[Start]:
    return msgspec.json.decode(volume.read(STARTS), type=list[Start]) if volume.has(STARTS) else []


def save_starts(volume: Volume, pages: list[Start]) -> None:
    volume.write(STARTS, msgspec.json.encode(pages))
