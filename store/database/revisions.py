"""When each document last came, went or differed in any way, which is what an export since a time goes by.

It follows from a digest of the document's row, so it does not matter which step, or who, has changed that.
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from store.database.connections import Connection, statement
from store.database.site_learning import stage
from store.schema import TABLES

EXPORTED_EARLY = "exported-"  # begins the name of a file in the spool's folder
Revision = tuple[int, int | None]  # a page's id, and its document's digest


def unrecorded_revisions(connection: Connection, spool_folder: Path) -> list[Revision]:
    early = [int(key) for file in spool_folder.glob(f"{EXPORTED_EARLY}*") for key in file.read_text().split()]
    query = f"""{_with_unrecorded()} SELECT page_id, digest FROM unrecorded UNION
        SELECT page_id, digest FROM revisions ANTI JOIN unrecorded USING (page_id)
        WHERE page_id IN (SELECT unnest(?::BIGINT[]))"""
    return connection.execute(query, [early]).fetchall()


def record_revisions(connection: Connection, revisions: list[Revision]) -> None:
    stage(connection, "revisions", TABLES["revisions"][:2], revisions)
    connection.execute("DELETE FROM revisions WHERE page_id IN (SELECT page_id FROM new_revisions)")
    query = "INSERT INTO revisions BY NAME SELECT *, ? AS revised_at FROM new_revisions"
    connection.execute(query, [datetime.now(UTC)])


def select_revised(connection: Connection, since: datetime) -> None:
    """Makes the table `revised`, of page ids."""
    query = f"CREATE TABLE memory.main.revised AS {_with_unrecorded()} {statement('revised_since')}"
    connection.execute(query, {"since": since})


def note_early_export(connection: Connection, spool_folder: Path) -> None:
    """Leaves word for the crawl of the documents that are exported before it has recorded them.

    It may yet bring one back to what was recorded, as by removing an impurity again. To the export's reader that is a
    revision too.
    """
    if found := connection.execute(f"{_with_unrecorded()} SELECT page_id FROM unrecorded WHERE is_known").fetchall():
        with suppress(OSError):  # a reader need not be allowed to write there
            spool_folder.mkdir(exist_ok=True)
            (spool_folder / f"{EXPORTED_EARLY}{uuid4().hex}").write_text("".join(f"{key}\n" for (key,) in found))


def _with_unrecorded() -> str:
    return f"WITH digests AS ({statement('document_digests')}), unrecorded AS ({statement('unrecorded_revisions')})"
