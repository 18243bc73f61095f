"""The pages that mapping a site has found so far: which belong to it, what each is called, and which to open next."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from urllib.parse import urlsplit

from blocks import urls
from blocks.hosts import site_of
from blocks.links.actions import is_action
from blocks.links.link import Folder, Follow, Link
from blocks.links.operations import read_address
from blocks.metadata.dates import find_date
from blocks.text import tidy
from blocksift.jobs.following.map_request import MappedPage, MapRequest
from blocksift.jobs.following.scope import Scope
from blocksift.jobs.following.traps import family_of, is_numbered
from blocksift.jobs.following.word_search import WordSearch

MAX_FOUND_PAGES = 100_000
MAX_TITLE_CHARACTERS = 200
SIBLING_DISTANCE = 0.5  # in levels of the path, for each page of its folder that has been opened
MAX_LINK_TEXTS = 4  # of one page
MAX_PAGES_OF_A_NAME = 3  # a link's text that stands for more pages, such as "Read more", is the title of none


@dataclass(slots=True)
class _Entry:
    url: str
    is_doubtful: bool  # its address is like a calendar's, a filter's or a form's, and no sitemap lists it
    is_opened: bool = False
    own_title: str = ""
    feed_title: str = ""
    link_texts: Counter[str] = field(default_factory=Counter)

    def names(self) -> Iterator[str]:
        return filter(None, (self.feed_title, self.own_title, *self.link_texts))

    def title(self, uses: Counter[str]) -> str | None:
        """The name that the fewest pages have. A post's date links to it too, so a text with a date comes last."""
        texts = [text for text, _ in self.link_texts.most_common() if uses[text] <= MAX_PAGES_OF_A_NAME]
        texts.sort(key=lambda text: (bool(find_date(text)), uses[text]))
        return min(filter(None, (self.feed_title, self.own_title, *texts[:1])), key=uses.__getitem__, default=None)


class MapIndex:
    def __init__(self, request: MapRequest, folder: Folder, is_allowed: Callable[[str], bool], logged_in: bool) -> None:
        """`is_allowed` tells what the robots.txt of the folder's site allows."""
        self._request, self._site, self._is_allowed, self._logged_in = request, folder.site, is_allowed, logged_in
        self._search = WordSearch(request.search or "")
        self._scope = Scope(Follow())
        self._scope.add(folder)
        self._entries: dict[str, _Entry] = {}  # by `page_key`, in the order found
        self._removed: set[str] = set()
        self.is_full = False

    def add_links(self, links: Iterable[Link]) -> None:
        for link in links:
            if link.downloads or link.is_sitemap or not self._belongs(link) or read_address(link.target).is_machinery:
                continue
            entry, text = self._entry(link.target), _as_title(link.text)
            if entry and text and (text in entry.link_texts or len(entry.link_texts) < MAX_LINK_TEXTS):
                entry.link_texts[text] += 1

    def add_listed(self, titles: dict[str, str]) -> None:
        """Adds the pages of a sitemap or feed, given by URL."""
        for url, title in titles.items():
            if self._belongs(Link(url)) and (entry := self._entry(url)):
                entry.is_doubtful = False
                if "#" not in url:  # else it is the title of a comment on the page
                    entry.feed_title = entry.feed_title or _as_title(title)

    def note_opened(self, url: str, title: str = "") -> None:
        if entry := self._entry(url):
            entry.is_opened, entry.own_title = True, _as_title(title)

    def remove(self, url: str, moved_to: str | None = None) -> None:
        """A page that has moved takes its names with it."""
        key = urls.page_key(url)
        self._removed.add(key)
        entry = self._entries.pop(key, None)
        if entry and moved_to:
            self.add_links(Link(moved_to, name) for name in (*entry.names(), ""))

    def unopened(self, count: int) -> list[str]:
        """The pages to open next: those that match the search, and then those that are likely to have new links.

        They are near the top, or are a listing's further pages. The pages of one folder have much the same links.
        """
        opened = Counter(_folder(entry.url) for entry in self._entries.values() if entry.is_opened)

        def rank(entry: _Entry) -> tuple[bool, float, float]:
            distance = _depth(entry.url) + SIBLING_DISTANCE * opened[_folder(entry.url)]
            return entry.is_doubtful and not is_numbered(entry.url), -self._score(entry), distance

        waiting = (entry for entry in self._entries.values() if not entry.is_opened)
        return [entry.url for entry in nsmallest(count, waiting, key=rank)]

    def pages(self) -> list[MappedPage]:
        """The best matches first, and otherwise in the order found, with doubtful addresses last."""
        uses = Counter(name for entry in self._entries.values() for name in set(entry.names()))
        scored = [(score, entry) for entry in self._entries.values() if (score := self._score(entry))]
        scored.sort(key=lambda each: (-each[0], each[1].is_doubtful))
        return [MappedPage(entry.url, entry.title(uses)) for _, entry in scored]

    def _score(self, entry: _Entry) -> float:
        if not self._search:
            return 1
        address = urls.unescaped(entry.url.split("/", 3)[-1])
        return self._search.score(" ".join((*entry.names(), address)))

    def _belongs(self, link: Link) -> bool:
        url = urls.page_url(link.target)
        site = site_of(url)
        if self._request.subdomains and site.partition("/")[0].endswith(f".{self._site}"):
            self._scope.add(Folder(site, "/"))
        if not self._scope.holds(url) or is_action(link, self._logged_in):
            return False
        return site != self._site or self._is_allowed(url)

    def _entry(self, url: str) -> _Entry | None:
        url = urls.page_url(url)
        if self._request.ignore_query:
            url = urlsplit(url)._replace(query="").geturl()
        key = urls.page_key(url)
        if key not in self._entries and key not in self._removed:
            if len(self._entries) >= MAX_FOUND_PAGES:
                self.is_full = True
            else:
                self._entries[key] = _Entry(url, family_of(url) is not None or bool(read_address(url).operation))
        return self._entries.get(key)


def _as_title(text: str) -> str:
    return tidy(text)[:MAX_TITLE_CHARACTERS]


def _folder(url: str) -> str:
    """The pages that differ in their query count as a folder."""
    return url.partition("?")[0] + "?" if "?" in url else url.rstrip("/").rpartition("/")[0]


def _depth(url: str) -> int:
    return urls.FOLDER_INDEX.sub("", url).rstrip("/").count("/")
