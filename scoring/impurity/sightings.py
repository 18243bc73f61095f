"""What a site's pages together say of each of their lines."""

from collections.abc import Sequence

import numpy as np

from blocks.impurities import Impurity
from blocks.layout import Ints
from scoring.impurity.counters import Repeats, find_repeats, shared_ids
from scoring.impurity.node_keys import read_keys
from scoring.impurity.outline import LINE, Records
from scoring.impurity.repeat_signs import MAX_PAGES, SEEN, Flags, Lines
from scoring.impurity.site_table import SiteTable

_GROUPING_KEYS = ("ending", "opening", "letters")  # from the weakest to the strongest
_NODE_LENGTH = 10  # that every node counts for, so that images have a say in their slot


def sight(table: SiteTable, turns: Ints) -> tuple[Lines, Repeats]:
    """The lines of a site whose pages have these turns, and their groups: each is a repeat with its variants."""
    seen, site_pages, line_turns = np.zeros(len(table.lines), SEEN), turns.max(), turns[table.line_pages]
    exact = find_repeats(table.lines["exact"], line_turns).sighted_pages
    groups = Repeats(np.zeros(len(seen), np.intp), *np.zeros((3, 1), np.intp))
    for name in _GROUPING_KEYS:
        found = find_repeats(table.lines[name], line_turns)
        seen[name], groups = np.minimum(found.sighted_pages, MAX_PAGES), groups.overlaid(found)
    seen["exact"], seen["site_pages"] = np.minimum(exact, MAX_PAGES), min(site_pages, MAX_PAGES)
    # A site that changes its footer has each on all the pages of a period.
    periods = np.maximum(groups.last_turn - groups.first_turn + 1, min(site_pages, MAX_PAGES))
    seen["share"] = (groups.pages / periods)[groups.ids]
    anywhere = find_repeats(table.nodes["hash"], turns[table.node_pages]).sighted_pages
    seen["elsewhere"] = np.maximum(anywhere[table.line_nodes] - np.maximum(exact, 1), 0) / site_pages
    return _lines(table, seen, anywhere > 0), groups


def sight_again(table: SiteTable, known: Sequence[Impurity]) -> tuple[Lines, Ints]:
    """The lines of a new page, as far as its site's impurities tell, and the place in `known` of each line, or -1."""
    seen, places = np.zeros(len(table.lines), SEEN), np.full(len(table.lines), -1)
    keys = [read_keys(row.kind, row.text, row.hash) for row in known]
    pages = np.array([*(row.pages for row in known), 0])
    for name in (*_GROUPING_KEYS, "exact"):
        stored = np.array([getattr(each, name) for each in keys]).astype(LINE[name]).tolist()
        by_key = {stored[at]: at for at in np.argsort(pages[:-1], kind="stable").tolist()}
        found = np.array([by_key.get(key, -1) for key in table.lines[name].tolist()])
        seen[name], places = np.minimum(pages[found], MAX_PAGES), np.where(found < 0, places, found)
    seen["site_pages"] = site_pages = min(max(row.pages + row.counter for row in known), MAX_PAGES)
    seen["share"] = np.minimum(pages[places] / site_pages, 1)
    repeated = np.zeros(len(table.nodes), np.bool_)
    repeated[table.line_nodes] = seen["exact"] > 0
    return _lines(table, seen, repeated), places


def _lines(table: SiteTable, seen: Records, repeated_nodes: Flags) -> Lines:
    paths, lengths = shared_ids(table.nodes["path"]), table.nodes["length"] + np.float64(_NODE_LENGTH)
    shares = np.bincount(paths, lengths * repeated_nodes) / np.maximum(np.bincount(paths, lengths), 1)
    seen["slot"] = np.where(paths, shares[paths], repeated_nodes)[table.line_nodes]
    return Lines(table.lines, seen, table.line_lengths, table.line_pages)
