"""Features that rest on something learned: the worth of a node's words, and its neighbours' first scores."""

import numpy as np

from blocks.layout import Floats
from scoring.features.columns import LAYOUT, Columns, shifted, window
from scoring.features.hints import HINTS
from scoring.features.lexicon import pool
from scoring.features.page import Features

_MAIN_SHARES = (0.5, 0.8, 0.95)
_PAGE_COLUMNS = ("page_nodes", "page_length", "page_prose", "page_link_density")
_PROFILED_COLUMNS = (
    "link_density",
    "dated",
    "copies",
    "path_parents",
    "up0_nodes",
    "up1_nodes",
    "up0_images",
    "up1_images",
)


def word_columns(features: Features, words: Floats, names: Floats) -> Columns:
    """`words` and `names` are the lexicons' values for each token of the page's texts and class names."""
    structure = features.structure
    totals, least, most = pool(words, features.words)
    means = totals / np.sqrt(features.words.sizes + 1)[:, None]
    mean, index = means[:, 0], np.arange(len(means))
    heading = (index - features["from_heading"]).astype(np.intp)
    later_heading = (features["level"] > 0) & (index > features.title)

    name_totals, name_least, name_most = pool(names, structure.names)
    named, owner = name_totals[:, 0], structure.elements
    # The names on a wrapper of the whole page say nothing about one part of it.
    local, nearby = (structure.shares[:, None] < share for share in (0.9, 0.4))
    lows = np.hstack([name_least[:, :1] * local, name_totals[:, :1] * local, name_totals * nearby])
    highs = np.hstack([name_most[:, :1] * local, name_totals * nearby])
    inherited = structure.inherit(np.hstack([lows, -highs]), np.minimum)[owner]
    return {
        **{f"words{kind}": column for kind, column in enumerate(means.T)},
        **{f"heading_words{kind}": column for kind, column in enumerate(means[heading].T)},
        **{f"up{level}_words": column for level, column in enumerate(structure.means(mean)[:3])},
        **{f"names{number}": column for number, column in enumerate(inherited.T)},
        "words_least": least[:, 0],
        "words_most": most[:, 0],
        "words-1": shifted(mean, -1),
        "words+1": shifted(mean, 1),
        "words_behind": window(mean, 6, -1),
        "words_ahead": window(mean, -1, 6),
        "worst_heading_so_far": np.minimum.accumulate(mean * later_heading),
        "own_names": named[owner] + named[structure.parents[owner]],
        "up0_names": named[structure.ancestors[0]],
        "up1_names": named[structure.ancestors[1]],
    }


def first_guess(features: Features) -> Floats:
    """A rough weight of content for each node, before any model has looked."""
    structure = features.structure
    framing = structure.has("<nav>", "<footer>", "<aside>", "footer", "navigation", "dialog", "<dialog>", under=0.6)
    return np.asarray(structure.unlinked * ~framing + 1e-3)


def page_columns(features: Features, declared: Floats) -> Columns:
    """What tells one type of page from another. `declared` has the lexicon's values, a column for each type."""
    structure, weights = features.structure, first_guess(features)
    weights = weights / weights.sum()
    hinted = structure.hints < 0.95
    evidence = declared.sum(axis=0) / np.sqrt(len(declared) + 1)
    lengths = structure.lengths
    return {
        **{name: float(features[name][0]) for name in _PAGE_COLUMNS},
        **{f"declared{number}": value for number, value in enumerate(evidence)},
        **{f"declared_most{number}": value for number, value in enumerate(declared.max(axis=0, initial=0))},
        **{f"text_in_{hint}": value for hint, value in zip(HINTS, weights @ hinted, strict=True)},
        **{f"kind{kind}": weights[features["kind"] == kind].sum() for kind in range(8)},
        **{f"mean_{name}": float(weights @ features[name]) for name in _PROFILED_COLUMNS},
        **{f"under_{size}": weights[lengths < size].sum() for size in (30, 100, 300)},
        "dated_nodes": features["dated"].sum(),
        "headings": float((features["level"] > 0).sum()),
        "linked_headings": float(((features["level"] > 0) & (features["link_density"] > 0.5)).sum()),
        "best_container": float(weights @ features["in_best"]),
        "best_path": features["path_prose"].max(),
        "title_length": lengths[features.title] if features.title >= 0 else np.nan,
    }


def context_columns(features: Features, scores: Floats) -> Columns:
    """What the first stage's `scores` say about each node's surroundings."""
    structure = features.structure
    weights = np.sqrt(structure.lengths)
    mass = scores * structure.lengths
    total = max(mass.sum(), 1)
    index = np.arange(len(scores))
    texts = np.flatnonzero(structure.lengths > 0)
    columns: Columns = {
        "score": scores,
        "odds": np.log((scores + 0.002) / (1.002 - scores)),
        "score_of_best": scores / max(scores.max(), 1e-3),
        "content": total,
        "content_share": total / max(structure.lengths.sum(), 1),
        "content_before": (np.cumsum(mass) - mass) / total,
        "content_after": total - np.cumsum(mass),
        "content_behind": np.cumsum(mass) - mass,
    }
    for by in (-2, -1, 1, 2):
        column = np.full(len(scores), -1.0)
        column[texts] = shifted(scores[texts], by)
        columns[f"score{by:+}"] = column
    for name, before, after in (("behind", 4, -1), ("ahead", -1, 4), ("around", 12, 12)):
        columns[f"score_{name}"] = window(scores * weights, before, after) / (window(weights, before, after) + 1)

    sure = (scores > 0.6) & (structure.lengths > 50)
    last = np.maximum.accumulate(np.where(sure, index, -1))
    following = np.minimum.accumulate(np.where(sure, index, len(index))[::-1])[::-1]
    noise = np.concatenate([[0], np.cumsum(structure.lengths - mass)])
    heading = (index - features["from_heading"]).astype(np.intp)
    for name, groups in (("path", structure.paths), ("section", heading)):
        sums, sizes = np.bincount(groups, scores * weights), np.bincount(groups, weights)
        columns[f"{name}_score"] = (sums[groups] - scores * weights + 0.1 * scores) / (sizes[groups] - weights + 0.1)
        columns[f"{name}_content"] = np.bincount(groups, mass)[groups] / total
    columns |= {
        "heading_score": scores[heading],
        "since_sure": np.where(last >= 0, index - last, np.nan),
        "until_sure": np.where(following < len(index), following - index, np.nan),
        "noise_from_title": noise[index] - noise[features.title] if features.title >= 0 else np.nan,
        "noise_from_middle": noise[index] - noise[min(np.searchsorted(np.cumsum(mass), total / 2), len(index))],
    }
    return columns | _container_columns(features, scores, mass / total) | column_columns(features, mass * scores + 1e-6)


def _container_columns(features: Features, scores: Floats, shares: Floats) -> Columns:
    structure = features.structure
    weights = np.sqrt(structure.lengths)
    held = structure.below(shares)
    mean = structure.below(scores * weights) / (structure.below(weights) + 0.1)
    columns: Columns = {}
    for level, above in enumerate(structure.ancestors):
        columns |= {f"up{level}_score": mean[above], f"up{level}_content": held[above]}
    for share in _MAIN_SHARES:
        main = int(np.flatnonzero(held >= min(share, held[0]) - 1e-9)[-1])
        inside = structure.within(main)
        below = structure.depths[structure.elements] - structure.depths[main]
        columns[f"depth_in_main{share}"] = np.where(inside, below, np.where(structure.elements < main, -1, -2))
        if share == _MAIN_SHARES[0]:
            # The branch of a node is its highest ancestor that does not hold the main container.
            spine = structure.above(main)
            branch = structure.nearest(spine[structure.parents] & ~spine)
            columns |= {
                "branch_score": mean[branch],
                "branch_content": held[branch],
                "branch_height": structure.depths[main] - structure.depths[branch],
                "branch_nodes": np.bincount(branch)[branch],
            }
    if features.title >= 0:
        spine = structure.above(structure.elements[features.title])
        shared = structure.nearest(spine)
        nearest = np.flatnonzero(spine & (held >= min(0.25, held[0]) - 1e-9))[-1]
        return columns | {
            "content_with_title": held[shared],
            "beyond_title": structure.depths[nearest] - structure.depths[shared],
        }
    return columns | {"content_with_title": np.nan, "beyond_title": np.nan}


def column_columns(features: Features, weights: Floats) -> Columns:
    """Place and look relative to the main column and to the body text, as `weights` locate them."""
    x, width, y = (features[LAYOUT + name].astype(np.float64) for name in ("x", "width", "y"))

    def shares(values: Floats) -> tuple[Floats, float]:
        distinct, groups = np.unique(values, return_inverse=True)
        sums = np.bincount(groups, weights) / weights.sum()
        return sums[groups], float(distinct[sums.argmax()])

    (left_share, left), (right_share, right) = shares(x), shares(x + width)
    size_share, size = shares(features[f"{LAYOUT}font_size"].astype(np.float64))
    column = max(right - left, 1)
    columns: Columns = {
        "left_share": left_share,
        "right_share": right_share,
        "indent": (x - left) / column,
        "relative_width": width / column,
        "overlap": (np.minimum(x + width, right) - np.maximum(x, left)) / np.maximum(width, 1),
        "size_share": size_share,
        "relative_size": features[f"{LAYOUT}font_size"] / max(size, 1),
        "color_share": shares(features[f"{LAYOUT}color"].astype(np.float64))[0],
        "background_share": shares(features[f"{LAYOUT}background"].astype(np.float64))[0],
        "below_title": y - y[features.title] if features.title >= 0 else np.nan,
    }
    return {LAYOUT + name: values for name, values in columns.items()}
