"""Says what each of a site's documents is."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from blocks.stages import Skip
from scoring.impurity.site_table import SiteTable
from scoring.skipping.duplicate_pages import duplicate_pages, longest_lines
from scoring.skipping.index_pages import index_like, index_pages
from scoring.skipping.page_signs import PageProfile
from scoring.skipping.profiled_site import ProfiledSite
from scoring.skipping.utility_pages import utility_pages


class PageStanding(NamedTuple):
    profile: PageProfile
    is_listed: bool = False  # by the user, and so never skipped
    is_gone: bool = False  # so no other page may rely on it


def skip_reasons(table: SiteTable, pages: Sequence[PageStanding]) -> dict[str, Skip]:
    """By URL, for those of the table's pages that are no content pages. `pages` are in the table's order."""
    if all(page.is_listed for page in pages):
        return {}
    site = ProfiledSite.of(table, [page.profile for page in pages])
    listed, gone = np.array([page[1:] for page in pages], np.bool_).T
    anchors = longest_lines(site)
    utility, maybe_index = utility_pages(site) & ~listed, index_like(site, anchors) & ~listed
    # An index may have all the text of the page that it shows, so neither is ever the other's original.
    originals = duplicate_pages(site, anchors, ~(listed | maybe_index), ~(utility | maybe_index | gone))
    originals |= duplicate_pages(site, anchors, maybe_index, (maybe_index | listed) & ~(utility | gone))
    distinct = ~utility
    distinct[list(originals)] = False
    indexes = index_pages(site, distinct & maybe_index, kept=distinct & ~(maybe_index | gone), documents=~gone)

    urls = [header.url for header in table.pages]
    skips = dict.fromkeys(compress(urls, utility), Skip("utility"))
    skips |= {urls[page]: Skip("index") for page in indexes}
    for page, original in originals.items():
        skips[urls[page]] = skips.get(urls[original]) or Skip("duplicate", urls[original])
    return skips
