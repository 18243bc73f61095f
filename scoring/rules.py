"""The density rule and the visual rule. Each gives a block a score from 0 to 1; above one half is content."""

import numpy as np

from blocks.layout import LENGTH, LINK_LENGTH, Floats, Layout, densities

MIN_PATH_IMPORTANCE = 7.5
MAX_LINK_DENSITY = 0.5
MIN_IMPORTANCE_SHARE = 0.25
_LINK_COST = 10  # letters' worth of text that one link takes away
_IMAGE_WORTH = 20
_SCREEN_PX = 900
_OVERLAY_POSITIONS = ("fixed", "sticky")


def _odds(values: Floats, threshold: float) -> Floats:
    """Maps the threshold to one half."""
    return values / np.maximum(values + threshold, 1e-9)


def density_threshold(layout: Layout) -> float:
    """The population standard deviation of `com_density` over the elements that hold text."""
    sums = layout.subtree_sums(layout.sums)
    sums = sums[sums[:, LENGTH] > 0]
    return float(densities(sums)[3].std()) if len(sums) else 0.0


def stated_density_rule(layout: Layout) -> Floats:
    """A block is content if its `com_density` is above the page's threshold and its paths are important enough."""
    scores = _odds(np.array([block.com_density for block in layout.blocks]), density_threshold(layout))
    important = np.array([block.path_importance > MIN_PATH_IMPORTANCE for block in layout.blocks])
    return np.where(important, scores, np.minimum(scores, 0.5))


def density_rule(layout: Layout) -> Floats:
    """The stated rule, plus the block with the most unlinked text, which code or inline markup often thins out."""
    scores = stated_density_rule(layout)
    unlinked = np.add.reduceat(layout.sums[:, LENGTH] - layout.sums[:, LINK_LENGTH], [b.start for b in layout.blocks])
    main = int(unlinked.argmax())
    if layout.blocks[main].link_density < MAX_LINK_DENSITY:
        scores[main] = max(scores[main], 0.75)
    return scores


def importances(layout: Layout) -> Floats:
    """Content (text, less links, plus images) times place (central, wide, early, and in the page's flow)."""
    blocks = layout.blocks
    x, y, width, _ = np.array([block.box for block in blocks], dtype=np.float64).T
    length, links, images, link_density = np.array(
        [(block.text_length, block.link_count, block.image_count, block.link_density) for block in blocks]
    ).T
    content = np.maximum(length * (1 - link_density) - _LINK_COST * links, 0) + _IMAGE_WORTH * images * (links == 0)
    page_width = max(layout.tree.elements[0].width, 1)
    central = 1 - np.minimum(np.abs(x + width / 2 - page_width / 2) / page_width, 0.5)
    wide = np.clip(width / (page_width / 2), 0.1, 1)
    # Depth is counted in the page's own text, so that a long menu above an article does not push it down.
    early = 1 - 0.75 * (np.cumsum(content) - content) / max(content.sum(), 1) * (y > _SCREEN_PX)
    in_flow = np.array([0.1 if block.position in _OVERLAY_POSITIONS else 1 for block in blocks])
    return np.asarray(content * central * wide * early * in_flow)


def visual_rule(layout: Layout) -> Floats:
    """A block is content if its importance is a fair share of the most important block's."""
    importance = importances(layout)
    return _odds(importance, MIN_IMPORTANCE_SHARE * importance.max())
