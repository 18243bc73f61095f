"""From the model's chances to a choice of nodes: the body first, and then whatever belongs together."""

from dataclasses import dataclass

import numpy as np

from blocks.layout import Flags, Floats
from scoring.features.columns import running
from scoring.features.page import Features
from scoring.features.page_type import PAGE_TYPES
from scoring.features.regions import section_stops
from scoring.model.stages import Judgement

# Under this chance nothing is content, however little else the page has.
MIN_CHANCE = 0.12
# Inside the body a node is kept unless its chance is under this, since a hole is worse than a stray line.
INTRUDER_CHANCE = 0.2
# Inside the body, a node with this chance by everything but its class names is kept whatever they are.
NAMELESS_CHANCE = 0.8
_JUST_KEPT, _JUST_DROPPED = 0.51, 0.49


@dataclass(frozen=True, slots=True)
class Selection:
    scores: Floats  # above one half for the chosen nodes
    chances: Floats  # the model's, shared within each unit
    threshold: float  # the chance above which a node is content on its own merits
    body: Flags
    overruled: dict[str, Flags]  # the nodes that their own chance did not decide, by the reason
    expected_f1: float


def never_content(features: Features) -> Flags:
    """What `text` leaves out by definition: the headline, which is metadata, and dialogs that lie over the page."""
    barred = features.structure.has("<dialog>", under=0.98)
    if features.title >= 0:
        barred[features.title] = True
    return barred


def select(features: Features, judgement: Judgement) -> Selection:
    lengths, wholes = features.structure.lengths, features.units.wholes
    is_article = judgement.page_types[PAGE_TYPES.index("article")] > 0.5
    elsewhere = (features["order.in_later_article"] > 0) & is_article
    allowed = ~never_content(features) & ~elsewhere & (lengths > 0) & ~features.units.media
    # A page that is all navigation and footer is empty.
    allowed &= (allowed & ~features.structure.has("<nav>", "<footer>")).any()

    def shared(values: Floats) -> Floats:
        weights = lengths * allowed
        return np.asarray(
            (np.bincount(wholes, values * weights) / (np.bincount(wholes, weights) + 1e-9))[wholes] * allowed
        )

    chances = shared(judgement.chances)
    threshold, expected_f1 = best_threshold(chances, lengths)
    body = find_body(features, judgement, chances > threshold)
    # A field that every record of a run has, such as a date or a button, is judged like any other line.
    by_default = body & ~_is_trimming(features, chances > threshold)
    thresholds = np.where(by_default, min(threshold, INTRUDER_CHANCE), threshold)
    scores = np.where(chances > thresholds, 1 - (1 - chances) / (1 - thresholds) / 2, chances / thresholds / 2)
    overruled = {"in another article, after the page's own": elsewhere}

    def overrule(reason: str, nodes: Flags, keep: bool) -> None:
        overruled[reason] = nodes = nodes & allowed & ((scores > 0.5) != keep)
        scores[nodes] = _JUST_KEPT if keep else _JUST_DROPPED

    overrule("in the body, and looks like it", body & (shared(judgement.nameless) > NAMELESS_CHANCE), True)
    overrule("a note that kept text refers to", _cited(features, scores > 0.5), True)
    leading, bare = _headings(features, scores > 0.5, body)
    overrule("heads text that is kept", leading, True)
    overrule("heads nothing that is kept", bare, False)
    return Selection(scores, chances, threshold, body, overruled, expected_f1)


def best_threshold(chances: Floats, lengths: Floats) -> tuple[float, float]:
    """The chance above which keeping a node raises the page's expected F1, and that F1."""
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((chances * lengths)[order])
    expected = float((2 * right / np.maximum(np.cumsum(lengths[order]) + right[-1], 1)).max())
    return max(expected / 2, MIN_CHANCE), expected


def find_body(features: Features, judgement: Judgement, sure: Flags) -> Flags:
    """The body runs from the first to the last node that is content on its own merits."""
    return np.asarray(np.logical_or.accumulate(sure) & np.logical_or.accumulate(sure[::-1])[::-1])


def _is_trimming(features: Features, sure: Flags) -> Flags:
    fields = features["repeats.field"].astype(np.intp)
    sizes = np.bincount(fields)
    return np.asarray(((sizes > 2) & (2 * np.bincount(fields, sure) < sizes))[fields])


def _cited(features: Features, kept: Flags) -> Flags:
    cited = np.zeros_like(kept)
    for source, note in features.units.citations:
        cited[note] |= kept[source]
    return cited


def _headings(features: Features, kept: Flags, body: Flags) -> tuple[Flags, Flags]:
    """The headings and tab labels that lead into kept text, and the headings whose whole section is dropped."""
    structure, index = features.structure, np.arange(len(kept))
    levels = features["tags.level"].astype(np.intp)
    headings, texts = levels > 0, structure.lengths > 0
    holders = structure.ancestors[1]
    stops = section_stops(levels, structure.firsts[holders] + structure.counts[holders].astype(np.intp))
    after = np.minimum.accumulate(np.where(texts & ~headings, index, len(index))[::-1])[::-1]
    following = np.append(after[1:], len(index))  # the next line that is no heading
    leads = np.append(kept, False)[following]
    leading = leads & ((headings & body & (following < stops)) | structure.has("blocksift-label"))

    kept_before, texts_before = running(kept & ~headings), running(texts)
    bare = headings & (kept_before[stops] == kept_before[index + 1]) & (texts_before[stops] > texts_before[index + 1])
    bare |= headings & (kept_before[index] == kept_before[-1])
    bare &= kept & ~leads & (kept_before[-1] > 0)
    # Where most headings of one kind stand alone, as the titles of cards do, they are the content.
    alone, alike = np.bincount(structure.paths, bare), np.bincount(structure.paths, headings & kept)
    return leading, bare & ~((alone > 2) & (2 * alone > alike))[structure.paths]
