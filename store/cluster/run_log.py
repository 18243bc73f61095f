"""What a cluster's dataset remembers of its runs: their number, its choices, start pages and forgotten pages."""

from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from blocks.stages import Choices
from store.cluster.volume import Volume
from store.database.connections import Connection
from store.database.site_learning import stage
from store.location import WORK, Location
from store.older.dataset_choices import unsaved_choices
from store.schema import TABLES
from store.stored import Start

RUNS = f"{WORK}/runs"
CHOICES = f"{WORK}/choices.json"
STARTS = f"{WORK}/starts.json"
FORGOTTEN = f"{WORK}/forgotten.json"


def finished_runs(volume: Volume) -> int:
    return len(volume.names(RUNS))


def record_run(volume: Volume, run: str) -> None:
    volume.write(f"{RUNS}/{run}", b"")


def choices(volume: Volume) -> Choices:
    if volume.has(CHOICES):
        return msgspec.json.decode(volume.read(CHOICES), type=Choices)
    return unsaved_choices(volume)


def save_choices(volume: Volume, chosen: Choices) -> None:
    volume.write(CHOICES, msgspec.json.encode(chosen))


def starts(volume: Volume) -> list[Start]:
    return msgspec.json.decode(volume.read(STARTS), type=list[Start]) if volume.has(STARTS) else []


def save_starts(volume: Volume, pages: list[Start]) -> None:
    volume.write(STARTS, msgspec.json.encode(pages))


def record_forgotten(volume: Volume, urls: Mapping[int, str]) -> None:
    now = datetime.now(UTC)
    volume.write(FORGOTTEN, msgspec.json.encode(_forgotten(volume) | {key: (url, now) for key, url in urls.items()}))


def load_forgotten(connection: Connection, dataset: Location) -> None:
    """Fills the empty table `forgotten`. Only a cluster's dataset has anything for it."""
    rows = [(key, *rest) for key, rest in _forgotten(Volume(dataset)).items()]
    stage(connection, "forgotten", TABLES["forgotten"], rows)
    connection.execute("INSERT INTO forgotten FROM new_forgotten")


def _forgotten(volume: Volume) -> dict[int, tuple[str, datetime]]:
    saved = volume.read(FORGOTTEN) if volume.has(FORGOTTEN) else b"{}"
    return msgspec.json.decode(saved, type=dict[int, tuple[str, datetime]])
