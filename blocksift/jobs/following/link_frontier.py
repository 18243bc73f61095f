"""A frontier that grows by the links of its pages.

It needs no state of its own to be durable. Every stored page has its links, so the next run walks through the stored
pages again, without fetching them, and arrives where this one stopped.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from blocks.hosts import site_of
from blocks.links.link import Folder, Follow
from blocks.urls import is_web_url
from blocksift.jobs.following.scope import Scope
from blocksift.jobs.following.walk import Walk
from blocksift.jobs.frontier import Frontier, RefetchPolicy, stored_target
from blocksift.jobs.summary import Unfollowed
from render.network.identity import read_login
from render.renderer import Renderer
from render.sources.feeds import sitemap_pages
from render.target import PageError, Target
from store.found import FoundUrls, State
from store.leads import Leads, leads_of
from store.schema import page_id
from store.stored import KnownPage, PageRows

ReadLeads = Callable[[list[int]], Mapping[int, Leads]]


@dataclass
class _Wave:
    walk: Walk
    unfinished: int = 0
    leads: dict[int, Leads] = field(default_factory=dict)  # of the pages that this run fetched


class FollowingFrontier(Frontier):
    """Each site's next wave starts when its last has ended, so no site waits for another."""

    reads_links = True

    def __init__(
        self, stored: Mapping[int, KnownPage], policy: RefetchPolicy, read_leads: ReadLeads, renderer: Renderer
    ) -> None:
        super().__init__(stored, replace(policy, needs_links=True))
        self._read_leads, self._renderer = read_leads, renderer
        self._login = read_login(policy.options.storage_state)
        valid = (page.url for page in stored.values() if page.status != "invalid_url")
        self._found = FoundUrls(filter(is_web_url, valid))
        self._walks: list[Walk] = []
        self._waves: dict[int, _Wave] = {}  # by the ids of their unfinished pages
        self._ended: list[_Wave] = []

    def start(
        self,
        starts: Iterable[tuple[Target, Follow]],
        folders: Mapping[str, tuple[Folder, ...]],
        scope_of: Callable[[Follow], Scope] = Scope,
    ) -> None:
        """Adds pages whose links are followed, with any stored scopes. Those of one site share its `max_pages`."""
        sites: defaultdict[tuple[str, str | None, Follow], list[Target]] = defaultdict(list)
        for target, follow in starts:
            sites[site_of(target.url), target.site, follow].append(target)
        for (_, _, follow), targets in sites.items():
            headers = self.policy.options.headers
            walk = Walk(len(self._walks), targets, follow, self._found, headers, self._login, scope_of(follow))
            self._walks.append(walk)
            self._restore_scope(walk, [target.url for target in targets], folders)
            for target in targets:
                self.note_listed(target)
            self._begin(walk, targets)

    def finish(self, key: int, rows: PageRows | None = None) -> None:
        if wave := self._waves.pop(key, None):
            if rows and (leads := leads_of(rows)):
                wave.leads[key] = leads
            wave.unfinished -= 1
            if not wave.unfinished:
                self._ended.append(wave)
        super().finish(key, rows)

    async def refill(self, fully: bool = False) -> None:
        while self._ended and (fully or not self._waiting):
            wave = self._ended.pop()
            walk, was_at_start = wave.walk, wave.walk.is_at_start
            await asyncio.to_thread(self._read, wave)
            if was_at_start and walk.scope.uses_sitemaps:
                await self._read_sitemaps(walk)
            if targets := await asyncio.to_thread(walk.next_wave):
                self._begin(walk, targets)
        if not self._ended:
            await super().refill()

    def missed(self, pages: Iterable[KnownPage], outside: bool) -> Iterator[Target]:
        """Those of the pages that the walks did not reach, as a deleted page is no longer linked. Read it after them.

        `outside` asks also for the pages that no walk could have found.
        """
        for page in pages:
            if not self._found.is_taken(page.url):
                walks = (walk for walk in self._walks if walk.scope.holds(page.url))
                if walk := next(walks, None) if page.source == "found" else None:
                    if not walk.is_action(page.url):
                        yield replace(walk.target(page.url), site=page.grouped_as)
                elif outside:
                    yield stored_target(page)

    def page_ids(self) -> Iterator[int]:
        yield from self.listed
        yield from (key for key in map(page_id, self._found.taken()) if key not in self.listed)

    def unfollowed(self) -> Unfollowed:
        counts = self._found.counts()
        left = counts[State.WAITING], counts[State.TOO_DEEP], counts[State.TRAPPED], counts[State.ACTION]
        junk = counts[State.GIVEN_UP], tuple(self._found.given_up())
        return Unfollowed(*left, tuple(self._found.actions()), *junk)

    def folders(self) -> dict[str, tuple[Folder, ...]]:
        return {url: folders for walk in self._walks for url, folders in walk.folders.items()}

    def _restore_scope(self, walk: Walk, starts: list[str], folders: Mapping[str, tuple[Folder, ...]]) -> None:
        """Where a run was killed before it saved a scope, the stored page gives it. A forgotten page has none."""
        stored = {page_id(url): url for url in starts if page_id(url) in self.stored}
        for url in stored.values():
            walk.add_folders(url, folders.get(url, ()))
        unset = [key for key, url in stored.items() if url not in walk.folders and self.stored[key].status == "ok"]
        for key, lead in self._read_leads(unset).items() if unset else ():
            if lead.links:
                walk.note_start(stored[key], lead)

    def _begin(self, walk: Walk, targets: list[Target]) -> None:
        wave = _Wave(walk)
        for target in targets:
            if self.offer(target, walk.is_at_start):
                self._waves[page_id(target.url)] = wave
                wave.unfinished += 1
        if not wave.unfinished:
            self._ended.append(wave)

    def _read(self, wave: _Wave) -> None:
        ids = (page_id(page.url) for page in wave.walk.wave)
        missing = [key for key in ids if key not in wave.leads]
        wave.walk.read_wave({**(self._read_leads(missing) if missing and self.stored else {}), **wave.leads})

    async def _read_sitemaps(self, walk: Walk) -> None:
        for home, likely in sorted(walk.homes.items()):
            with suppress(PageError):
                listed = walk.target(f"{home}/").listed
                sitemaps = await self._renderer.sitemaps(home, listed, sorted(likely))
                async for pages in sitemap_pages(sitemaps, self._renderer.download):
                    await asyncio.to_thread(walk.add_sitemap_pages, pages)
