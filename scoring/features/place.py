"""Features of where a node stands: in the reading order, in the tree, in its block and on the rendered page."""

import numpy as np

from blocks.layout import IMAGES, LENGTH, LINK_COUNT, LINK_LENGTH, PIECES, PUNCTUATION, Floats, Layout, densities
from scoring.features.columns import LAYOUT, Columns, shifted, window
from scoring.features.structure import Structure
from scoring.rules import importances

_MIN_CSS_RULES = 30
_DEFAULT_LINK_COLOR = "rgb(0, 0, 238)"


def order_columns(layout: Layout, structure: Structure, title: int) -> Columns:
    lengths, unlinked, index = structure.lengths, structure.unlinked, np.arange(len(layout.nodes))
    prose = unlinked * (unlinked > 80)
    before = (np.cumsum(prose) - prose) / max(prose.sum(), 1)
    linked = densities(layout.sums)[2]
    levels = np.array([node.level for node in layout.nodes], dtype=np.float64)
    heading = np.maximum.accumulate(np.where(levels > 0, index, 0))
    hrs = [at for at, element in enumerate(layout.tree.elements) if element.tag == "hr"]
    ruled = np.searchsorted(hrs, structure.elements)
    columns: Columns = {
        "place": index / len(index),
        "prose_before": before,
        "from_title": index - title if title >= 0 else np.nan,
        "prose_from_title": before - before[title] if title >= 0 else np.nan,
        "from_heading": index - heading,
        "heading_level": levels[heading],
        "after_rule": np.diff(ruled, prepend=0),
        "rules_after": len(hrs) - ruled,
        "page_nodes": len(index),
        "page_length": lengths.sum(),
        "page_prose": prose.sum(),
        "page_link_density": 1 - unlinked.sum() / max(lengths.sum(), 1),
    }
    for by in (-1, 1):
        columns |= {
            f"length{by:+}": shifted(lengths, by),
            f"link_density{by:+}": shifted(linked, by),
            f"level{by:+}": shifted(levels - layout.sums[:, IMAGES], by),
            f"same_path{by:+}": shifted(structure.paths.astype(np.float64), by) == structure.paths,
        }
    return columns | {"prose_behind": window(prose, 5, -1), "prose_ahead": window(prose, -1, 5)}


def tree_columns(layout: Layout, structure: Structure) -> Columns:
    sums, unlinked, paths = layout.sums, structure.unlinked, structure.paths
    prose = unlinked * (unlinked > 80)
    total = max(prose.sum(), 1)
    held = layout.subtree_sums(np.column_stack([sums, np.ones(len(sums)), prose]))
    count, held_prose = held[:, -2], held[:, -1]
    link_density = densities(held)[2]
    siblings = np.bincount(structure.parents, minlength=len(count))
    # The element whose own children hold the most prose is the classic guess at an article's container.
    nursery = np.bincount(structure.ancestors[0], prose, len(count))
    best = int(nursery.argmax())
    on_path = np.bincount(paths)
    columns: Columns = {
        "depth": structure.depths[structure.elements] - structure.depths[best],
        "sibling_prose": nursery[structure.ancestors[0]] / max(nursery[best], 1),
        "in_best": structure.within(best),
        "by_best": structure.within(int(structure.parents[structure.parents[best]])),
        "side_of_best": np.sign(structure.elements - best) * ~structure.within(best),
        "path_nodes": on_path[paths],
        "path_prose": np.bincount(paths, prose)[paths] / total,
        "path_length": (np.bincount(paths, structure.lengths) / on_path)[paths],
        "path_link_density": (np.bincount(paths, sums[:, LINK_LENGTH]) / (np.bincount(paths, structure.lengths) + 1))[
            paths
        ],
        "path_parents": np.bincount(np.unique(paths * len(count) + structure.ancestors[0]) // len(count))[paths],
    }
    for level, above in enumerate(structure.ancestors):
        columns |= {
            f"up{level}_nodes": count[above],
            f"up{level}_prose": held_prose[above] / total,
            f"up{level}_length": held[above, LENGTH] / count[above],
            f"up{level}_link_density": link_density[above],
        }
        if level < 2:
            columns |= {
                f"up{level}_images": held[above, IMAGES] / count[above],
                f"up{level}_linked_nodes": held[above, LINK_COUNT] / count[above],
                f"up{level}_punctuation": held[above, PUNCTUATION] / (held[above, PIECES] + 1),
                f"up{level}_children": siblings[above],
            }
    return columns


def pattern_columns(structure: Structure, texts: Columns, title: int) -> Columns:
    """Posts, comments and cards repeat: dates, the same few labels, and one path under many parents."""
    dated = np.asarray(texts["dated"])
    repeated = np.where(np.asarray(texts["copies"]) > 2, np.sign(structure.lengths), 0)
    parents = structure.ancestors[0]
    records, record = np.unique(structure.paths * len(structure.stops) + parents, return_inverse=True)
    dates = np.cumsum(dated)
    return {
        "dates_around": window(dated, 4, 4),
        "dates_since_title": dates - dates[max(title, 0)],
        "repeats_around": window(repeated, 3, 3),
        **{f"up{level}_repeats": mean for level, mean in enumerate(structure.means(repeated)[:2])},
        "record": record - np.searchsorted(records // len(structure.stops), structure.paths),
        "place_in_parent": np.arange(len(parents))
        - np.searchsorted(np.maximum.accumulate(structure.elements), parents),
    }


def block_columns(layout: Layout, density: Floats, visual: Floats) -> Columns:
    owner = layout.node_blocks()
    names = ["start", "stop", "text_length", "text_density", "link_density", "com_density", "path_importance"]
    table = np.array([[getattr(block, name) for name in names] for block in layout.blocks])[owner].T
    index = np.arange(len(owner))
    return {
        **{f"block_{name}": column for name, column in zip(names[2:], table[2:], strict=True)},
        "block_before": index - table[0],
        "block_after": table[1] - 1 - index,
        "density_rule": density[owner],
        f"{LAYOUT}visual_rule": visual[owner],
        f"{LAYOUT}importance": importances(layout)[owner],
    }


def layout_columns(layout: Layout, structure: Structure) -> Columns:
    tree, snapshot = layout.tree, layout.tree.snapshot
    x, y, width, height = np.array([node.box for node in layout.nodes], dtype=np.float64).T
    element_styles = np.array([element.style for element in tree.elements])
    leads = element_styles[[measure.lead for measure in layout.measures]]
    colors: dict[str, int] = {}
    table = np.array([
        (
            style.font_size, style.font_weight, colors.setdefault(style.color, len(colors)),
            colors.setdefault(style.background, len(colors)), style.align == "center",
            style.position in ("fixed", "sticky"), style.position == "absolute", style.floated, style.bordered,
            "flex" in style.display or "grid" in style.display,
        )
        for style in snapshot.styles
    ])  # fmt: skip
    size, weight, color, background, centred = table[leads, :5].T
    framed = structure.inherit(np.where(table[element_styles, 5:] > 0, structure.shares[:, None], 2), np.minimum)
    link_colors = [tree.style(m.lead).color for m in layout.measures if m.link_length == m.length > 0]
    bare = snapshot.css_rules < _MIN_CSS_RULES or 2 * link_colors.count(_DEFAULT_LINK_COLOR) > len(link_colors)
    columns: Columns = {
        "styled": not bare,
        "x": x,
        "y": y,
        "width": width,
        "line_height": height / np.maximum(size, 1),
        "height_share": y / max(snapshot.height, 1),
        "gap_above": y - shifted(y + height, -1),
        "gap_below": shifted(y, 1) - y - height,
        "font_size": size,
        "font_weight": weight,
        "color": color,
        "background": background,
        "centred": centred,
        **dict(zip(("fixed", "absolute", "floated", "bordered", "flex"), framed[structure.elements].T, strict=True)),
    }
    return {LAYOUT + name: column for name, column in columns.items()}
