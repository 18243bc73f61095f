"""Finds the pages that are about a site's machinery. Their text is nowhere else, so one sign is never enough."""

from collections import Counter, defaultdict
from itertools import chain, compress
from urllib.parse import urlsplit

import numpy as np

from blocks.links.operations import read_address
from scoring.impurity.repeat_signs import Flags
from scoring.skipping.page_profile import TEASER
from scoring.skipping.page_signs import MIN_INDEXABLE_PAGES, VERSIONED, PageSign, is_utility
from scoring.skipping.profiled_site import ProfiledSite, occurrences

MIN_NAMES, MIN_UTILITY_NAMES = 4, 2  # in a namespace of tools
MIN_REWRITE_SHARE = 0.5  # of a revision's text that the current page has

MACHINE_ADDRESS = VERSIONED | PageSign.COMMAND


def utility_pages(site: ProfiledSite) -> Flags:
    signs, noindex = site.signs.copy(), site.has(PageSign.NOINDEX)
    if np.count_nonzero(site.has(PageSign.PROSE) & ~noindex) < MIN_INDEXABLE_PAGES:
        signs &= ~int(PageSign.NOINDEX)
        noindex[:] = False
    signs[_named_by_chance(site, noindex)] &= ~int(PageSign.OPERATION)
    in_namespace = _in_namespaces_of_tools(site, signs.tolist())
    ordinary = ~(site.has(MACHINE_ADDRESS) | in_namespace)
    cited = site.times_linked(by=ordinary & (~noindex | site.has(PageSign.PROSE))) > 0
    signs |= cited * int(PageSign.CITED) | _rewrites(site, ordinary) * int(PageSign.REWRITE)
    found: Flags = np.array(list(map(is_utility, signs.tolist()))) | (in_namespace & ~cited)
    return found


def _named_by_chance(site: ProfiledSite, noindex: Flags) -> Flags:
    """The pages whose addresses differ from an article's only in a name or a value, as `/cli/log` from `/cli/add`.

    A site's root holds its tools and its articles alike, so it tells nothing.
    """
    asked = site.has(PageSign.OPERATION) & ~noindex
    if not asked.any():
        return asked
    places = [_place(header.url) for header in site.table.pages]
    with_articles = set(compress(places, site.has(PageSign.PROSE) & ~noindex)) - {("", ())}
    found: Flags = asked & np.array([place in with_articles for place in places])
    return found


def _place(url: str) -> tuple[str, tuple[str, ...]]:
    """Its folder, and the names in its query."""
    return urlsplit(url).path.rstrip("/").rpartition("/")[0], read_address(url).fields


def _in_namespaces_of_tools(site: ProfiledSite, signs: list[int]) -> Flags:
    """Such a namespace is `noindex` throughout, has some plain utilities, and has prose under few of its names.

    A name counts once, since one article can have many views.
    """
    namespaces: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for page, profile in enumerate(site.profiles):
        if name := profile.prefixed_name:
            namespaces[name.partition(":")[0]][name].append(page)
    found = np.zeros(len(signs), np.bool_)
    for names in namespaces.values():
        pages = list(chain(*names.values()))
        if len(names) >= MIN_NAMES and all(signs[page] & PageSign.NOINDEX.value for page in pages):
            plain = [[signs[page] for page in views if not signs[page] & MACHINE_ADDRESS] for views in names.values()]
            utilities = sum(bool(views) and all(map(is_utility, views)) for views in plain)
            with_prose = sum(any(each & PageSign.PROSE for each in views) for views in plain)
            found[pages] = utilities >= MIN_UTILITY_NAMES and 2 * with_prose <= len(names)
    return found


def _rewrites(site: ProfiledSite, ordinary: Flags) -> Flags:
    """The numbered revisions that have the title of an ordinary page, and any that have much of their text."""
    versioned = site.has(VERSIONED)
    if not versioned.any():
        return versioned
    sentences, asked = site.sentences, site.of_pages(versioned)
    current = sentences["key"][site.of_pages(ordinary) & (sentences["marks"] & TEASER == 0)]
    held = np.zeros_like(asked)
    held[asked] = occurrences(sentences["key"][asked], current) > 0
    shares_text = site.sums(sentences["length"] * held) >= MIN_REWRITE_SHARE * site.sums(sentences["length"])
    titles = [header.title for header in site.table.pages]
    uses = Counter(compress(titles, ordinary))
    shares_title = np.array([bool(title) and uses[title] == 1 for title in titles])
    rewrites: Flags = versioned & (shares_text | (shares_title & site.has(PageSign.REVISION)))
    return rewrites
