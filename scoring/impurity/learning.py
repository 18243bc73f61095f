"""Learns what a site repeats inside its content, and which nodes of each page to remove for it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

import numpy as np

from blocks.impurities import ENCLOSED, Finding, Impurity, NodeHash, PageHeader, SiteImpurities
from blocks.layout import Ints
from blocks.nodes.node import Node
from blocks.stages import ImpurityMode, Metadata
from scoring.impurity.classifier import Perceptron, shipped_classifier
from scoring.impurity.copies import page_turns
from scoring.impurity.counters import FORGET_PAGES, RETIRE_PAGES, Repeats, distinct, find_repeats, ids_among
from scoring.impurity.evidence import explain
from scoring.impurity.guard import KNOWN_ODDS, line_odds, site_odds, sweep
from scoring.impurity.outline import Outline, outline
from scoring.impurity.repeat_signs import Flags
from scoring.impurity.sightings import sight, sight_again
from scoring.impurity.site_table import SiteTable, gather


def learn(
    pages: Iterable[tuple[PageHeader, Outline]], mode: ImpurityMode, network: Perceptron | None = None
) -> SiteImpurities:
    """What one site's pages teach. They come in the order of `PageHeader.order`.

    `network` stands in for the shipped one, to measure it on sites that it has not seen.
    """
    return _learn(gather(pages), mode, network)


def learn_table(table: SiteTable, mode: ImpurityMode, without: Collection[str]) -> SiteImpurities:
    """The pages at the URLs `without` teach nothing. They lose the lines that any other page loses."""
    if not without:
        return _learn(table, mode)
    teaches = np.array([page.url not in without for page in table.pages])
    learned = _learn(table.only(teaches), mode)
    first_nodes = np.searchsorted(table.node_pages, np.arange(len(table.pages))).tolist()
    first = dict(zip((page.url for page in table.pages), first_nodes, strict=True))
    removed = [(first[url] + node, cause) for url, nodes in learned.removals.items() for node, cause in nodes.items()]
    places, causes = np.array(removed, np.int64).reshape(-1, 2).T
    cause_of = dict(zip(table.nodes["hash"][places].tolist(), causes.tolist(), strict=True))
    lines = np.flatnonzero(~teaches[table.line_pages])
    hashes = table.nodes["hash"][table.line_nodes[lines]]
    impure = np.isin(hashes, table.nodes["hash"][places])
    removals = dict(learned.removals)
    for (url, node_id), key in zip(_addresses(table, lines[impure]), hashes[impure].tolist(), strict=True):
        removals.setdefault(url, {})[node_id] = cause_of[key]
    return SiteImpurities(learned.findings, learned.node_hashes, removals)


def _learn(table: SiteTable, mode: ImpurityMode, network: Perceptron | None = None) -> SiteImpurities:
    if mode == "off" or not table.pages:
        return SiteImpurities()
    turns = page_turns(table)
    if mode == "literal":
        keys = table.nodes["hash"][table.line_nodes]
        groups = find_repeats(keys, turns[table.line_pages])
        verdicts = groups.ids > 0, np.zeros(len(keys), np.bool_)
        return _conclude(table, turns, keys, groups, verdicts, lambda places: ["repetition"] * len(places))
    network = network or shipped_classifier().network
    lines, groups = sight(table, turns)
    odds = line_odds(lines, network)
    originals = turns > np.maximum.accumulate(np.append(0, turns[:-1]))
    verdicts = sweep(lines, odds, site_odds(odds, groups.ids, originals[table.line_pages]))
    return _conclude(table, turns, table.lines["exact"], groups, verdicts, partial(explain, lines, network))


def recognise(
    nodes: Sequence[Node],
    selected: Sequence[int],
    metadata: Metadata,
    impurities: Sequence[Impurity],
    mode: ImpurityMode,
) -> dict[int, int]:
    """Node id -> `Impurity.hash` or ENCLOSED, for a new page of the site that taught these impurities."""
    known = sorted((row for row in impurities if not row.retired), key=lambda row: row.hash)
    if mode == "off" or not (known and selected):
        return {}
    if mode == "literal":
        hashes = {row.hash for row in known}
        return {at: nodes[at].hash for at in selected if nodes[at].hash in hashes}
    classifier = shipped_classifier()
    lines, places = sight_again(
        gather([(PageHeader(""), outline(nodes, selected, metadata, classifier.wording))]), known
    )
    impure, enclosed = sweep(lines, line_odds(lines, classifier.network), KNOWN_ODDS)
    gone = np.flatnonzero(impure | enclosed)
    return {selected[at]: known[places[at]].hash if impure[at] else ENCLOSED for at in gone.tolist()}


def _conclude(
    table: SiteTable,
    turns: Ints,
    keys: Ints,
    groups: Repeats,
    verdicts: tuple[Flags, Flags],
    evidence: Callable[[Ints], list[str]],
) -> SiteImpurities:
    """`verdicts` are as `sweep` gives them. An impurity has the key of the first line that went for it."""
    node_hashes, (impure, enclosed) = _remembered(keys, turns[table.line_pages]), verdicts
    if not impure.any():
        return SiteImpurities(node_hashes=node_hashes)
    removed = np.flatnonzero(impure)
    _, firsts, of_removed = np.unique(groups.ids[removed], return_index=True, return_inverse=True)
    hashes, of_group = np.unique(keys[removed[firsts]], return_inverse=True)
    owners, lasts = of_group[of_removed], np.zeros(len(hashes), np.intp)
    np.maximum.at(lasts, owners, removed)
    counters = np.minimum(turns.max() - groups.last_turn[groups.ids[lasts]], RETIRE_PAGES)
    removed_from = np.bincount(distinct(table.line_pages[removed] * len(hashes) + owners) % len(hashes))
    numbers = np.column_stack([hashes, groups.sighted_pages[lasts], counters, removed_from]).tolist()
    findings = [
        Finding(key, *address, pages, counter, counter == RETIRE_PAGES, why, losers)
        for (key, pages, counter, losers), address, why in zip(
            numbers, _addresses(table, lasts), evidence(lasts), strict=True
        )
    ]
    causes, gone = np.full(len(keys), ENCLOSED), np.flatnonzero(impure | enclosed)
    causes[removed] = hashes[owners]
    removals: dict[str, dict[int, int]] = {}
    for (url, node_id), cause in zip(_addresses(table, gone), causes[gone].tolist(), strict=True):
        removals.setdefault(url, {})[node_id] = cause
    return SiteImpurities(findings, node_hashes, removals)


def _addresses(table: SiteTable, places: Ints) -> list[tuple[str, int]]:
    urls = [table.pages[page].url for page in table.line_pages[places].tolist()]
    return list(zip(urls, table.lines["node"][places].tolist(), strict=True))


def _remembered(keys: Ints, turns: Ints) -> list[NodeHash]:
    """The nodes that the table of stored nodes has after the last page."""
    recent = np.unique(keys[turns > turns.max() - FORGET_PAGES])
    ids = ids_among(recent, keys)
    sighted = np.flatnonzero(ids)
    places = ids[sighted] - 1
    pages, last_turns = np.ones(len(recent), np.intp), np.zeros(len(recent), np.intp)
    np.maximum.at(last_turns, places, turns[sighted])
    latest = turns[sighted] == last_turns[places]
    np.maximum.at(pages, places[latest], find_repeats(keys[sighted], turns[sighted]).sighted_pages[latest])
    return list(map(NodeHash, recent.tolist(), pages.tolist(), (turns.max() - last_turns).tolist()))
