"""Features of each region, and what the verdicts on regions then tell each node."""

from functools import cache

import numpy as np

from blocks.layout import Flags, Floats, Ints
from scoring.features.columns import MISSING, Columns, Table, running
from scoring.features.context import others_mean
from scoring.features.cues import CUE_COLUMNS
from scoring.features.hints import HINT_COLUMNS
from scoring.features.lexicon import pool
from scoring.features.look import FRAMES
from scoring.features.page import Features
from scoring.features.regions import CONTAINER
from scoring.features.wording import KINDS

# A region has the mean of these over its text, and these of its first node and of its last.
_AVERAGED = (
    "score.survey", "links.density", "links.slug", "text.length", "text.punctuation_rate", "text.wordy",
    "wording.dated", "wording.priced", "wording.mean0", "wording.mean1", "wording.mean2", "wording.least",
    "topic.described", "topic.in_declared_body", "topic.title_words", "topic.cohesion", "repeats.copies",
    "repeats.is_copy", "repeats.path_score", "repeats.path_content", "repeats.path_parents", "repeats.record",
    "repeats.run_records", "repeats.run_dates", "repeats.run_images", "repeats.run_share", *CUE_COLUMNS,
    "tags.in_opening_article", "repeats.like_opening", "font.like_opening", "order.comment_headings",
    "wording.branch_offer", "wording.branch_legal", "wording.branch_comment", "wording.branch_related",
    "wording.branch_notice",
    "tags.nesting", "tags.folded", "container.depth_in_main0.5", "container.depth_in_main0.8",
    "container.branch_height", "container.branch_score", "order.beyond_title", "order.content_with_title",
    "position.overlap", "position.overlap_with_title", "position.left_share", "position.right_share",
    "position.relative_width", "position.indent", "position.off_centre", "block.visual_rule", "font.relative_size",
    "font.size_share", "font.color_share", "font.look_share", "font.look_score", "font.contrast", "font.centred",
    "box.background_share", "box.lightness", "box.fixed", "box.narrow", "box.shaded",
    *(f"names.inherited{number}" for number in range(9)), "names.own",
)  # fmt: skip
_OF_FIRST = (
    "score.survey", "tags.kind", "tags.level", "text.length", "links.density", "wording.mean0", "wording.heading0",
    "wording.behind", "wording.worst_heading_so_far", "order.from_title", "order.content_before",
    "order.content_behind", "order.noise_from_title", "order.noise_from_middle", "order.since_sure",
    "container.score-1", "container.score_behind", "repeats.dates_since_title", "position.below_title",
    "position.height_share", "position.step_before", "box.gap_above", "box.after_rule", "font.size_to_title",
    "wording.related_cue", "wording.comment_cue", "wording.heading_related", "wording.heading_comment",
    "wording.heading_offer", "wording.heading_legal", "order.later_headlines", "font.relative_size",
    "order.prose_since_title", "order.after_opening", "order.comment_labels",
)  # fmt: skip
_OF_LAST = (
    "score.survey", "text.ending", "links.density", "wording.mean0", "wording.ahead", "order.from_title",
    "order.content_after", "order.until_sure", "container.score+1", "container.score_ahead", "position.from_bottom",
    "position.step_after", "box.gap_below",
)  # fmt: skip
_BODY_CANDIDATE_F1 = 0.3  # a region that would score less by the survey is not considered as the body


@cache
def _places(names: tuple[str, ...], wanted: tuple[str, ...]) -> Ints:
    return np.array([names.index(name) for name in wanted])


def region_table(features: Features, nodes: Table, names: Floats) -> Table:
    """`nodes` has each node's features with the survey's, and `names` the lexicon's values for class names."""
    regions, structure = features.regions, features.structure
    lengths, scores = structure.lengths, nodes["score.survey"].astype(np.float64)
    weights = np.sqrt(lengths)
    averaged = nodes.values[:, _places(nodes.names, _AVERAGED)].astype(np.float64)
    averaged = np.hstack([np.where(averaged > MISSING, averaged, -1), structure.hints < 0.9])
    means = regions.sums(averaged * weights[:, None]) / (regions.sums(weights) + 1e-3)[:, None]
    firsts = nodes.values[:, _places(nodes.names, _OF_FIRST)][regions.starts]
    lasts = nodes.values[:, _places(nodes.names, _OF_LAST)][regions.stops - 1]
    page_wide = tuple(name for name in nodes.names if name.startswith("page.") or name in ("box.styled", "names.known"))

    count, length, mass = regions.stops - regions.starts, regions.sums(lengths), regions.sums(scores * lengths)
    total, kinds = max(mass[0], 1), features["tags.kind"]
    mean = mass / (length + 1e-3)
    parent = regions.of_elements[
        np.where(regions.kinds == CONTAINER, structure.parents[regions.elements], regions.elements)
    ]
    # Siblings are alike if they begin with a node on the same path.
    opening = structure.paths[regions.starts]
    _, first_alike, alike = np.unique(
        (parent * (len(lengths) + 1) + opening) * 8 + regions.kinds, return_index=True, return_inverse=True
    )
    x, y = features["position.x"], features["position.y"]
    edges = np.column_stack([-x, -y, x + features["position.width"], y + features["position.height"], lengths, scores])
    left, top, right, bottom, longest, best = regions.extremes(edges, np.maximum).T
    width, height = right + left, bottom + top

    # What a container's wrappers add; they follow each other in the tree.
    wrappers = running(np.hstack([features.frames, pool(names, structure.names)[0]]))
    own = (wrappers[regions.inner + 1] - wrappers[regions.elements]) * (regions.kinds == CONTAINER)[:, None]
    own_names = (*(f"box.own_{frame}" for frame in FRAMES), *(f"names.region{kind}" for kind in range(3)))
    columns: Columns = {
        "container.kind": regions.kinds,
        "container.nodes": count,
        "container.depth": structure.depths[regions.elements],
        "text.region_length": length,
        "text.longest": longest,
        "text.prose_share": regions.sums(structure.prose) / (length + 1),
        "wording.offers": regions.sums(nodes["wording.offer_cue"].astype(np.float64)),
        "wording.notices": regions.sums(nodes["wording.legal_cue"].astype(np.float64)),
        "tags.images": regions.sums(lengths == 0) / count,
        "tags.headings": regions.sums(kinds == KINDS["heading"]) / count,
        "tags.captions": regions.means(kinds == KINDS["caption"], weights),
        "tags.tables_and_code": regions.means(kinds >= KINDS["table"], weights),
        "score.mean": mean,
        "score.best": best,
        "score.share": mass / total,
        "score.f1": 2 * mass / (length + total),
        "container.parent_score": (mass[parent] - mass + mean) / (np.abs(length[parent] - length) + 1),
        "container.parent_content": mass[parent] / total,
        "container.parent_f1": 2 * mass[parent] / (length[parent] + total),
        "container.share_of_parent": length / (length[parent] + 1),
        "order.in_parent": regions.starts - regions.starts[parent],
        "order.left_in_parent": regions.stops[parent] - regions.stops,
        "repeats.alike": np.bincount(alike)[alike],
        "repeats.after_first_alike": regions.starts - regions.starts[first_alike][alike],
        "repeats.alike_score": others_mean(alike, mean, np.sqrt(length)),
        "repeats.alike_content": np.bincount(alike, mass)[alike] / total,
        "position.region_width": width,
        "position.region_height": height,
        "position.width_of_parent": width / np.maximum(width[parent], 1),
        "position.height_of_parent": height / np.maximum(height[parent], 1),
        "position.area_share": width * height / max(width[0] * height[0], 1),
        "box.fill": length / np.maximum(width * height, 1) * 1000,
        **{name: float(nodes[name][0]) for name in page_wide},
    }
    table = Table.of(columns, len(count))
    labels = (
        *table.names,
        *own_names,
        *_suffixed(_AVERAGED + HINT_COLUMNS, "_mean"),
        *_suffixed(_OF_FIRST, "_first"),
        *_suffixed(_OF_LAST, "_last"),
    )
    return Table(labels, np.hstack([table.values, own, means, firsts, lasts], dtype=np.float32))


@cache
def _suffixed(names: tuple[str, ...], suffix: str) -> tuple[str, ...]:
    return tuple(name + suffix for name in names)


def body_candidates(table: Table) -> Flags:
    """The regions that might be the page's body."""
    f1 = table["score.f1"]
    return np.asarray(f1 >= min(_BODY_CANDIDATE_F1, f1.max()))


def verdict_columns(features: Features, shares: Floats, fits: Floats) -> Columns:
    """`shares` is how much of each region is content, and `fits` the F1 to expect if it alone were the document."""
    regions, structure = features.regions, features.structure
    index, body = np.arange(len(structure.lengths)), int(fits.argmax())
    best_fit, best_size = np.zeros((2, len(index)))
    for region in np.flatnonzero(fits)[np.argsort(fits[fits > 0], kind="stable")].tolist():
        best_fit[regions.starts[region] : regions.stops[region]] = fits[region]
        best_size[regions.starts[region] : regions.stops[region]] = shares[region]
    around = regions.of_elements[structure.ancestors]
    # The lowest and highest verdicts on the containers of a node, leaving out those that also hold the body.
    apart = (regions.starts > regions.starts[body]) | (regions.stops < regions.stops[body])
    bounds = np.where(apart[:, None], np.column_stack([shares, -shares]), 1)[regions.of_elements]
    least, most = structure.inherit(bounds, np.minimum)[structure.elements].T
    near = (shares[around[0]] + shares[regions.blocks]) / 2
    return {
        **{f"score.region_up{level}": shares[region] for level, region in enumerate(around)},
        "score.section": np.where(regions.sections > 0, shares[regions.sections], np.nan),
        "score.block": shares[regions.blocks],
        "score.record": np.where(regions.runs > 0, shares[regions.records], np.nan),
        "score.run": np.where(regions.runs > 0, shares[regions.runs], np.nan),
        "score.least_region": least,
        "score.most_region": -most,
        "score.near_odds": np.log((near + 0.002) / (1.002 - near)),
        "score.path_regions": others_mean(structure.paths, near, np.sqrt(structure.lengths)),
        "score.best_fit": best_fit,
        "score.best_fit_share": best_size,
        "score.fit_below_body": fits[body] - best_fit,
        "page.body_fit": fits[body],
        "page.body_share": shares[body],
        "order.from_body_start": index - regions.starts[body],
        "order.to_body_stop": regions.stops[body] - 1 - index,
    }
