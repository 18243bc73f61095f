"""A site's table, with the sentences and links of its pages in columns too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Ints
from scoring.impurity.outline import Records
from scoring.impurity.repeat_signs import Flags
from scoring.impurity.site_table import SiteTable
from scoring.skipping.page_profile import SENTENCE
from scoring.skipping.page_signs import PageProfile

Keys = NDArray[np.uint32]


@dataclass(frozen=True, slots=True)
class ProfiledSite:
    """A page is known by its place in `table.pages`."""

    table: SiteTable
    profiles: Sequence[PageProfile]
    signs: Ints
    addresses: Keys  # where each page was read
    sentences: Records
    sentence_counts: Ints  # by page
    links: Keys
    link_counts: Ints

    @classmethod
    def of(cls, table: SiteTable, profiles: Sequence[PageProfile]) -> "ProfiledSite":
        rows = [(each.signs, each.addresses[0], len(each.sentences), len(each.links)) for each in profiles]
        signs, addresses, sentence_bytes, link_bytes = np.array(rows, np.intp).T
        sentences = np.frombuffer(b"".join([each.sentences for each in profiles]), SENTENCE)
        links = np.frombuffer(b"".join([each.links for each in profiles]), np.uint32)
        counts = sentence_bytes // sentences.itemsize, link_bytes // links.itemsize
        return cls(table, profiles, signs, addresses.astype(np.uint32), sentences, counts[0], links, counts[1])

    def has(self, sign: int) -> Flags:
        return self.signs & sign > 0

    def of_pages(self, pages: Flags) -> Flags:
        """Which of the sentences are on these pages."""
        return np.repeat(pages, self.sentence_counts)

    def sums(self, values: NDArray[np.integer]) -> Ints:
        """Of a value for each sentence, by page."""
        totals = np.append(0, np.cumsum(values, dtype=np.intp))
        sums: Ints = np.diff(totals[np.append(0, np.cumsum(self.sentence_counts))])
        return sums

    def times_linked(self, by: Flags) -> Ints:
        """For each page, how many of these pages link to it in their content."""
        return occurrences(self.addresses, self.links[np.repeat(by, self.link_counts)])


def occurrences(keys: NDArray[np.integer], among: NDArray[np.integer]) -> Ints:
    """How often each key is `among` the others."""
    if not len(keys):
        return np.zeros(0, np.intp)
    among = np.sort(among)
    distinct, places = np.unique(keys, return_inverse=True)  # a search is far quicker for sorted keys
    counts: Ints = np.searchsorted(among, distinct, "right") - np.searchsorted(among, distinct)
    return counts.take(places)
