"""Runs the three methods on a page."""

import numpy as np

from blocks.layout import Floats, Layout
from blocks.links.teasers import is_one_teaser, other_page
from blocks.stages import Metadata, Method, Role, Scores
from scoring.confidence import confidence, read_signs
from scoring.features.page_features import read_features
from scoring.features.page_type import PAGE_TYPES, PROSE_TYPES
from scoring.media_rule import with_media
from scoring.model.page_model import Model
from scoring.reasons import explain
from scoring.roles import comment_ranges, read_roles
from scoring.selection import never_content, select

NO_SCORES = Scores({"model": [], "density": [], "visual": []}, [], "article", 0.0)
_BY_HOST = {True: "in the post, as its host declares it", False: "outside the post, as its host declares it"}


def score_page(layout: Layout, metadata: Metadata, model: Model, body: int | None = None) -> Scores:
    """`body` is the element that a shared host declares to be the post; the model does not second-guess it."""
    if not layout.nodes:
        return NO_SCORES
    features = read_features(layout, metadata)
    if body is None:
        judgement = model.judge(features)
        selection = select(features, judgement)
        chosen = with_media(features, selection.scores)
        reasons = explain(features, judgement, selection, chosen)
        page_type = PAGE_TYPES[judgement.page_types.argmax()]
        signs = read_signs(features, judgement, selection)
        sureness = confidence(model.calibration, signs, judgement.chance_of(*PROSE_TYPES))
    else:
        within = features.structure.within(body)
        chosen, reasons = within.astype(np.float64), [_BY_HOST[inside] for inside in within.tolist()]
        page_type, sureness = "article", 1.0
    allowed = ~never_content(features)
    scores: dict[Method, Floats] = {
        "model": chosen,
        "density": np.where(allowed, features["container.density_rule"], 0),
        "visual": np.where(allowed, features["block.visual_rule"], 0),
    }
    roles = read_roles(features, chosen)
    if page_type in PROSE_TYPES and _is_one_teaser(layout, metadata, roles, chosen):
        page_type = "listing"
    # Rounding up keeps a score that is just above one half above it.
    rounded = {method: (np.ceil(values.astype(np.float64) * 1000) / 1000).tolist() for method, values in scores.items()}
    return Scores(rounded, roles, page_type, round(sureness, 3), comment_ranges(features, roles), reasons=reasons)


def _is_one_teaser(layout: Layout, metadata: Metadata, roles: list[Role], chosen: Floats) -> bool:
    """The model knows a listing by its many entries, and a tag's page may have one."""
    snapshot = layout.tree.snapshot
    own = [snapshot.url, metadata.canonical_url or snapshot.url]
    return is_one_teaser(
        layout.nodes, roles, (chosen > 0.5).tolist(), lambda _, link: other_page(link, snapshot.base, own)
    )
