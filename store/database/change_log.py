"""What became of each document. A fetch sets the old version aside, and the two are compared after the site pass.

Only then are the new one's impurities known. Until then the old version is in the table `earlier`, safe from a kill.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

import msgspec

from blocks.changes import Version, has_changed
from store.database.connections import Connection, statement

COMPARED_AT_ONCE = 500


def set_aside(connection: Connection, ids: list[int]) -> None:
    """Keeps the pages' present versions, unless an older one is still waiting to be compared."""
    versions = (
        f"FROM ({statement('versions')}) WHERE changed_at IS NOT NULL AND page_id NOT IN (SELECT page_id FROM earlier)"
    )
    connection.execute(f"INSERT INTO earlier BY NAME {versions}", {"ids": ids})


def has_unrecorded(connection: Connection) -> bool:
    return bool(connection.execute(statement("unrecorded")).fetchall())


def record_changes(connection: Connection, run: int) -> None:
    """Fills `changes`, `changed_at` and `gone_at`."""
    differing = list(_differing(connection))
    connection.execute("CREATE TEMP TABLE differing AS SELECT unnest(?::BIGINT[])", [differing])
    connection.execute("CREATE TEMP TABLE this_run AS SELECT ? AS seen_at, ? AS run", [datetime.now(UTC), run])
    connection.execute(statement("record_changes"))


def count_changes(connection: Connection, run: int) -> Counter[str]:
    query = "SELECT change, count(DISTINCT page_id) FROM changes WHERE run = ? GROUP BY change"
    return Counter(dict(connection.execute(query, [run]).fetchall()))


def _differing(connection: Connection) -> Iterator[int]:
    suspects = (key for (key,) in connection.execute(statement("suspects")).fetchall())
    query = f"WITH latest AS ({statement('versions')}) {statement('compared')}"
    while ids := list(islice(suspects, COMPARED_AT_ONCE)):
        for key, *versions in connection.execute(query, {"ids": ids}).fetchall():
            if has_changed(*msgspec.convert(versions, list[Version])):
                yield key
