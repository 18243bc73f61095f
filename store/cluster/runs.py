"""What a cluster's dataset remembers of its runs: how many have finished, and the choices that stay with it."""

import msgspec

from blocks.data import Choices
from store.cluster.shards import last_written, read_rows
from store.cluster.volume import Volume
from store.database.choices import decided_with
from store.database.spool import stored_value
from store.location import WORK

RUNS = f"{WORK}/runs"
CHOICES = f"{WORK}/choices.json"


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
