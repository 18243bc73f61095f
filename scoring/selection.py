"""From the model's chances to a choice of nodes, and how sure that choice is."""

import numpy as np

from blocks.layout import Flags, Floats
from blocks.nodes.node import Node
from scoring.features.page import Features
from scoring.model.learners import sigmoid
from scoring.model.stages import PAGE_TYPES

# Under this chance nothing is content, however little else the page has.
MIN_CHANCE = 0.12
# One half in theory. References that were cut short make the model a little shy, which this offsets.
_THRESHOLD_SHARE = 0.46
_MAX_NODES_AN_ITEM = 2
_IMAGE_CONTEXT_LENGTH = 150
_MIN_ARTICLE_LENGTH = 200
_MAX_LATER_ARTICLES = 50
_ADVERT_LENGTH = 60
_BYLINE_LENGTH = 120
_BYLINE_REACH = 5
_COMMENT_DISCOUNT = 0.7


def never_content(features: Features) -> Flags:
    """The headline, which is metadata; dialogs that lie over a page; and articles after the one asked for."""
    barred = features.structure.has("<dialog>", under=0.98)
    if features.title >= 0:
        barred |= _in_later_articles(features)
        barred[features.title] = True
    return barred


def _in_later_articles(features: Features) -> Flags:
    """Nodes in an article that has a headline like the page's, and follows the article that the page's is in."""
    structure, title = features.structure, features.title
    later = np.zeros(len(structure.elements), dtype=np.bool_)
    articles = structure.marked("<article>")
    own = np.flatnonzero(articles & structure.above(structure.elements[title]))
    if not len(own) or structure.unlinked @ structure.within(own[-1]) < _MIN_ARTICLE_LENGTH:
        return later
    alike = (features["level"] == 1) | (structure.paths == structure.paths[title])
    for headline in np.flatnonzero(alike & (structure.elements >= structure.stops[own[-1]]))[:_MAX_LATER_ARTICLES]:
        holders = np.flatnonzero(articles & structure.above(structure.elements[headline]))
        if len(holders) and holders[-1] > own[-1]:
            later |= structure.within(holders[-1])
    return later


def pool_lists(nodes: list[Node], lengths: Floats, chances: Floats) -> Floats:
    """Gives all items of a list one chance. A list with many nodes an item only lays out posts or cards."""
    members: dict[int, list[int]] = {}
    items: dict[int, set[int]] = {}
    for index, node in enumerate(nodes):
        if node.nesting and lengths[index] and (lists := [nest for nest in node.nesting if nest.item]):
            members.setdefault(lists[0].container, []).append(index)
            items.setdefault(lists[0].container, set()).add(lists[-1].item)
    pooled = chances.copy()
    for container, indices in members.items():
        if len(indices) <= _MAX_NODES_AN_ITEM * len(items[container]):
            pooled[indices] = np.average(chances[indices], weights=lengths[indices])
    return pooled


def best_threshold(chances: Floats, lengths: Floats) -> tuple[float, float]:
    """The chance above which keeping a node raises the page's expected F1, and that F1."""
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((chances * lengths)[order])
    expected = float((2 * right / np.maximum(np.cumsum(lengths[order]) + right[-1], 1)).max())
    return max(expected * _THRESHOLD_SHARE, MIN_CHANCE), expected


def _around_article(features: Features, chances: Floats, article: float) -> Floats:
    """Lowers the chances of an article's byline and comments, about which the references disagree."""
    structure = features.structure
    lengths = structure.lengths
    chances = chances * np.where(structure.has("comment", under=0.9), 1 - _COMMENT_DISCOUNT * article**2, 1)
    if features.title < 0 or article < 0.5:
        return chances
    near = (np.abs(np.arange(len(lengths)) - features.title) <= _BYLINE_REACH) & (features["level"] == 0)
    named = structure.has("byline", under=min(0.5, 2.5 * _BYLINE_LENGTH / max(lengths.sum(), 1)))
    dated = (features["dated"] > 0) & (features["ending"] == 0) & (lengths < _BYLINE_LENGTH / 2)
    byline = near & (lengths < _BYLINE_LENGTH) & (named | dated)
    return np.where(byline & (chances * ~byline > 0.5).any(), 0, chances)


def select(nodes: list[Node], features: Features, chances: Floats, page_types: Floats) -> tuple[Floats, Floats]:
    """Scores that pass one half for the chosen text nodes, and the signs that confidence is read from."""
    structure = features.structure
    lengths, barred = structure.lengths, never_content(features)
    # Saved pages rarely show their adverts, so the model has seen too few of them.
    barred |= structure.has("advert", under=0.2) & (structure.unlinked < _ADVERT_LENGTH)
    if not (lengths * ~barred * ~structure.has("<nav>", "<footer>")).any():
        barred[:] = True  # the page is all frame
    chances = _around_article(features, chances, page_types[PAGE_TYPES.index("article")])
    chances = pool_lists(nodes, lengths, chances * ~barred) * ~barred
    threshold, expected = best_threshold(chances, lengths)
    scores = np.interp(chances, [0, threshold, 1], [0, 0.5, 1])
    kept = lengths * (scores > 0.5)
    doubt = (chances * (1 - chances)) @ lengths / max(float(chances @ lengths), 1)
    odds = np.log((expected + 0.01) / (1.01 - expected))
    return scores, np.array([1, expected, odds, doubt, np.log1p(kept.sum()), kept.sum() / max(lengths.sum(), 1)])


def confidence(calibration: Floats, signs: Floats) -> float:
    """The F1 to expect of the document."""
    return float(sigmoid(signs @ calibration))


def with_images(nodes: list[Node], features: Features, scores: Floats) -> Floats:
    """An image goes with the text around it. Reference texts say nothing about images, so this is a rule."""
    structure = features.structure
    images = np.array([node.kind == "image" for node in nodes])
    kept = np.flatnonzero((scores > 0.5) & ~images)
    if not images.any():
        return scores
    if not len(kept):
        return np.where(images, 0, scores)
    lengths = structure.lengths * [node.kind != "caption" for node in nodes]
    held, right = structure.below(lengths), structure.below(lengths * (scores > 0.5))
    telling = (
        (held >= _IMAGE_CONTEXT_LENGTH)
        | (right > 0)
        | (structure.below(np.maximum(lengths - structure.unlinked, 0)) > 0.5 * held + 10)
    )
    around = structure.nearest(telling)
    share = right[around] / np.maximum(held[around], 1)

    # Beyond the kept text, an image must follow the headline or share the text's own container.
    index = np.arange(len(nodes))
    container = int(np.flatnonzero(right >= right[0] - 1e-6)[-1])
    if held[container] <= structure.lengths[kept].max():
        container = int(structure.parents[container])
    first = features.title if 0 <= features.title < kept[0] else kept[0]
    placed = ((index > first) & (index < kept[-1])) | structure.within(container)
    framing = structure.has("share", "advert", "signature", "<nav>", "<button>", "<dialog>", under=0.1)
    return np.where(images, share * placed * ~framing, scores)
