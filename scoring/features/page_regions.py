"""A page's regions: its containers, the section under each heading, the segmenter's blocks, and runs of records."""

from dataclasses import dataclass

import numpy as np

from blocks.layout import Floats, Ints, Layout
from scoring.features.columns import Columns, running
from scoring.features.structure import Structure

CONTAINER, SECTION, RUN, RECORD, BLOCK = range(5)


@dataclass(frozen=True, slots=True)
class NodeRanges:
    """Ranges of nodes, no two the same. The first is the whole page."""

    starts: Ints
    stops: Ints
    blocks: Ints  # of each node
    records: Ints  # of each node, the innermost one with several nodes; else the page
    runs: Ints  # of each node, the run that this record is in; else the page

    def sums(self, values: Floats) -> Floats:
        """For each region, the sum of the rows of `values` over its nodes."""
        before = running(values)
        return np.asarray(before[self.stops] - before[self.starts])


def section_stops(levels: Ints, limits: Ints) -> Ints:
    """Where the section of each heading ends: at the next heading of its rank or above, or at its `limits`."""
    index = np.arange(len(levels))
    stops = index + 1
    for level in np.unique(levels[levels > 0]):
        ends = np.append(np.flatnonzero((levels > 0) & (levels <= level)), len(levels))
        own = levels == level
        stops[own] = np.minimum(ends[np.searchsorted(ends, index[own], side="right")], limits[own])
    return stops


def find_regions(layout: Layout, structure: Structure) -> NodeRanges:
    count, counts = len(layout.nodes), structure.counts.astype(np.intp)
    firsts, ends = structure.firsts, structure.firsts + counts
    several = counts > 1
    several[0] = True
    containers = np.unique(structure.tops[several])

    levels = np.array([node.level for node in layout.nodes])
    headings, holders = np.flatnonzero(levels), structure.ancestors[0]
    records = [(record.start, record.stop, record.run) for record in layout.records]
    record_starts, record_stops, record_runs = np.array(records, dtype=np.intp).reshape(-1, 3).T
    run_firsts, record_runs = np.unique(record_runs, return_inverse=True)
    run_stops = np.zeros(len(run_firsts), dtype=np.intp)
    np.maximum.at(run_stops, record_runs, record_stops)
    large = record_stops - record_starts > 1
    block_starts, block_stops = np.array([(block.start, block.stop) for block in layout.blocks]).T
    ranges = {
        CONTAINER: (firsts[containers], ends[containers]),
        SECTION: (headings, section_stops(levels, ends[holders])[headings]),
        RUN: (record_starts[run_firsts], run_stops),
        RECORD: (record_starts[large], record_stops[large]),
        BLOCK: (block_starts, block_stops),
    }
    sizes = [len(starts) for starts, _ in ranges.values()]
    starts, stops = (np.concatenate(edges) for edges in zip(*ranges.values(), strict=True))
    _, chosen, ids = np.unique(starts * (count + 1) + count - stops, return_index=True, return_inverse=True)
    ids_of = dict(zip(ranges, np.split(ids, np.cumsum(sizes)[:-1]), strict=True))
    starts, stops = starts[chosen], stops[chosen]

    def innermost(regions: Ints, values: Ints) -> Ints:
        """For each node, the value of the last of these regions that holds it."""
        found = np.zeros(count, dtype=np.intp)
        for start, stop, value in zip(starts[regions].tolist(), stops[regions].tolist(), values.tolist(), strict=True):
            found[start:stop] = value
        return found

    return NodeRanges(
        starts=starts,
        stops=stops,
        blocks=ids_of[BLOCK][layout.node_blocks()],
        records=innermost(ids_of[RECORD], ids_of[RECORD]),
        runs=innermost(ids_of[RECORD], ids_of[RUN][record_runs][large]),
    )


def record_columns(regions: NodeRanges, structure: Structure, texts: Columns, title: int) -> Columns:
    """The record that each node is in, its run, and the nodes that fill the same field in the run's other records."""
    records, runs, lengths = regions.records, regions.runs, structure.lengths
    index, sizes = np.arange(len(records)), regions.stops - regions.starts
    sums = regions.sums(np.column_stack([lengths, structure.unlinked, lengths == 0, texts["wording.dated"]]))
    # Nodes that are in no record are alone in their fields.
    keys = np.where(runs > 0, runs * len(index) + structure.paths, -1 - index)
    fields = np.unique(keys, return_inverse=True)[1]
    filled = np.bincount(fields)
    mean = np.bincount(fields, lengths) / filled
    spread = np.bincount(fields, np.abs(lengths - mean[fields])) / filled / (mean + 1)
    columns = {
        "repeats.record_nodes": sizes[records],
        "repeats.record_length": sums[records, 0],
        "repeats.record_unlinked": sums[records, 1] / (sums[records, 0] + 1),
        "repeats.record_share": lengths / (sums[records, 0] + 1),
        "repeats.place_in_record": index - regions.starts[records],
        "repeats.left_in_record": regions.stops[records] - 1 - index,
        "repeats.run_records": sizes[runs] / sizes[records],
        "repeats.place_in_run": (regions.starts[records] - regions.starts[runs]) / sizes[records],
        "repeats.run_share": sums[runs, 0] / max(lengths.sum(), 1),
        "repeats.run_images": sums[runs, 2] / sizes[runs] * sizes[records],
        "repeats.run_dates": sums[runs, 3] / sizes[runs] * sizes[records],
        "repeats.run_from_title": regions.starts[runs] - title,
        "repeats.field_length": mean[fields],
        "repeats.field_spread": spread[fields],
        "repeats.field_copies": (np.bincount(fields, np.asarray(texts["repeats.copies"]) > 1) / filled)[fields],
    }
    return {"id.field": fields, **{name: np.where(runs > 0, values, -1) for name, values in columns.items()}}
