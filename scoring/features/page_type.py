"""Features of the whole page that tell one type of page from another."""

from typing import get_args

import numpy as np

from blocks.layout import Floats
from blocks.stages import PageType
from scoring.features.columns import Columns
from scoring.features.hints import HINT_COLUMNS
from scoring.features.page_features import Features

PAGE_TYPES: tuple[PageType, ...] = get_args(PageType)
PROSE_TYPES: tuple[PageType, ...] = ("article", "documentation")

_PAGE_COLUMNS = (
    "page.nodes",
    "page.length",
    "page.prose",
    "page.link_density",
    "box.styled",
    "order.prose_before_dated_run",
)
_PROFILED_COLUMNS = (
    "links.density", "wording.dated", "wording.priced", "repeats.copies", "repeats.path_parents",
    "repeats.dates_around", "repeats.around", "container.up0_nodes", "container.up1_nodes", "container.up0_images",
    "container.up1_images", "container.in_best", "container.sibling_prose", "links.up0_count", "links.up1_density",
    "position.relative_width", "position.left_share", "position.width", "position.x",
    "font.centred", "font.look_share", "box.background_share", "order.from_heading",
    "order.from_title", "topic.title_words",
    "order.comment_headings", "repeats.like_opening", "repeats.run_records", "repeats.run_dates", "repeats.run_images",
    "repeats.record_unlinked", "wording.action_cue", "wording.byline_cue",
)  # fmt: skip


def type_columns(features: Features, tokens: Floats, scores: Floats) -> Columns:
    """`tokens` has the lexicon's values for `features.typical`, a column a type. `scores` locate the content."""
    lengths, levels = features.structure.lengths, features["tags.level"]
    weights = scores * np.sqrt(lengths) + 1e-6
    weights /= weights.sum()
    columns: Columns = {name: float(features[name][0]) for name in _PAGE_COLUMNS}
    sources = ("topic.declared", "wording.text", "names.classes")
    for source, values in zip(sources, np.split(tokens, np.cumsum(features.typical.sizes)[:-1]), strict=True):
        # Divided by the length of all the evidence, so that a long page is no surer than a short one.
        leaning = values.sum(axis=0) / np.sqrt((values**2).sum() + 0.01)
        mean = values.sum(axis=0) / (np.abs(values).sum() + 0.1)
        for name, row in (("leaning", leaning), ("mean", mean), ("most", values.max(axis=0, initial=0))):
            columns |= {f"{source}_{name}{number}": value for number, value in enumerate(row.tolist())}
    kinds = np.bincount(features["tags.kind"].astype(np.intp), weights, 8)
    opening = int(np.searchsorted(np.cumsum(weights), 0.1))
    linked = features["links.density"] > 0.5
    return columns | {
        **dict(zip(HINT_COLUMNS, (weights @ (features.structure.hints < 0.95)).tolist(), strict=True)),
        **{f"tags.kind{kind}": share for kind, share in enumerate(kinds.tolist())},
        **{f"{name}_mean": float(weights @ features[name]) for name in _PROFILED_COLUMNS},
        **{f"text.under_{size}": weights[lengths < size].sum() for size in (30, 100, 300)},
        "text.cut_short": weights[features["text.ending"] == 5].sum(),
        "text.content": scores @ lengths,
        "text.content_share": scores @ lengths / max(lengths.sum(), 1),
        "text.doubt": weights @ (1 - scores),
        "wording.dates": features["wording.dated"].sum(),
        "wording.prices": features["wording.priced"].sum(),
        "tags.headings": float((levels > 0).sum()),
        "links.headings": float(((levels > 0) & linked).sum()),
        "links.content_headings": weights[(levels > 0) & linked].sum(),
        "links.anchors": float((features["links.kind"] == 1).sum()),
        "links.before_content": linked[:opening].sum() / max(opening, 1),
        "repeats.best_path": features["repeats.path_prose"].max(),
        "text.title_length": lengths[features.title] if features.title >= 0 else np.nan,
        "order.title_to_content": np.searchsorted(np.cumsum(weights), 0.2) - features.title,
    }
