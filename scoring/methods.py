"""Runs the three methods on a page."""

import numpy as np

from blocks.data import Metadata, Method, Scores
from blocks.layout import Floats, Layout
from scoring.features.page import Features, read_features
from scoring.model.stages import PAGE_TYPES, Model
from scoring.roles import comment_ranges, read_roles
from scoring.rules import density_rule, visual_rule
from scoring.selection import confidence, never_content, select, with_images

NO_SCORES = Scores({"model": [], "density": [], "visual": []}, [], "article", 0.0)


def describe(layout: Layout, metadata: Metadata) -> Features:
    """The features of a page with at least one node, for training and extraction alike."""
    return read_features(layout, metadata, density_rule(layout), visual_rule(layout))


def score_page(layout: Layout, metadata: Metadata, model: Model, body: int | None = None) -> Scores:
    """`body` is the element that a shared host declares to be the post; the model does not second-guess it."""
    if not layout.nodes:
        return NO_SCORES
    features = describe(layout, metadata)
    if body is None:
        chances, page_types = model.judge(features)
        chosen, signs = select(layout.nodes, features, chances, page_types)
        chosen = with_images(layout.nodes, features, chosen)
        page_type, sureness = PAGE_TYPES[page_types.argmax()], confidence(model.calibration, signs)
    else:
        chosen, page_type, sureness = features.structure.within(body).astype(np.float64), "article", 1.0
    allowed = ~never_content(features)
    scores: dict[Method, Floats] = {
        "model": chosen,
        "density": np.where(allowed, features["density_rule"], 0),
        "visual": np.where(allowed, features["layout_visual_rule"], 0),
    }
    roles = read_roles(features, chosen)
    # Rounding up keeps a score that is just above one half above it.
    rounded = {method: (np.ceil(values.astype(np.float64) * 1000) / 1000).tolist() for method, values in scores.items()}
    return Scores(rounded, roles, page_type, round(sureness, 3), comment_ranges(features, roles))
