"""What the model is told about each node: its text, densities, place in the tree, and layout."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import get_args
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from blocks.layout import IMAGES, LENGTH, LINK_COUNT, LINK_LENGTH, PIECES, PUNCTUATION, Floats, Layout, densities
from blocks.records import BOLD, ITALIC, Kind, Metadata, Node
from blocks.text import CJK
from scoring.hints import HINTS
from scoring.rules import importances
from scoring.structure import Bags, Structure, read_structure

Columns = dict[str, Floats | NDArray[np.generic] | float]
LAYOUT = "layout_"  # the prefix of every feature that needs a rendered page

_KINDS = {kind: number for number, kind in enumerate(get_args(Kind))}
_HOLDERS = {tag: number for number, tag in enumerate("p div li td span a section dd dt summary".split(), 1)}
_ENDINGS = {
    **dict.fromkeys(".。", 1),
    **dict.fromkeys('"”’»」)）', 2),
    **dict.fromkeys("!?！？", 3),
    ":": 4,
    "：": 4,
    "…": 5,
}
_TOKEN = re.compile(f"(?=([{CJK}]{{2}}))|([^\\W\\d{CJK}]+|0|[©|»›→$€£¥@#%·：])")
_DIGITS = re.compile(r"\d+")
_DATE = re.compile(r"\d{1,2}:\d\d|\d[-/.年]\d\d?[-/.月]\d|\d,? 20\d\d|20\d\d年")
_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_OPENING_CHARACTERS, _CJK_OPENING_CHARACTERS = 90, 30
_MIN_CSS_RULES = 30
_DEFAULT_LINK_COLOR = "rgb(0, 0, 238)"


@dataclass(frozen=True, slots=True)
class Features:
    """All that the model needs of a page. Training stores it, and extraction makes it afresh."""

    names: tuple[str, ...]
    values: NDArray[np.float32]  # node x name
    structure: Structure
    words: Bags  # that open each node
    declared: Bags  # one bag: the words of the page's address, title, declared types and body class
    title: int  # the node that is the headline, or -1

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.values[:, self.names.index(name)]


def stack(columns: Columns, rows: int) -> NDArray[np.float32]:
    values = np.empty((len(columns), rows), dtype=np.float32)
    for row, column in zip(values, columns.values(), strict=True):
        row[:] = column
    return values.T


def shifted(values: Floats, by: int) -> Floats:
    """Each node gets the value of the node `by` places later; -1 past either end."""
    result = np.full(len(values), -1.0)
    if by > 0:
        result[:-by] = values[by:]
    else:
        result[-by:] = values[:by]
    return result


def window(values: Floats, before: int, after: int) -> Floats:
    """The sum over nodes from `before` places earlier to `after` places later."""
    running = np.concatenate([[0], np.cumsum(values)])
    index = np.arange(len(values))
    return np.asarray(
        running[np.clip(index + after + 1, 0, len(values))] - running[np.clip(index - before, 0, len(values))]
    )


def read_features(layout: Layout, metadata: Metadata, density: Floats, visual: Floats) -> Features:
    """`density` and `visual` are the two rules' scores for each block."""
    structure = read_structure(layout)
    title = _find_title(layout, structure, metadata.title)
    columns = {
        **_text_columns(layout),
        **_order_columns(layout, structure, title),
        **_tree_columns(layout, structure),
        **_block_columns(layout, density, visual),
        **_layout_columns(layout, structure),
        **dict(zip(HINTS, structure.hints.T, strict=True)),
    }
    words = Bags.of([_opening_words(node.text) for node in layout.nodes])
    declared = Bags.of([_declared_words(layout)])
    return Features(tuple(columns), stack(columns, len(layout.nodes)), structure, words, declared, title)


def _words(text: str) -> tuple[int, ...]:
    return tuple({crc32((pair or word).encode()) for pair, word in _TOKEN.findall(_DIGITS.sub("0", text.lower()))})


def _opening_words(text: str) -> tuple[int, ...]:
    opening = text[:_OPENING_CHARACTERS]
    if len(opening.encode()) > 2 * len(opening):
        opening = opening[:_CJK_OPENING_CHARACTERS]
    # A short line is known best as a whole.
    whole = (crc32(b"=" + _DIGITS.sub("0", text.lower()).encode()),) if 0 < len(text) < 40 else ()
    return _words(opening) + whole


def _declared_words(layout: Layout) -> tuple[int, ...]:
    snapshot = layout.tree.snapshot
    meta = dict(snapshot.meta)
    body = next((element for element in snapshot.elements[:3] if element.tag == "body"), snapshot.elements[0])
    path = urlsplit(snapshot.url).path.strip("/")
    sources = {
        "path": f"{path[:60]} {'x' * min(path.count('/') + bool(path), 4)}",
        "title": snapshot.title[:100],
        "type": " ".join({name for script in snapshot.json_ld for name in _DECLARED_TYPE.findall(script)}),
        "og": f"{meta.get('og:type', '')} {meta.get('generator', '')[:20]}",
        "meta": " ".join({name.partition(":")[0] for name in meta}),
        "body": body.attrs.get("class", "")[:300],
    }
    return tuple({crc32(source.encode(), word) for source, text in sources.items() for word in _words(text)})


def _find_title(layout: Layout, structure: Structure, title: str | None) -> int:
    """The most prominent node that says what the title says; failing that, the page's only h1."""
    wanted = "".join((title or "").lower().split())
    best, best_rank = -1, (False, False, False, 0.0)
    for index, node in enumerate(layout.nodes):
        if not wanted or node.kind == "code" or not 0.6 * len(wanted) <= len(node.text) <= 1.7 * len(wanted) + 8:
            continue
        said = "".join(node.text.lower().split())
        if (said in wanted and len(said) > 0.6 * len(wanted)) or (wanted in said and len(wanted) > 0.8 * len(said)):
            size = layout.tree.style(layout.measures[index].lead).font_size
            rank = (True, node.level == 1, node.kind == "heading", size)
            if rank > best_rank:
                best, best_rank = index, rank
    if best >= 0:
        return best
    headlines = [index for index, node in enumerate(layout.nodes) if node.level == 1 and structure.unlinked[index]]
    return headlines[0] if len(headlines) == 1 else -1


def _link_kind(node: Node) -> int:
    link = next((run.link for run in node.runs if run.link is not None), None)
    if link is None:
        return 0
    return 1 if link.startswith(("#", "javascript")) else 2 if not link.startswith("http") else 3


def _text_columns(layout: Layout) -> Columns:
    nodes, elements, snapshot = layout.nodes, layout.tree.elements, layout.tree.snapshot
    copies = Counter(node.hash for node in nodes)
    firsts = {node.hash: index for index, node in reversed(list(enumerate(nodes)))}
    description = next((text for name, text in snapshot.meta if name.endswith("description")), "")
    topic = snapshot.title.lower()
    rows = []
    for index, (node, measure) in enumerate(zip(nodes, layout.measures, strict=True)):
        text, head, runs = node.text, node.text[:80], node.runs
        rows.append((
            _KINDS[node.kind], node.level, _HOLDERS.get(elements[measure.holder].tag, 0), len(node.nesting),
            5 if text.endswith("...") else _ENDINGS.get(text[-1:], 0),
            len(_DIGITS.sub("", head)) / (len(head) or 1), head.isupper() + 2 * head.istitle() - head[:1].islower(),
            bool(_DATE.search(head)), text.count("\n"), copies[node.hash], firsts[node.hash] < index, _link_kind(node),
            runs[0].marks & (BOLD | ITALIC) if runs else 0, runs[-1].marks & (BOLD | ITALIC) if runs else 0,
            (runs[0].link is not None) + 2 * (runs[-1].link is not None) if runs else 0,
            len(text) > 25 and (text[:25] in description or (len(description) > 25 and description[:25] in text)),
            len(text) > 3 and head.lower() in topic,
        ))  # fmt: skip
    names = (
        "kind level holder nesting ending wordy case dated breaks copies is_copy link_kind first_look last_look "
        "link_edges in_description in_title"
    ).split()
    sums = layout.sums
    text_density, _, link_density, com_density = densities(sums)
    return {
        **dict(zip(names, np.array(rows, dtype=np.float32).T, strict=True)),
        "length": sums[:, LENGTH],
        "punctuation": sums[:, PUNCTUATION],
        "punctuation_rate": sums[:, PUNCTUATION] / (sums[:, LENGTH] + 1),
        "links": sums[:, LINK_COUNT],
        "text_density": text_density,
        "link_density": link_density,
        "com_density": com_density,
    }


def _order_columns(layout: Layout, structure: Structure, title: int) -> Columns:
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


def _tree_columns(layout: Layout, structure: Structure) -> Columns:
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


def _block_columns(layout: Layout, density: Floats, visual: Floats) -> Columns:
    owner = layout.node_blocks()
    names = "start stop text_length text_density link_density com_density path_importance".split()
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


def _layout_columns(layout: Layout, structure: Structure) -> Columns:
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
    shares = structure.below(structure.lengths) / max(structure.lengths.sum(), 1)
    framed = structure.inherit(np.where(table[element_styles, 5:] > 0, shares[:, None], 2), np.minimum)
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
