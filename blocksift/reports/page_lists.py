"""The pages behind the report's counts, as data for its script, and the commands that lead on from them."""

import re
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from blocksift.reports.command_lines import command
from store.database.overview import Edits, ListedPage, Overview, Topic
from store.location import Location

MAX_NAME_CHARACTERS = 40

_STATUSES = "SELECT site, status, error, url FROM pages"
_FIELDS = "SELECT site, url, fields FROM documents WHERE fields IS NOT NULL AND gone_at IS NULL ORDER BY ALL"
QUERIES: dict[Topic, str] = {
    "read": f"{_STATUSES} ORDER BY ALL",
    "failed": f"{_STATUSES} WHERE status NOT IN ('ok', 'joined', 'redirected') ORDER BY ALL",
    "incomplete": "SELECT site, incomplete, url FROM documents WHERE incomplete IS NOT NULL ORDER BY ALL",
    "stale": "SELECT site, stale, checked_at, url FROM documents WHERE stale IS NOT NULL ORDER BY ALL",
    "skipped": "SELECT site, skip_reason, url, duplicate_of FROM documents WHERE skip_reason IS NOT NULL ORDER BY ALL",
    "found": _FIELDS,
    "lacking": _FIELDS,
    "changes": "SELECT run, change, url, previous_title, previous_markdown FROM changes ORDER BY run DESC, change, url",
}


class ReportCommands(Struct, frozen=True):
    db: Location
    has_snapshots: bool

    def sql(self, query: str) -> str:
        return command("sql", *self._db_flag(), query)

    def inspect(self, url: str, page_id: int) -> str:
        """Each page has a file of its own. A dataset has no snapshots, so its pages are rendered anew."""
        words = "-".join(re.findall(r"[^\W_]+", unquote(url.partition("://")[2].partition("/")[2])))
        name = "-".join(filter(None, ("page", words[-MAX_NAME_CHARACTERS:].strip("-"), f"{page_id % 16**6:06x}")))
        return command("inspect", url, *(self._db_flag() if self.has_snapshots else ()), "-o", f"{name}.html")

    def can_inspect(self, page: ListedPage) -> bool:
        if self.has_snapshots:
            return page.rendered and page.status not in ("joined", "crashed")
        return page.rendered and page.status in ("ok", "empty")

    def _db_flag(self) -> tuple[str, str]:
        """A command may be pasted in any folder."""
        return "--db", str(self.db.absolute() if isinstance(self.db, Path) else self.db)


class _Page(Struct, frozen=True, array_like=True):
    url: str
    site: str | None
    title: str | None
    characters: int | None
    confidence: float | None
    command: str | None


class _Note(Struct, frozen=True, array_like=True, omit_defaults=True):
    page: int  # its place among the pages
    kind: str
    cause: str | None
    detail: str | None
    edits: Edits | None = None


def page_lists(overview: Overview, commands: ReportCommands) -> object:
    """Each page once, and by topic what is said of them."""
    pages: list[_Page] = []
    places: dict[int, int] = {}
    notes: dict[Topic, list[_Note]] = {topic: [] for topic in QUERIES}
    for row in overview.listed:
        if row.page_id not in places:
            places[row.page_id] = len(pages)
            inspect = commands.inspect(row.url, row.page_id) if commands.can_inspect(row) else None
            pages.append(_Page(row.url, row.site, row.title, row.characters, row.confidence, inspect))
        edits = overview.edits.get((row.page_id, row.cause)) if row.kind == "changed" else None
        notes[row.topic].append(_Note(places[row.page_id], row.kind, row.cause, row.detail, edits))
    queries = {topic: commands.sql(query) for topic, query in QUERIES.items()}
    return msgspec.to_builtins({"pages": pages, "notes": notes, "queries": queries})
