"""Features of where a node stands: in the reading order, in the tree, among its likes and in its block."""

import numpy as np

from blocks.layout import IMAGES, LENGTH, LINK_COUNT, LINK_LENGTH, PIECES, PUNCTUATION, Floats, Layout, densities
from scoring.features.columns import Columns, shifted, window
from scoring.features.structure import Structure
from scoring.rules import importances

_BLOCK_COLUMNS = {
    "text_length": "container", "text_density": "container", "link_density": "links", "com_density": "container",
    "path_importance": "tags",
}  # fmt: skip


def order_columns(layout: Layout, structure: Structure, title: int) -> Columns:
    lengths, prose, index = structure.lengths, structure.prose, np.arange(len(layout.nodes))
    before = (np.cumsum(prose) - prose) / max(prose.sum(), 1)
    linked = densities(layout.sums)[2]
    levels = np.array([node.level for node in layout.nodes], dtype=np.float64)
    heading = np.maximum.accumulate(np.where(levels > 0, index, 0))
    hrs = [at for at, element in enumerate(layout.tree.elements) if element.tag == "hr"]
    ruled = np.searchsorted(hrs, structure.elements)
    columns: Columns = {
        "order.place": index / len(index),
        "order.prose_before": before,
        "order.from_title": index - title if title >= 0 else np.nan,
        "order.prose_from_title": before - before[title] if title >= 0 else np.nan,
        "order.from_heading": index - heading,
        "order.heading_level": levels[heading],
        "box.after_rule": np.diff(ruled, prepend=0),
        "box.rules_after": len(hrs) - ruled,
        "page.nodes": len(index),
        "page.length": lengths.sum(),
        "page.prose": prose.sum(),
        "page.link_density": 1 - structure.unlinked.sum() / max(lengths.sum(), 1),
        "container.prose_behind": window(prose, 5, -1),
        "container.prose_ahead": window(prose, -1, 5),
    }
    for by in (-1, 1):
        columns |= {
            f"container.length{by:+}": shifted(lengths, by),
            f"container.link_density{by:+}": shifted(linked, by),
            f"container.level{by:+}": shifted(levels - layout.sums[:, IMAGES], by),
            f"repeats.same_path{by:+}": shifted(structure.paths.astype(np.float64), by) == structure.paths,
        }
    return columns


def tree_columns(layout: Layout, structure: Structure) -> Columns:
    sums, prose, paths = layout.sums, structure.prose, structure.paths
    total = max(prose.sum(), 1)
    held = layout.subtree_sums(np.column_stack([sums, prose]))
    count, link_density = structure.counts, densities(held)[2]
    siblings = np.bincount(structure.parents, minlength=len(count))
    # The element whose own children hold the most prose is the classic guess at an article's container.
    own_prose = np.bincount(structure.ancestors[0], prose, len(count))
    best = int(own_prose.argmax())
    on_path, path_length = np.bincount(paths), np.bincount(paths, structure.lengths)
    path_parents = np.bincount(np.unique(paths * len(count) + structure.ancestors[0]) // len(count))
    columns: Columns = {
        "container.depth": structure.depths[structure.elements] - structure.depths[best],
        "container.sibling_prose": own_prose[structure.ancestors[0]] / max(own_prose[best], 1),
        "container.in_best": structure.within(best),
        "container.by_best": structure.within(int(structure.parents[structure.parents[best]])),
        "order.side_of_best": np.sign(structure.elements - best) * ~structure.within(best),
        "repeats.path_nodes": on_path[paths],
        "repeats.path_prose": np.bincount(paths, prose)[paths] / total,
        "repeats.path_length": (path_length / on_path)[paths],
        "repeats.path_link_density": (np.bincount(paths, sums[:, LINK_LENGTH]) / (path_length + 1))[paths],
        "repeats.path_parents": path_parents[paths],
    }
    for level, above in enumerate(structure.ancestors):
        columns |= {
            f"container.up{level}_nodes": count[above],
            f"container.up{level}_prose": held[above, -1] / total,
            f"container.up{level}_length": held[above, LENGTH] / count[above],
            f"links.up{level}_density": link_density[above],
        }
        if level < 2:
            columns |= {
                f"container.up{level}_images": held[above, IMAGES] / count[above],
                f"links.up{level}_count": held[above, LINK_COUNT] / count[above],
                f"container.up{level}_punctuation": held[above, PUNCTUATION] / (held[above, PIECES] + 1),
                f"container.up{level}_children": siblings[above],
            }
    return columns


def pattern_columns(structure: Structure, texts: Columns, title: int) -> Columns:
    """Posts, comments and cards repeat: dates, the same few labels, and one path under many parents."""
    dated = np.asarray(texts["wording.dated"])
    repeated = np.where(np.asarray(texts["repeats.copies"]) > 2, np.sign(structure.lengths), 0)
    parents = structure.ancestors[0]
    records, record = np.unique(structure.paths * len(structure.stops) + parents, return_inverse=True)
    dates = np.cumsum(dated)
    return {
        "repeats.dates_around": window(dated, 4, 4),
        "repeats.dates_since_title": dates - dates[max(title, 0)],
        "repeats.around": window(repeated, 3, 3),
        **{f"repeats.up{level}": mean for level, mean in enumerate(structure.means(repeated)[:2])},
        "repeats.record": record - np.searchsorted(records // len(structure.stops), structure.paths),
        "order.place_in_parent": np.arange(len(parents)) - structure.firsts[parents],
    }


def block_columns(layout: Layout, density: Floats, visual: Floats) -> Columns:
    owner = layout.node_blocks()
    names = ["start", "stop", *_BLOCK_COLUMNS]
    starts, stops, *table = np.array([[getattr(block, name) for name in names] for block in layout.blocks])[owner].T
    index = np.arange(len(owner))
    return {
        **{f"{family}.block_{name}": own for (name, family), own in zip(_BLOCK_COLUMNS.items(), table, strict=True)},
        "order.block_before": index - starts,
        "order.block_after": stops - 1 - index,
        "container.density_rule": density[owner],
        "block.visual_rule": visual[owner],
        "block.importance": importances(layout)[owner],
    }
