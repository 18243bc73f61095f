"""Features of how a node looks: its position, its font, and the boxes around it."""

import re
from functools import lru_cache

import numpy as np

from blocks.layout import LINK_LENGTH, Floats, Layout
from scoring.features.columns import Columns, FeatureTable, shifted
from scoring.features.structure import NO_HINT, Structure

FRAMES = ("fixed", "absolute", "floated", "bordered", "flex", "shaded", "narrow")

_MIN_CSS_RULES = 30
_DEFAULT_LINK_COLOR = "rgb(0, 0, 238)"
_RGB = re.compile(r"rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?")
_COLUMN_PX = 512  # the unit of places across the page, which as pixels would be read on a logarithmic scale
_ICON_PX, _FLUSH_PX = 60, 4
_NARROW_SHARE = 0.45  # of its parent's width


@lru_cache(maxsize=1 << 12)
def _tone(color: str) -> tuple[float, float, float]:
    """The lightness, colourfulness and opacity of a computed colour, each from 0 to 1."""
    match = _RGB.match(color)
    if not match:
        return 0.5, 0, 0.5
    red, green, blue = (int(channel) / 255 for channel in match.groups()[:3])
    return 0.3 * red + 0.59 * green + 0.11 * blue, max(red, green, blue) - min(red, green, blue), float(match[4] or 1)


def read_frames(layout: Layout, structure: Structure) -> Floats:
    """For each element, which of `FRAMES` set it apart from its parent."""
    tree, backgrounds = layout.tree, dict[str, int]()
    styles, widths = np.array([(element.style, element.width) for element in tree.elements]).T
    table = np.array([
        (
            style.position in ("fixed", "sticky"), style.position == "absolute", style.floated, style.bordered,
            "flex" in style.display or "grid" in style.display,
            backgrounds.setdefault(style.background, len(backgrounds)), not inline,
        )
        for style, inline in zip(tree.styles, tree.inline_styles, strict=True)
    ], dtype=np.float64)[styles]  # fmt: skip
    table[:, 5] = table[:, 5] != table[structure.parents, 5]
    table[:, 6] *= widths < _NARROW_SHARE * widths[structure.parents]
    return table


def look_columns(layout: Layout, structure: Structure, frames: Floats, title: int) -> Columns:
    tree, snapshot = layout.tree, layout.tree.snapshot
    x, y, width, height = np.array([node.box for node in layout.nodes], dtype=np.float64).T
    colors: dict[str, int] = {}
    table = np.array([
        (
            style.font_size, style.font_weight, colors.setdefault(style.color, len(colors)),
            colors.setdefault(style.background, len(colors)), style.align == "center", style.italic,
            *_tone(style.color), *_tone(style.background),
        )
        for style in snapshot.styles
    ])  # fmt: skip
    leads = [tree.elements[measure.lead].style for measure in layout.measures]
    size, weight, color, background, centred, italic, *tones = table[leads].T
    light, vivid, opaque, back_light, back_vivid, covers = tones
    back_light = back_light * covers + 1 - covers
    framed = structure.inherit(np.where(frames > 0, structure.shares[:, None], NO_HINT), np.minimum)[structure.elements]
    link_colors = [tree.style(m.lead).color for m in layout.measures if m.link_length == m.length > 0]
    bare = snapshot.css_rules < _MIN_CSS_RULES or 2 * link_colors.count(_DEFAULT_LINK_COLOR) > len(link_colors)

    lengths, prose = structure.lengths, structure.prose
    fonts = np.unique((size * 1000 + weight) * 4096 + color, return_inverse=True)[1]
    looks = np.unique((fonts * 4096 + background) * 16384 + width, return_inverse=True)[1]
    alike, alike_length = np.bincount(looks), np.bincount(looks, lengths)
    under_image = (shifted(lengths, -1) == 0) & (shifted(height, -1) > _ICON_PX)
    return {
        "box.styled": not bare,
        "position.x": x / _COLUMN_PX,
        "position.y": y,
        "position.width": width / _COLUMN_PX,
        "position.height": height,
        "position.off_centre": np.abs(x + width / 2 - tree.elements[0].width / 2) / _COLUMN_PX,
        "position.height_share": y / max(snapshot.height, 1),
        "position.from_bottom": (y + height).max() - y - height,
        "position.right_of_title": x - x[title] if title >= 0 else np.nan,
        "position.below_title": y - y[title] if title >= 0 else np.nan,
        "position.overlap_with_title": overlap(x, width, x[title], width[title]) if title >= 0 else np.nan,
        "position.step_before": x - shifted(x, -1),
        "position.step_after": shifted(x, 1) - x,
        "box.under_image": under_image,
        "box.as_wide_as_image": under_image & (np.abs(width - shifted(width, -1)) < _FLUSH_PX),
        "box.lines": height / np.maximum(size, 1),
        "box.gap_above": y - shifted(y + height, -1),
        "box.gap_below": shifted(y, 1) - y - height,
        "id.background": background,
        "box.lightness": back_light,
        "box.vividness": back_vivid * covers,
        **{f"box.{name}": column for name, column in zip(FRAMES, framed.T, strict=True)},
        "font.size": size,
        "font.weight": weight,
        "id.color": color,
        "font.contrast": np.abs(light - back_light) * opaque,
        "font.vividness": vivid,
        "font.centred": centred,
        "font.italic": italic,
        "font.size_to_title": size / max(size[title], 1) if title >= 0 else np.nan,
        "id.font": fonts,
        "id.look": looks,
        "font.look_nodes": alike[looks],
        "font.look_length": (alike_length / alike)[looks],
        "font.look_prose": np.bincount(looks, prose)[looks] / max(prose.sum(), 1),
        "font.look_link_density": (np.bincount(looks, layout.sums[:, LINK_LENGTH]) / (alike_length + 1))[looks],
    }


def overlap(x: Floats, width: Floats, other_x: float, other_width: float) -> Floats:
    """The share of each width that lies over the other; negative for one that stands beside it."""
    return np.asarray((np.minimum(x + width, other_x + other_width) - np.maximum(x, other_x)) / np.maximum(width, 1))


def column_columns(table: FeatureTable, weights: Floats) -> Columns:
    """Place and look relative to the main column and to the body text, as `weights` locate them."""
    x, width = (np.rint(table[name].astype(np.float64) * _COLUMN_PX) for name in ("position.x", "position.width"))
    font_size = table["font.size"].astype(np.float64)
    weights = weights / weights.sum()

    def shares(values: Floats) -> tuple[Floats, float]:
        distinct, groups = np.unique(values, return_inverse=True)
        sums = np.bincount(groups, weights)
        return sums[groups].astype(np.float64), float(distinct[sums.argmax()])

    def share(name: str) -> Floats:
        groups = table[name].astype(np.intp)
        return np.bincount(groups, weights)[groups].astype(np.float64)

    (left_share, left), (right_share, right), (size_share, size) = shares(x), shares(x + width), shares(font_size)
    column = max(right - left, 1)
    return {
        "position.left_share": left_share,
        "position.right_share": right_share,
        "position.indent": (x - left) / column,
        "position.relative_width": width / column,
        "position.overlap": overlap(x, width, left, column),
        "font.size_share": size_share,
        "font.relative_size": font_size / max(size, 1),
        "font.color_share": share("id.color"),
        "font.look_share": share("id.look"),
        "box.background_share": share("id.background"),
    }
