"""Lists that the page's outline makes part of its text, such as a profile's publications or a page's documents.

Line by line they look like a menu, so the model underrates them. What tells them apart is what introduces them.
"""

import numpy as np

from blocks.layout import Flags, Floats, Ints
from scoring.features.columns import running
from scoring.features.page_features import Features
from scoring.features.text_features import KINDS

# Under these chances the model is sure enough that a list is no content, wherever it stands.
SECTION_CHANCE, INTRODUCED_CHANCE = 0.05, 0.2
_MIN_KEPT_PEERS = _MIN_FACT_SECTIONS = 2
_MIN_INTRODUCED_ITEMS = 5
_LISTED_SHARE = 0.8
_MAX_LANDMARK_SHARE = 0.7  # of the page's text; one with more is only a wrapper
_CUES = ("related", "comment", "offer", "share")


def peer_sections(features: Features, chances: Floats, kept: Flags, stops: Ints) -> Flags:
    """The sections of list items or links whose heading looks like those of the sections that are kept.

    `stops` says where each heading's section ends.
    """
    levels, lengths = features["tags.level"], features.structure.lengths
    lines, found = lengths * (levels == 0), np.zeros_like(kept)
    headings = np.flatnonzero((levels > 0) & (np.arange(len(kept)) > features.title))

    def sums(values: Floats) -> Floats:
        before = running(values)
        return np.asarray(before[stops[headings]] - before[headings])

    sizes = sums(lines)
    headings, sizes = headings[sizes > 0], sizes[sizes > 0]
    if len(headings) <= _MIN_KEPT_PEERS:
        return found
    looks = np.unique([levels[headings], features["id.look"][headings]], axis=1, return_inverse=True)[1]
    is_kept = sums(lines * kept) > sizes / 2
    kept_peers, peers = np.bincount(looks, is_kept)[looks], np.bincount(looks)[looks] - 1
    is_entry = (features["tags.kind"] == KINDS["list_item"]) | (features["links.density"] >= 0.5)
    chosen = (
        ~is_kept
        & (kept_peers >= np.maximum(peers / 2, _MIN_KEPT_PEERS))
        & _may_introduce(features)[headings]
        & (sums(lines * is_entry) > _LISTED_SHARE * sizes)
        & (sums(lines * chances) > SECTION_CHANCE * sizes)
        & (sums(_is_apart(features).astype(np.float64)) == 0)
    )
    for heading in headings[chosen]:
        found[heading : stops[heading]] = True
    return found


def introduced_lists(features: Features, chances: Floats, kept: Flags) -> Flags:
    """The long lists that follow a kept line in its own container, perhaps under a heading, with that heading."""
    structure, wholes, found = features.structure, features.units.wholes, np.zeros_like(kept)
    items = np.bincount(wholes, features["tags.kind"] == KINDS["list_item"], len(kept))
    doubted = np.flatnonzero((items >= _MIN_INTRODUCED_ITEMS) & ~kept & (chances > INTRODUCED_CHANCE))
    if not len(doubted):
        return found
    may_introduce, is_apart = _may_introduce(features), _is_apart(features)
    for first in doubted[doubted > max(features.title, 0) + 1]:
        start, stop = first - (features["tags.level"][first - 1] > 0), np.flatnonzero(wholes == first)[-1] + 1
        container = structure.ancestors[0, start - 1]
        found[start:stop] |= (
            kept[start - 1]
            and may_introduce[first - 1]
            and structure.firsts[container] + structure.counts[container] >= stop
            and not is_apart[start:stop].any()
        )
    return found


def fact_columns(features: Features, kept: Flags, stops: Ints) -> Flags:
    """Several headed lists without a link, in a column beside the kept text, such as a person's degrees and languages.

    A site's own sidebar is there to lead elsewhere.
    """
    structure, found = features.structure, np.zeros_like(kept)
    is_fact = (features["tags.kind"] == KINDS["list_item"]) & (features["links.count"] == 0) & ~kept
    others = running(~is_fact)
    headings = np.flatnonzero((features["tags.level"] > 0) & (stops > np.arange(len(kept)) + 1))
    headings = headings[others[stops[headings]] == others[headings + 1]]
    if len(headings) < _MIN_FACT_SECTIONS or not kept.any():
        return found
    x, y, width = features["position.x"], features["position.y"], features["position.width"]
    left, right = np.median(x[kept]), np.median((x + width)[kept])
    is_beside = ((x >= right) | (x + width <= left)) & (y <= y[kept].max())
    is_barred = structure.has("<nav>", "<footer>", "<form>", "<button>", under=_MAX_LANDMARK_SHARE)
    headings = headings[(is_beside & ~is_barred & _may_introduce(features))[headings]]
    paths = structure.paths[headings]
    for heading in headings[np.bincount(paths)[paths] >= _MIN_FACT_SECTIONS]:
        found[heading : stops[heading]] = True
    return found


def _may_introduce(features: Features) -> Flags:
    """A link is a teaser's title, and some words announce what is no content."""
    announces = np.any([features[f"wording.{cue}_cue"] > 0 for cue in _CUES], axis=0)
    return np.asarray(~announces & (features["links.density"] < 0.5))


def _is_apart(features: Features) -> Flags:
    """What makes a list one of teasers, a table of contents or a menu: pictures, links within the page, a landmark."""
    stays_on_page = (features["links.kind=1"] > 0) & (features["links.density"] >= 0.5)
    in_landmark = features.structure.has("<nav>", "<footer>", "<aside>", "<form>", under=_MAX_LANDMARK_SHARE)
    return np.asarray(features.units.media | stays_on_page | in_landmark)
