"""The crawl of one site, in waves. A wave is chosen only from the pages of the waves before it.

The set of pages therefore does not depend on the order in which they finish, or on where a run was interrupted.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from blocks import urls
from blocks.links.actions import is_action
from blocks.links.link import Folder, Follow, Link, unpack_links
from blocks.links.operations import read_address
from blocks.text import identity
from blocksift.jobs.following.junk import KindSamples
from blocksift.jobs.following.scope import Scope, start_folder
from blocksift.jobs.following.traps import family_of, lines_of
from render.network.identity import Login, may_authorise
from render.sources.written_urls import url_target
from render.target import Target
from scoring.skipping.page_signs import address_hash, unpack_profile
from store.found import FoundPage, FoundUrls, State
from store.leads import Leads
from store.schema import page_id

WAVE_PAGES = 1000
MAX_REDIRECTS = 10
DOUBTFUL_PAGES = 12  # that a family may have in a row without showing anything new
FAMILY_DELAY = 16  # in links: how much deeper the other pages are followed before a family has its turn
CACHED_LINKS = 4096


class Judged(NamedTuple):
    """A link in scope."""

    url: str
    family: int | None
    kind: int | None
    state: State  # whether it may be followed


class Walk:
    def __init__(
        self,
        number: int,
        starts: list[Target],
        follow: Follow,
        found: FoundUrls,
        headers: Collection[str],
        login: Login,
        scope: Scope | None = None,
    ) -> None:
        """`headers` names the user's, which must reach no other origin than those of the starts."""
        self.follow, self.scope = follow, scope or Scope(follow)
        self.folders: dict[str, tuple[Folder, ...]] = {}  # the scope, by the URL of the start page that set it
        self.homes: dict[str, set[str]] = {}  # the start pages' origins after redirects, with their likely sitemaps
        self.wave = [FoundPage(start.url) for start in starts]
        self.is_at_start = True
        self._number, self._found, self._headers, self._login = number, found, headers, login
        self._site = starts[0].site
        self._listed = {urls.origin(start.url): start.request_url or "" for start in starts if start.listed}
        self._has_password = any(urls.without_login(url) != url for url in self._listed.values())
        self._room = follow.max_pages - len(starts)
        self._doubtful_taken: Counter[int] = Counter()  # by family, since it last showed something new
        self._kinds = KindSamples()
        found.mark(number, (start.url for start in starts), State.COVERED)

    def read_wave(self, leads: Mapping[int, Leads]) -> None:
        """Notes what the wave's pages link to."""
        pages = [(page, leads[key]) for page in self.wave if (key := page_id(page.url)) in leads]
        for page, lead in pages:
            if lead.status == "redirected":
                continue
            address = lead.final_url or page.url
            self._found.mark(self._number, [address, *(lead.part_urls or ())], State.COVERED)
            if self.is_at_start and lead.links:
                self.note_start(page.url, lead)
        for page in self.wave:
            fetched = leads.get(page_id(page.url))
            if not (fetched and (fetched.profile or fetched.text or fetched.status == "redirected")):
                self._kinds.note_failure(page.kind)
        was_at_start, self.is_at_start = self.is_at_start, False
        judge = lru_cache(CACHED_LINKS)(self._judge)
        named: dict[tuple[FoundPage, State], None] = {}
        for page, lead in pages:
            links = list(filter(None, map(judge, unpack_links(lead.links))))
            if lead.status != "redirected":
                depth, redirects, doubtful = page.depth + 1, 0, self._shows_nothing_new(page, lead, links)
            else:
                depth, redirects, doubtful = page.depth, page.redirects + 1, page.doubtful
            cited, regrown = self._note_content(page, lead, links)
            for link in links:
                url, family, kind, state = link
                if state == State.WAITING and self.follow.depth is not None and depth > self.follow.depth:
                    state = State.TOO_DEEP
                elif redirects > MAX_REDIRECTS or url in regrown:
                    state = State.TRAPPED
                vouched = kind is not None and (was_at_start or address_hash(url) in cited)
                vouched = vouched and not read_address(url).is_machinery
                marks = family, doubtful or url in regrown, kind, vouched
                named[FoundPage(url, depth, self._rank(depth, link), redirects, *marks), state] = None
            if len(named) > CACHED_LINKS:
                self._found.add(self._number, named)
                named.clear()
        self._found.add(self._number, named)

    def add_folders(self, start_url: str, folders: Iterable[Folder]) -> None:
        for folder in folders:
            self.folders[start_url] = (*self.folders.get(start_url, ()), folder)
            self.scope.add(folder)

    def note_start(self, url: str, lead: Leads) -> None:
        """A start page sets its scope once. Only a move for good adds to it, and never a folder above it."""
        address, known = lead.final_url or url, self.folders.get(url, ())
        links = unpack_links(lead.links)
        folder = start_folder(url, address, lead.site, links)
        if not known or (lead.redirect == "permanent" and not any(map(folder.holds, known))):
            self.add_folders(url, [folder])
        if any(folder.site == each.site for each in self.folders[url]):
            home = urls.origin(address)
            usual = (urls.join(home, f"{quote(path)}sitemap.xml") for path in ("/", folder.path))
            declared = (link.target for link in links if link.is_sitemap)
            self.homes.setdefault(home, set()).update(declared, filter(None, usual))

    def add_sitemap_pages(self, pages: Iterable[str]) -> None:
        """A sitemap lists real pages, so none is taken for a trap."""
        judged = filter(None, (self._judge(Link(url)) for url in pages))
        ordinary = (link._replace(family=None, kind=None) for link in judged)
        found = ((FoundPage(link.url, 1, self._rank(1, link), vouched=True), link.state) for link in ordinary)
        self._found.add(self._number, found)

    def next_wave(self) -> list[Target]:
        """Empty once the walk is over."""
        self.wave, trapped, given_up = [], [], []
        self._kinds.begin_wave()
        with closing(self._found.waiting(self._number)) as waiting:
            for page in waiting:
                if len(self.wave) >= min(WAVE_PAGES, self._room) or (self.wave and page.rank > self.wave[0].rank):
                    break
                kind, family = None if page.vouched else page.kind, page.family if page.doubtful else None
                if kind is not None and self._kinds.is_junk(kind, page.url):
                    given_up.append(page.url)
                elif family is not None and self._doubtful_taken[family] >= DOUBTFUL_PAGES:
                    trapped.append(page.url)
                elif kind is None or self._kinds.admit(kind, page.url):
                    if family is not None:
                        self._doubtful_taken[family] += 1
                    self.wave.append(page._replace(url=self._found.stored_spelling(page.url)))
        self._found.mark(self._number, trapped, State.TRAPPED)
        self._found.mark(self._number, given_up, State.GIVEN_UP)
        self._found.mark(self._number, (page.url for page in self.wave), State.TAKEN)
        self._room -= len(self.wave)
        return [self.target(page.url) for page in self.wave]

    def target(self, url: str) -> Target:
        """A page has the user's consent only where a start page had it. It travels with the page to other machines."""
        origin = urls.origin(url)
        listed = origin in self._listed or origin.replace("https:", "http:", 1) in self._listed
        if not (listed or self._headers):
            listed = urls.host(url) in map(urls.host, self._listed)
        request = urls.with_login_of(self._listed.get(origin, ""), url)
        return replace(url_target(request, listed, site=self._site), url=url, found=True)

    def is_action(self, url: str) -> bool:
        """For a page that an earlier run has stored, perhaps without the login of this one."""
        if is_action(Link(url), self._is_logged_in(url)):
            self._found.mark(self._number, [url], State.ACTION)
        return self._found.state(url) == State.ACTION

    def _judge(self, link: Link) -> Judged | None:
        url = urls.page_url(link.target)
        if link.downloads or link.is_sitemap or not self.scope.holds(url):
            return None
        state = State.ACTION if is_action(link, self._is_logged_in(url)) else State.WAITING
        return Judged(url, family_of(url), self._kinds.kind_of(url, link), state)

    def _is_logged_in(self, url: str) -> bool:
        """By a storage state, by headers, or by a password in a start's URL."""
        return may_authorise(self._headers) or bool(self._login.site_for(url)) or self._has_password

    def _note_content(self, page: FoundPage, lead: Leads, links: list[Judged]) -> tuple[set[int], set[str]]:
        """Adds the page to its kind's sample.

        Returns the keys of the addresses in a content page's text, and the links by which a copy's path would grow.
        """
        if not lead.profile:
            if lead.text and page.kind is not None:  # a file, or a page that an earlier release stored
                self._clear(page.kind)
            return set(), set()
        profile, address = unpack_profile(lead.profile), lead.final_url or page.url
        original = self._found.first_with(profile.digest, address)
        leads_on = not self._kinds.is_content(page.kind) and any(
            self._kinds.is_content(link.kind) and self._found.state(link.url) is None for link in links
        )
        if self._kinds.note_page(page.kind, profile.signs, original != address, leads_on):
            if page.kind is not None:
                self._clear(page.kind)
            return set(memoryview(profile.links).cast("I")), set()
        return set(), set(self._regrown(address, original, links))

    def _clear(self, kind: int) -> None:
        if not self._kinds.is_content(kind):
            self._kinds.note_content(kind)
            self._found.take_up_again(self._number, kind)

    def _regrown(self, copy: str, original: str, links: list[Judged]) -> Iterator[str]:
        """A site may answer any path below a page with that page, whose relative links then lead further down.

        The sign is a link that repeats a segment by which the path has grown. A translation or a version whose front
        page is a copy has none.
        """
        folder, above = (url.partition("?")[0].rpartition("/")[0] + "/" for url in (copy, original))
        if folder != above and folder.startswith(above):
            grown = set(folder.removeprefix(above).split("/")) - {""}
            below = [link.url.removeprefix(folder) for link in links if link.url.startswith(folder)]
            if any(rest.partition("/")[0] in grown for rest in below):
                yield from (folder + rest for rest in below if rest and self._found.state(above + rest) is not None)

    def _shows_nothing_new(self, page: FoundPage, lead: Leads, links: list[Judged]) -> bool:
        """Whether the page's family has already shown all of its lines, and all of its links to ordinary pages."""
        if page.family is None:
            return False
        ordinary = [
            identity(urls.page_key(url)) for url, family, _, state in links if (family, state) == (None, State.WAITING)
        ]
        if not self._found.add_lines(page.family, [*lines_of(page.url, lead.text or ""), *ordinary]):
            return True
        if self._doubtful_taken.pop(page.family, 0) >= DOUBTFUL_PAGES:
            self._found.release(self._number, page.family)
        return False

    def _rank(self, depth: int, link: Judged) -> int:
        """Ordinary addresses come first, and those that ask for the site's machinery last.

        Under a limit on depth, each level is finished before the next, so that a page's depth is its least.
        """
        if link.family is None and link.kind is None:
            return 2 * depth
        delays = 1 + read_address(link.url).is_machinery if self.follow.depth is None else 0
        return 2 * (depth + delays * FAMILY_DELAY) + 1
