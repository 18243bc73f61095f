"""Tells a copy of an earlier page from another page that only shares the site's boilerplate with it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np
from msgspec import Struct

from blocks import text
from blocks.impurities import PageHeader
from blocks.layout import Ints
from scoring.impurity.counters import shared_ids
from scoring.impurity.outline import title_terms
from scoring.impurity.site_table import SiteTable

MIN_SHARE = 0.5  # of the shorter page's own text
MIN_SHARE_BY_TITLE = 0.7  # more, since some sites give all their pages one title
MAX_KEPT_TITLES = 8
MAX_TITLES = 3  # one body under more titles than this is boilerplate, not a repost
MIN_TITLE_TERMS, MIN_TITLE_SHARE = 2, 0.6  # that a text must use to be about the title

_VERSION = re.compile(r"\d+(?:\.\d+)+")
_WORD = re.compile(f"[{text.CJK}]|[^\\W{text.CJK}]+")
_LEAF = re.compile(r"//[^?#]*/(?!(?:index|default|print)\b)([^/?#]*[^\W\d_][^/?#]*)/?(?:#|$)")
_HOME = re.compile(r"[^/]*//[^/]*/?")


class _Page(Struct, gc=False):
    header: PageHeader
    shared: dict[int, int]  # each key that occurs elsewhere too -> the place of its line in the site's table
    alone_lines: int  # the others
    alone_length: int
    turn: int = 0


def page_turns(table: SiteTable) -> Ints:
    """For each page, the number from 1 of the distinct page that it is, or that it is a copy of."""
    return np.array(list(_Finder(table).turns()), np.intp)


class _Finder:
    def __init__(self, table: SiteTable) -> None:
        self._table, self._lengths = table, np.maximum(table.line_lengths, 1)
        self._holders: dict[int, _Page] = {}  # key -> the latest page to have it
        self._repeated: set[int] = set()  # the keys that several distinct pages have
        self._by_address: dict[str, _Page] = {}
        self._titles: list[list[PageHeader]] = [[]]  # by turn: the first page under each of its titles

    def turns(self) -> Iterator[int]:
        for page in self._pages():
            original = next((other for other in self._candidates(page) if self._is_copy(page, other)), None)
            if original is None:
                page.turn = len(self._titles)
                self._titles.append([page.header])
            else:
                page.turn, kin = original.turn, self._titles[original.turn]
                if len(kin) < MAX_KEPT_TITLES and _name(page.header) not in map(_name, kin):
                    kin.append(page.header)
            for key in page.shared:
                if self._holders.get(key, page).turn != page.turn:
                    self._repeated.add(key)
                self._holders[key] = page
            self._by_address[page.header.canonical_url or page.header.url] = page
            yield page.turn

    def _pages(self) -> Iterator[_Page]:
        table, ids = self._table, shared_ids(self._table.lines["exact"])
        places = np.flatnonzero(ids)
        keys, bounds = ids[places], np.searchsorted(places, table.starts).tolist()
        counts, lengths = (np.bincount(table.line_pages, (ids == 0) * each).tolist() for each in (1, self._lengths))
        for header, start, stop, count, length in zip(table.pages, bounds, bounds[1:], counts, lengths, strict=False):
            shared = dict(zip(keys[start:stop].tolist(), places[start:stop].tolist(), strict=True))
            yield _Page(header, shared, int(count), int(length))

    def _candidates(self, page: _Page) -> Iterator[_Page]:
        """The earlier page with the same address, and the one that has most of its text."""
        namesake = self._by_address.get(page.header.canonical_url or page.header.url)
        if namesake and not namesake.shared.keys().isdisjoint(page.shared):
            yield namesake
        known = [key for key in page.shared if key in self._holders]
        # What several distinct pages have says little about which of them this one copies.
        telling = [key for key in known if key not in self._repeated] or (known if not page.alone_lines else [])
        if telling:
            votes: Counter[int] = Counter()
            for key in telling:
                votes[self._holders[key].turn] += int(self._lengths[page.shared[key]])
            [(turn, _)] = votes.most_common(1)
            yield next(self._holders[key] for key in telling if self._holders[key].turn == turn)

    def _is_copy(self, page: _Page, other: _Page) -> bool:
        kin = self._titles[other.turn]
        same_address = any(_same_address(page.header, each) for each in (other.header, *kin))
        same_title = any(_same_title(page.header, each) and not _dated_apart(page.header, each) for each in kin)
        if same_address and same_title:
            return True
        same_lines = not (page.alone_lines or other.alone_lines) and page.shared.keys() == other.shared.keys()
        if same_lines and (same_address or _name(page.header) in map(_name, kin)):
            return True
        keys = page.shared.keys() & other.shared.keys() - self._repeated
        lines = [page.shared[key] for key in keys]
        lengths = self._lengths[lines]
        own_lines, own_length = map(min, zip(self._own(page), self._own(other), strict=True))
        share = lengths.sum() / max(own_length, 1)
        if share < MIN_SHARE or 2 * lengths[self._table.lines["plea"][lines] > 0].sum() > lengths.sum():
            return False
        if same_address or (same_title and share >= MIN_SHARE_BY_TITLE):
            return True
        if len(keys) == own_lines and _unrelated_titles(kin) < MAX_TITLES:
            return True
        return self._is_about(page, keys) or self._is_about(other, keys)

    def _own(self, page: _Page) -> tuple[int, int]:
        """The number and length of the lines that no two distinct pages have had so far."""
        lines = [line for key, line in page.shared.items() if key not in self._repeated]
        return page.alone_lines + len(lines), page.alone_length + int(self._lengths[lines].sum())

    def _is_about(self, page: _Page, keys: set[int]) -> bool:
        """Whether these lines use most of the title's terms, as an article does and a site-wide notice does not."""
        terms = len(title_terms(page.header.title))
        used: int = reduce(or_, self._table.lines["title_terms"][[page.shared[key] for key in keys]].tolist())
        return terms >= MIN_TITLE_TERMS and used.bit_count() >= MIN_TITLE_SHARE * terms


def _name(page: PageHeader) -> str:
    """A page's title less its punctuation and version numbers, with a space around each word."""
    return " ".join(["", *_WORD.findall(_VERSION.sub(" ", (page.title or "").lower())), ""])


def _unrelated_titles(pages: list[PageHeader]) -> int:
    names = [name for name in map(_name, pages) if not name.isspace()]
    return sum(not any(other in name for other in names if other != name) for name in names)


def _same_title(one: PageHeader, other: PageHeader) -> bool:
    """Whether one title holds the other, as that of a print view or a repost may."""
    shorter, longer = sorted((_name(one), _name(other)), key=len)
    return not shorter.isspace() and shorter in longer


def _same_address(one: PageHeader, other: PageHeader) -> bool:
    """Whether the pages declare one address, or their links end alike, as those of a manual's versions do."""
    address = one.canonical_url or one.url
    # Some sites declare their home page on every page.
    if address == (other.canonical_url or other.url) and not _HOME.fullmatch(address):
        return True
    ours, theirs = _LEAF.search(one.url), _LEAF.search(other.url)
    return ours is not None and theirs is not None and ours[1] == theirs[1]


def _dated_apart(one: PageHeader, other: PageHeader) -> bool:
    days = {page.published[: len("2000-01-01")] for page in (one, other) if page.published}
    return len(days) == 2
