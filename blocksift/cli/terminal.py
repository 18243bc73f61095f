"""What the command says on standard error: progress, and the closing summary."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from blocksift import shell_words
from blocksift.jobs.summary import Progress, Summary
from blocksift.messages import counted, printable

if TYPE_CHECKING:
    import rich.progress

LOG_EVERY_S = 30
REMEDIES = {
    "robots": "robots.txt barred {}; --ignore-robots fetches such pages, where you have the right to.",
    "refused": "{} led to a private address; --allow-private permits that.",
}
UNFOLLOWED = {
    "max_pages": "--max-pages cut the crawl short, with {} still to follow; a higher one goes on from here.",
    "depth": "--depth cut the crawl short, with {} still to follow.",
    "traps": "Left out as a trap, such as a calendar or a filter that shows nothing new: {}.",
    "actions": "Left out as a possible command, such as logging out or deleting: {}. List any that is a page.",
}
MANY_LINKS = 5
SHOWN_ACTIONS = 20
SHOWN_JUNK = 8
MAY_PASS = ("timeout", "network_error", "crashed", "http_error")


def say(message: str) -> None:
    """One line on standard error. It may quote a page, whose control characters must not reach a terminal."""
    print(printable(message), file=sys.stderr, flush=True)


def describe(summary: Summary) -> Iterator[str]:
    stale = sum(summary.stale.values())
    counts = {str(status): count - stale * (status == "ok") for status, count in summary.statuses.items()}
    statuses = _listed(counts | {"stale": stale})
    yield f"{counted(sum(summary.statuses.values()), 'page')}: {statuses or 'none'}"
    yield f"Fetched {counted(summary.fetched, 'page')} in {summary.seconds:.1f} s."
    sql = f"blocksift sql --db {shell_words.quote(str(summary.db))}"
    if changes := summary.changes:
        yield ", ".join(f"{getattr(changes, kind):,} {kind}" for kind in changes.__struct_fields__)
        if changes.added or changes.changed or changes.gone:
            yield f'For the pages: {sql} "SELECT url, change, seen_at FROM changes ORDER BY seen_at DESC"'
    if stale:
        yield f"{counted(stale, 'document')} not confirmed, and left as stored: {_listed(summary.stale)}."
        yield f'For the reasons: {sql} "SELECT url, stale, checked_at FROM documents WHERE stale IS NOT NULL"'
    elif summary.kept_earlier:
        yield f"{counted(summary.kept_earlier, 'page')} gave a worse capture this time, and kept the earlier one."
    for status, count in summary.statuses.items():
        if status in REMEDIES:
            yield REMEDIES[status].format(counted(count, "page"))
    if any(status in MAY_PASS for status in summary.statuses):
        yield "--retry-failed tries the failed pages again."
    for reason, sentence in UNFOLLOWED.items():
        if count := getattr(summary.unfollowed, reason):
            yield sentence.format(counted(count, "link"))
    yield from (f"  {url}" for url in summary.unfollowed.action_urls[:SHOWN_ACTIONS])
    if summary.unfollowed.actions > SHOWN_ACTIONS:
        yield f"  and {summary.unfollowed.actions - SHOWN_ACTIONS:,} more"
    if junk := summary.unfollowed.junk:
        yield f"Left out, since pages like them proved to be copies or utilities: {counted(junk, 'link')}, such as"
        yield from (f"  {url}" for url in summary.unfollowed.junk_examples[:SHOWN_JUNK])
    if summary.could_follow >= MANY_LINKS:
        yield f"This page links to {summary.could_follow:,} others of its site; --follow crawls the whole site."
    if summary.statuses.keys() - {"ok", "joined", "redirected"}:
        yield f"For the causes: {sql} \"SELECT url, status, error FROM pages WHERE status <> 'ok'\""
    if summary.incomplete:
        retry = f"; --retry-failed tries {summary.may_mend:,} of them again" if summary.may_mend else ""
        yield f"{counted(summary.incomplete, 'document')} may be incomplete{retry}."
        yield f'For the reasons: {sql} "SELECT url, incomplete FROM documents WHERE incomplete IS NOT NULL"'
    if summary.skipped:
        yield f"Left out of chunks and Markdown, as not content pages: {_listed(summary.skipped)}."
        yield f'For the pages: {sql} "SELECT url, skip_reason, duplicate_of FROM documents WHERE skip_reason NOTNULL"'
    learned = counted(summary.impurities, "impurity", "impurities")
    exported = "" if summary.out == summary.db else f"; Parquet in {summary.out}"
    yield f"{counted(summary.documents, 'document')} and {learned} in {summary.db}{exported}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress  # slow to import, and of no use in a pipe
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        yield _Bar(bar)


class _Bar:
    def __init__(self, bar: "rich.progress.Progress") -> None:
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)

    def note(self, message: str) -> None:
        self._bar.console.out(printable(message), highlight=False)

    def begin(self, phase: str, total: int) -> None:
        self._bar.remove_task(self._task)
        self._task = self._bar.add_task(phase, total=total or None)

    def advance(self) -> None:
        self._bar.advance(self._task)

    def resize(self, total: int) -> None:
        self._bar.update(self._task, total=total)


class _Lines:
    """For a log file: a line now and then."""

    def __init__(self) -> None:
        self.begin("", 0)

    def note(self, message: str) -> None:
        say(message)

    def begin(self, phase: str, total: int) -> None:
        self._phase, self._total, self._done, self._told_at = phase, total, 0, time.monotonic()

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() - self._told_at > LOG_EVERY_S:
            self._told_at = time.monotonic()
            self.note(f"{self._phase}: {self._done:,} of {self._total:,}")

    def resize(self, total: int) -> None:
        self._total = total
