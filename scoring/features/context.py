"""Features of a node that rest on the survey's scores: its neighbours', its containers' and its likes'."""

import numpy as np

from blocks.layout import Floats, Ints
from scoring.features.columns import Columns, running, shifted, window
from scoring.features.look import column_columns
from scoring.features.page import Features

_MAIN_SHARES = (0.5, 0.8, 0.95)


def others_mean(groups: Ints, scores: Floats, weights: Floats) -> Floats:
    """The mean score of the other members of each one's group; its own score if it is alone."""
    sums, sizes = np.bincount(groups, scores * weights), np.bincount(groups, weights)
    return np.asarray((sums[groups] - scores * weights + 0.1 * scores) / (sizes[groups] - weights + 0.1))


def context_columns(features: Features, words: Floats, scores: Floats) -> Columns:
    """`words` has the lexicon's values for each token of the page's texts."""
    structure = features.structure
    weights = np.sqrt(structure.lengths)
    mass = scores * structure.lengths
    total = max(mass.sum(), 1)
    before = running(mass)[:-1]
    index = np.arange(len(scores))
    texts = np.flatnonzero(structure.lengths > 0)
    columns: Columns = {
        "score.survey": scores,
        "score.odds": np.log((scores + 0.002) / (1.002 - scores)),
        "score.of_best": scores / max(scores.max(), 1e-3),
        "page.content": total,
        "page.content_share": total / max(structure.lengths.sum(), 1),
        "order.content_before": before / total,
        "order.content_after": total - before - mass,
        "order.content_behind": before,
        "topic.cohesion": _cohesion(features, words, scores),
    }
    for by in (-2, -1, 1, 2):
        column = np.full(len(scores), -1.0)
        column[texts] = shifted(scores[texts], by)
        columns[f"container.score{by:+}"] = column
    for name, behind, ahead in (("behind", 4, -1), ("ahead", -1, 4), ("around", 12, 12)):
        near = window(scores * weights, behind, ahead) / (window(weights, behind, ahead) + 1)
        columns[f"container.score_{name}"] = near

    sure = (scores > 0.6) & (structure.lengths > 50)
    last = np.maximum.accumulate(np.where(sure, index, -1))
    following = np.minimum.accumulate(np.where(sure, index, len(index))[::-1])[::-1]
    noise = running(structure.lengths - mass)
    heading = (index - features["order.from_heading"]).astype(np.intp)
    looks = features["font.look"].astype(np.intp)
    for name, groups in (("repeats.path", structure.paths), ("container.section", heading), ("font.look", looks)):
        columns[f"{name}_score"] = others_mean(groups, scores, weights)
        columns[f"{name}_content"] = np.bincount(groups, mass)[groups] / total
    columns |= {
        "repeats.field_score": others_mean(features["repeats.field"].astype(np.intp), scores, weights),
        "container.heading_score": scores[heading],
        "order.since_sure": np.where(last >= 0, index - last, np.nan),
        "order.until_sure": np.where(following < len(index), following - index, np.nan),
        "order.noise_from_title": noise[index] - noise[features.title] if features.title >= 0 else np.nan,
        "order.noise_from_middle": noise[index] - noise[np.searchsorted(before + mass, total / 2)],
    }
    main_column = column_columns(features.table, mass * scores + 1e-6, "")
    return columns | _container_columns(features, scores, mass / total) | main_column


def _cohesion(features: Features, words: Floats, scores: Floats) -> Floats:
    """The share of a node's rare words that other content of the page has too. A word is rare if no lexicon has it."""
    rare = words[:, 0] == 0
    owners = np.repeat(np.arange(len(scores)), features.words.sizes)[rare]
    tokens = np.unique(features.words.tokens[rare], return_inverse=True)[1]
    elsewhere = np.minimum(np.bincount(tokens, scores[owners])[tokens] - scores[owners], 1)
    return np.asarray(np.bincount(owners, elsewhere, len(scores)) / (np.bincount(owners, None, len(scores)) + 1))


def _container_columns(features: Features, scores: Floats, shares: Floats) -> Columns:
    structure = features.structure
    weights = np.sqrt(structure.lengths)
    held = structure.below(shares)
    mean = structure.below(scores * weights) / (structure.below(weights) + 0.1)
    columns: Columns = {}
    for level, above in enumerate(structure.ancestors):
        columns |= {f"container.up{level}_score": mean[above], f"container.up{level}_content": held[above]}
    for share in _MAIN_SHARES:
        main = int(np.flatnonzero(held >= min(share, held[0]) - 1e-9)[-1])
        below = structure.depths[structure.elements] - structure.depths[main]
        outside = np.where(structure.elements < main, -1, -2)
        columns[f"container.depth_in_main{share}"] = np.where(structure.within(main), below, outside)
        if share == _MAIN_SHARES[0]:
            # The branch of a node is its highest ancestor that does not hold the main container.
            spine = structure.above(main)
            branch = structure.nearest(spine[structure.parents] & ~spine)
            columns |= {
                "container.branch_score": mean[branch],
                "container.branch_content": held[branch],
                "container.branch_height": structure.depths[main] - structure.depths[branch],
                "container.branch_nodes": np.bincount(branch)[branch],
            }
    if features.title < 0:
        return columns | {"order.content_with_title": np.nan, "order.beyond_title": np.nan}
    spine = structure.above(structure.elements[features.title])
    shared = structure.nearest(spine)
    nearest = np.flatnonzero(spine & (held >= min(0.25, held[0]) - 1e-9))[-1]
    return columns | {
        "order.content_with_title": held[shared],
        "order.beyond_title": structure.depths[nearest] - structure.depths[shared],
    }
