"""Reads the method, impurity mode and selectors of a database or a dataset, without writing to it."""

from pathlib import Path

from blocks.stages import Choices
from store.cluster import run_log
from store.cluster.volume import Volume
from store.database.connections import Notify, explained, ignore, read
from store.database.saved_choices import stored_choices
from store.export.manifest import read_manifest
from store.location import Location


def read_choices(location: Location, notify: Notify = ignore) -> Choices:
    """The defaults, for a dataset that does not say."""
    if not location.is_dir():
        with read(location, notify) as connection:
            return stored_choices(connection)
    with explained(f"read {location}"):
        exported = read_manifest(location / "documents").choices if isinstance(location, Path) else None
        return exported or run_log.choices(Volume(location))
