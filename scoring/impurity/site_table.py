"""All the nodes of one site's pages, in columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from blocks.impurities import PageHeader
from blocks.layout import Ints
from scoring.impurity.outline import LINE, NODE, Outline, Records


@dataclass(frozen=True, slots=True)
class SiteTable:
    """A page is known by its place in `pages`. The records of a page stand together, in reading order."""

    pages: list[PageHeader]
    nodes: Records  # every node, with its hash and its path
    node_pages: Ints
    lines: Records  # the selected nodes
    line_pages: Ints
    line_nodes: Ints  # the place in `nodes` of each line
    starts: Ints  # each page's first line, and then the number of lines

    @property
    def line_lengths(self) -> Ints:
        return self.nodes["length"][self.line_nodes].astype(np.intp)

    def only(self, pages: NDArray[np.bool_]) -> "SiteTable":
        nodes, lines = self.nodes.compress(pages[self.node_pages]), self.lines.compress(pages[self.line_pages])
        node_counts, line_counts = np.bincount(self.node_pages)[pages], np.diff(self.starts)[pages]
        return _table(list(compress(self.pages, pages)), nodes, node_counts, lines, line_counts)


def gather(pages: Iterable[tuple[PageHeader, Outline]]) -> SiteTable:
    """Leaves out the pages on which nothing was selected."""
    headers, nodes, lines, sizes = [], bytearray(), bytearray(), []
    for header, page in pages:
        if len(page.lines):
            headers.append(header)
            nodes += page.nodes.tobytes()
            lines += page.lines.tobytes()
            sizes.append((len(page.nodes), len(page.lines)))
    node_counts, line_counts = np.array(sizes, np.intp).reshape(-1, 2).T
    return _table(headers, np.frombuffer(nodes, NODE), node_counts, np.frombuffer(lines, LINE), line_counts)


def _table(pages: list[PageHeader], nodes: Records, node_counts: Ints, lines: Records, line_counts: Ints) -> SiteTable:
    node_pages, line_pages = (np.repeat(np.arange(len(pages)), counts) for counts in (node_counts, line_counts))
    line_nodes = (np.cumsum(node_counts) - node_counts)[line_pages] + lines["node"]
    return SiteTable(pages, nodes, node_pages, lines, line_pages, line_nodes, np.cumsum([0, *line_counts]))
