"""A cluster's dataset of schema 1 saved no choices."""

from blocks.stages import Choices
from store.cluster.shards import last_written, read_rows
from store.cluster.volume import Volume
from store.database.saved_choices import decided_with
from store.database.spool import stored_value


def unsaved_choices(volume: Volume) -> Choices:
    """The method and selectors with which the last page was fetched, or the defaults if there is no page."""
    if entry := last_written(volume):
        [rows] = read_rows(volume, [entry])
        return decided_with(stored_value(rows, "ledger", "choices"), Choices().impurity)
    return Choices()
