"""Finds the pages that are about a site's machinery. Their text is nowhere else, so one sign is never enough."""

from collections import Counter, defaultdict
from itertools import compress

import numpy as np

from scoring.impurity.repeat_signs import Flags
from scoring.skipping.page_profile import TEASER
from scoring.skipping.page_signs import MIN_INDEXABLE_PAGES, VERSIONED, PageSign, is_utility
from scoring.skipping.profiled_site import ProfiledSite, occurrences

MIN_NAMESPACE_PAGES = 8
MIN_SHARE_WITHOUT_PROSE = 2 / 3  # of a namespace's pages
MIN_REWRITE_SHARE = 0.5  # of a revision's text that the current page has

MACHINE_ADDRESS = VERSIONED | PageSign.COMMAND


def utility_pages(site: ProfiledSite) -> Flags:
    signs, noindex = site.signs.copy(), site.has(PageSign.NOINDEX)
    if np.count_nonzero(site.has(PageSign.PROSE) & ~noindex) < MIN_INDEXABLE_PAGES:
        signs &= ~int(PageSign.NOINDEX)
        noindex[:] = False
    in_namespace = _in_machine_namespaces(site, noindex)
    ordinary = ~(site.has(MACHINE_ADDRESS) | in_namespace)
    cited = site.times_linked(by=ordinary & (~noindex | site.has(PageSign.PROSE))) > 0
    signs |= cited * int(PageSign.CITED) | _rewrites(site, ordinary) * int(PageSign.REWRITE)
    found: Flags = np.array(list(map(is_utility, signs.tolist()))) | (in_namespace & ~cited)
    return found


def _in_machine_namespaces(site: ProfiledSite, noindex: Flags) -> Flags:
    """The pages of each namespace that is `noindex` throughout, and in which few pages have prose."""
    namespaces = defaultdict(list)
    for page, profile in enumerate(site.profiles):
        if profile.namespace and not profile.signs & MACHINE_ADDRESS.value:
            namespaces[profile.namespace].append(page)
    found, without_prose = np.zeros_like(noindex), ~site.has(PageSign.PROSE)
    for pages in namespaces.values():
        if len(pages) >= MIN_NAMESPACE_PAGES and noindex[pages].all():
            found[pages] = without_prose[pages].mean() >= MIN_SHARE_WITHOUT_PROSE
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
