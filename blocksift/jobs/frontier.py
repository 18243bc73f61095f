"""The pages that a run has still to fetch. More can be added at any time until the last one is finished."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from blocks.incomplete import MAY_MEND
from blocks.links.link import Folder
from blocksift.jobs.summary import Unfollowed
from render.options import RenderOptions
from render.sources.written_urls import url_target
from render.target import Target
from store.schema import page_id
from store.stored import KnownPage, PageRows, unpack_validators

PORTION_PAGES = 50_000
SUCCEEDED = ("ok", "joined", "redirected")


def may_mend(page: KnownPage) -> bool:
    """Whether the page's document lacks text that another fetch might bring."""
    return bool(re.search(MAY_MEND, page.incomplete or ""))


def stored_target(page: KnownPage) -> Target:
    """A stored live page, with no more consent than it had."""
    target = url_target(page.url, page.source in ("listed", "feed"), site=page.grouped_as)
    return replace(target, url=page.url, found=page.source == "found", in_feed=page.source == "feed")


def is_newly_listed(target: Target, page: KnownPage) -> bool:
    """Such a page is fetched once more. Its capture then says that the user listed it, and it is never skipped."""
    return page.status == "ok" and page.source in ("found", "feed", "named") and target.source == "listed"


@dataclass(frozen=True)
class RefetchPolicy:
    """Which stored pages are fetched again."""

    options: RenderOptions
    retry_failed: bool = False
    refresh: bool = False
    finished_runs: int = 0
    needs_links: bool = False
    has_fields: bool = False

    @property
    def round(self) -> str | None:
        """Names a refresh or a retry. The name stays the same until a run finishes, so an interrupted one resumes."""
        kind = "refresh" if self.refresh else "retry" if self.retry_failed else None
        return kind and f"{kind} {self.finished_runs + 1}"

    def is_due(self, target: Target, page: KnownPage) -> bool:
        if (page.status == "robots" and self.options.ignore_robots) or (
            page.status == "refused" and self.options.allow_private
        ):
            return True
        if self.needs_links and not page.has_links and page.status == "ok" and target.request_url:
            return True  # schema 1 kept no links
        if page.status == "redirected" and not target.found:
            return True  # a listed URL gives the page that it leads to
        if is_newly_listed(target, page):
            return True
        if target.archived_at and target.archived_at != page.fetched_at:
            # An older copy can only be the better one where the stored copy is a failure or lacks text.
            newer = page.fetched_at is None or target.archived_at > page.fetched_at
            if newer or page.status not in SUCCEEDED or page.incomplete:
                return True
        if self.round in (None, page.round):
            return False
        return self.refresh or page.status not in SUCCEEDED or may_mend(page)


class Frontier:
    """A page is handed out once, however often it is added. It belongs to one thread at a time."""

    reads_links = False

    def __init__(self, stored: Mapping[int, KnownPage], policy: RefetchPolicy) -> None:
        self.stored, self.policy = stored, policy
        self.listed: set[int] = set()  # the ids of all the pages that were added, stored ones included
        self.regrouped: dict[int, Target] = {}  # the stored pages that the list now puts in another site
        self.due = 0  # how many were queued in all
        self._waiting: list[Target] = []
        self._later: Iterator[Target] = iter(())
        self._unfinished = 0
        self._changed = asyncio.Event()

    def is_due(self, target: Target) -> bool:
        page = self.stored.get(page_id(target.url))
        return page is None or self.policy.is_due(target, page)

    def add(self, targets: Iterable[Target]) -> None:
        """Queues those of the targets that are new or due again."""
        for target in targets:
            if self.note_listed(target):
                self.offer(target)

    def note_listed(self, target: Target) -> bool:
        """Returns whether this is the first mention of the page."""
        key = page_id(target.url)
        if key in self.listed:
            return False
        self.listed.add(key)
        if (page := self.stored.get(key)) and page.grouped_as != target.site:
            self.regrouped[key] = target
        return True

    def offer(self, target: Target, is_start: bool = False) -> bool:
        """Queues the target if it is due, and returns whether it is."""
        page = self.stored.get(page_id(target.url))
        if page and target.found:
            # A link to a page that the user has listed or grouped changes neither.
            target = replace(target, site=page.grouped_as, found=page.source in ("found", "secret"))
            target = replace(target, in_feed=page.source in ("feed", "named", "saved"))
        if page and page.source == "listed":
            target = replace(target, in_feed=False)
        if page and not self.policy.is_due(target, page):
            return False
        if page and page.status == "ok" and page.grouped_as == target.site and target.request_url:
            validators = unpack_validators(page.validators)
            # What scripts add outside the document may be a field's value, or a start page's menu with new links.
            needs_all_text = is_start or self.policy.has_fields
            if validators and not (needs_all_text and validators.added_texts) and not is_newly_listed(target, page):
                target = replace(target, validators=validators)
        self.queue(target)
        return True

    def add_later(self, targets: Iterable[Target]) -> None:
        """Adds targets a portion at a time, whenever there is nothing else left to do."""
        self._later = iter(targets)

    def queue(self, target: Target) -> None:
        """Queues a target, due or not."""
        self._waiting.append(target)
        self.due += 1
        self._unfinished += 1
        self._changed.set()

    def take(self) -> list[Target]:
        """Hands out the targets that are waiting now."""
        taken, self._waiting = self._waiting, []
        return taken

    def finish(self, key: int, rows: PageRows | None = None) -> None:
        """Notes that a page is stored. Its `rows` are needed only where `reads_links` is set."""
        self._unfinished -= 1
        self._changed.set()

    async def refill(self, fully: bool = False) -> None:
        """Queues what can follow the pages that are finished. Unless `fully`, it returns once it has queued any."""
        while not self._unfinished and (targets := list(islice(self._later, PORTION_PAGES))):
            self.add(targets)

    def page_ids(self) -> Iterator[int]:
        """Those of the run's pages, stored ones included."""
        return iter(self.listed)

    def folders(self) -> dict[str, tuple[Folder, ...]]:
        """The scope of each start page whose links were followed, by its URL."""
        return {}

    def unfollowed(self) -> Unfollowed:
        return Unfollowed()

    async def batches(self) -> AsyncIterator[list[Target]]:
        """Hands out targets as they are added, until every page is finished."""
        while True:
            self._changed.clear()
            await self.refill()
            if taken := self.take():
                yield taken
            elif self._unfinished:
                await self._changed.wait()
            else:
                return
