"""From the model's chances to a choice of nodes: the body first, and then whatever belongs together."""

from dataclasses import dataclass

import numpy as np

from blocks.layout import Flags, Floats, Ints
from scoring.features.appearance import FRAMES
from scoring.features.columns import running
from scoring.features.headline import find_opening
from scoring.features.page_features import Features
from scoring.features.page_regions import section_stops
from scoring.features.page_type import PAGE_TYPES, PROSE_TYPES
from scoring.features.text_features import KINDS
from scoring.model.page_model import Judgement
from scoring.section_lists import fact_columns, introduced_lists, peer_sections

# Under this chance nothing is content, however little else the page has.
MIN_CHANCE = 0.12
# Inside the body a node is kept unless its chance is under this, since a hole is worse than a stray line.
INTRUDER_CHANCE = 0.2
# Many references leave out lists, such as a recipe's ingredients, so the model underrates them.
INTRUDING_LIST_CHANCE = 0.15
# Inside the body, a line with this chance by the survey is kept whatever its class names are.
NAMELESS_CHANCE = 0.6
# In an article a picture's caption needs this chance to be running text. Otherwise it goes with the picture.
CAPTION_CHANCE = 0.75
# Of the expected F1: one half in theory. It is less on pages of links and short facts, which lose them in groups.
_THRESHOLD_SHARE, _OVERVIEW_THRESHOLD_SHARE = 0.5, 0.46
_JUST_KEPT, _JUST_DROPPED = 0.51, 0.49
_MAX_BOX_NODES = 12
_MAX_LABEL_LENGTH = 80
_MAX_BUTTON_LENGTH = 24
_MIN_DATES_A_POST = 0.7
_MAX_COMMENT_HEADING_LENGTH = 30
_MAX_NODES_BEFORE_COMMENTS = 4
_MIN_SECTIONS = 3
_MAX_SIDE_STEP_PX = 60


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
    lengths, barred = features.structure.lengths, features.structure.has("<dialog>", under=0.98)
    if features.title >= 0:
        # A dialog with the headline and most of the text is the page, as when a job opens over a list of jobs.
        barred &= not (barred[features.title] and 2 * lengths @ barred > lengths.sum())
        barred[features.title] = True
    return barred


def select(features: Features, judgement: Judgement) -> Selection:
    lengths, wholes = features.structure.lengths, features.units.wholes
    is_article = PAGE_TYPES[judgement.page_types.argmax()] == "article"
    is_overview = judgement.chance_of("listing", "collection", "service") > 0.5
    overruled = _after_article(features) if is_article else {}
    allowed = ~np.any([never_content(features), features.units.media, *overruled.values()], axis=0) & (lengths > 0)
    # A page that is all navigation and footer is empty.
    allowed &= (allowed & ~features.structure.has("<nav>", "<footer>")).any()

    def shared(values: Floats, groups: Ints) -> Floats:
        means = np.bincount(groups, values * lengths * allowed) / (np.bincount(groups, lengths * allowed) + 1e-9)
        return np.asarray(means[groups] * allowed)

    boxes, stands_out = _boxes(features), _stands_out(features)
    chances = shared(shared(judgement.chances, boxes), wholes)
    share = _OVERVIEW_THRESHOLD_SHARE if is_overview else _THRESHOLD_SHARE
    threshold, expected_f1 = best_threshold(chances, lengths, share)
    sure = chances > threshold
    listed, trimming = _in_plain_lists(features), _trimming(features, sure)
    body = _find_body(features, chances, sure, listed)
    if is_overview:
        stands_out &= (features["links.density"] <= 0.5) | (lengths <= _MAX_BUTTON_LENGTH)
    benefit = np.where((trimming & ~listed) | stands_out, 1, INTRUDER_CHANCE)
    benefit[listed & (boxes < len(boxes))] = INTRUDING_LIST_CHANCE
    thresholds = np.where(body, np.minimum(threshold, benefit), threshold)
    if is_article:
        thresholds[_picture_captions(features)] = CAPTION_CHANCE
    scores = np.where(chances > thresholds, 1 - (1 - chances) / (1 - thresholds) / 2, chances / thresholds / 2)

    def overrule(reason: str, nodes: Flags, keep: bool) -> None:
        overruled[reason] = nodes = nodes & allowed & ((scores > 0.5) != keep)
        scores[nodes] = _JUST_KEPT if keep else _JUST_DROPPED

    stops = _section_stops(features)
    if judgement.chance_of("forum") < 0.5:  # in a thread the survey takes names and signatures for parts of the posts
        alike = shared(judgement.nameless * (benefit < 1), wholes) > NAMELESS_CHANCE
        overrule("in the body, and looks like it", body & alike, True)
        overrule("a section like those that are kept", peer_sections(features, chances, scores > 0.5, stops), True)
        overrule("a list that kept text introduces", introduced_lists(features, chances, scores > 0.5), True)
        overrule("beside the heading of a section that is kept", _side_panels(features, scores > 0.5), True)
    if judgement.chance_of("forum", "collection", "product") < 0.5:  # a shop's filters are such lists too
        overrule("facts in a column beside the text", fact_columns(features, scores > 0.5, stops), True)
    overrule("in a panel that is kept", _rest_of_panels(features, scores > 0.5), True)
    overrule("a post that the body embeds", body & features.units.embedded, True)
    overrule("a note that kept text refers to", _cited(features, scores > 0.5), True)
    leading, bare = _headings(features, scores > 0.5, body & ~trimming, stops, judgement.chance_of(*PROSE_TYPES) > 0.5)
    overrule("heads text that is kept", leading, True)
    overrule("heads nothing that is kept", bare, False)
    return Selection(scores, chances, threshold, body, overruled, expected_f1)


def best_threshold(chances: Floats, lengths: Floats, share: float) -> tuple[float, float]:
    """The chance above which keeping a node raises the page's expected F1, and that F1."""
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((chances * lengths)[order])
    expected = float((2 * right / np.maximum(np.cumsum(lengths[order]) + right[-1], 1)).max())
    return max(expected * share, MIN_CHANCE), expected


def region_fits(features: Features, chances: Floats) -> Floats:
    """The F1 to expect of each region if it alone were the document."""
    regions, lengths = features.regions, features.structure.lengths
    content = regions.sums(chances * lengths)
    return np.asarray(2 * content / (regions.sums(lengths) + content[0] + 1))


def _find_body(features: Features, chances: Floats, sure: Flags, listed: Flags) -> Flags:
    """From the first to the last node that is content on its own merits, and the best region's lists before that."""
    index, regions = np.arange(len(sure)), features.regions
    best = region_fits(features, chances).argmax()
    in_region = (index >= regions.starts[best]) & (index < regions.stops[best])
    begun = np.logical_or.accumulate(sure) | (in_region & listed & (index > features.title))
    return np.asarray(begun & np.logical_or.accumulate(sure[::-1])[::-1])


def _after_article(features: Features) -> dict[str, Flags]:
    """What follows an article's end, however much it looks like the article, by the reason."""
    index, lengths = np.arange(len(features.structure.lengths)), features.structure.lengths
    posts = (features["repeats.run_dates"] > _MIN_DATES_A_POST) & (features["repeats.run_records"] > 1)
    announces = (
        np.diff(features["order.comment_headings"], prepend=0) * (lengths <= _MAX_COMMENT_HEADING_LENGTH) * ~posts
    )
    last_heading = np.maximum.accumulate(np.where(announces, index, -np.inf))
    gap = features.regions.starts[features.regions.runs] - last_heading
    return {
        "in another article, after the page's own": features["order.in_later_article"] > 0,
        "in a run of dated posts under a heading for comments": posts & (gap > 0) & (gap <= _MAX_NODES_BEFORE_COMMENTS),
    }


def _boxes(features: Features) -> Ints:
    """The text in a small box with a background or border of its own shares a number; its links and captions do not."""
    structure, index = features.structure, np.arange(len(features.structure.lengths))
    framed = features.frames[:, [FRAMES.index("shaded"), FRAMES.index("bordered")]].any(axis=1)
    framed &= (structure.counts > 1) & (structure.counts <= _MAX_BOX_NODES)
    framed &= ~structure.above(structure.elements[find_opening(structure, features.title)])
    box = structure.nearest(framed)
    # A box that is a record, such as a post, mixes content with names and buttons.
    alone = (box == 0) | (features["repeats.run_records"] > 0) | _stands_out(features)
    return np.where(alone, index, len(index) + box)


def _in_plain_lists(features: Features) -> Flags:
    """The items of lists that go whole, and that are not mostly links."""
    structure, wholes = features.structure, features.units.wholes
    plain = (np.bincount(wholes) > 2) & (
        np.bincount(wholes, structure.unlinked) > np.bincount(wholes, structure.lengths) / 2
    )
    return np.asarray(plain[wholes] & (features["tags.kind"] == KINDS["list_item"]))


def _picture_captions(features: Features) -> Flags:
    wholes = features.units.wholes
    return np.asarray((features["tags.kind"] == KINDS["caption"]) & (features["box.under_image"] > 0)[wholes])


def _stands_out(features: Features) -> Flags:
    """Captions, links and datelines, which often stand in the body and are no part of it."""
    dateline = (features["wording.dated"] > 0) & (features.structure.prose == 0) & (features["text.ending"] == 0)
    return np.asarray(dateline | (features["tags.kind"] == KINDS["caption"]) | (features["links.density"] > 0.5))


def _trimming(features: Features, sure: Flags) -> Flags:
    """The fields that most records of a run lose, such as each post's author and buttons."""
    fields = features["id.field"].astype(np.intp)
    sizes = np.bincount(fields)
    return np.asarray(((sizes > 2) & (2 * np.bincount(fields, sure) < sizes))[fields])


def _side_panels(features: Features, kept: Flags) -> Flags:
    """What each of several sections says of itself in a column of its own, such as an API call's method and path."""
    structure, unlinked = features.structure, features["links.density"] <= 0.5
    x, y = features["position.x"], features["position.y"]
    heads = np.minimum(structure.firsts[structure.ancestors], len(kept) - 1)  # for each level, the first node there
    is_headed = (kept & unlinked & (features["tags.level"] > 0))[heads]
    is_beside = (x >= (x + features["position.width"])[heads]) & (np.abs(y - y[heads]) < _MAX_SIDE_STEP_PX)
    beside = (is_headed & is_beside).any(axis=0) & unlinked & (features["repeats.copies"] <= 1)
    return np.asarray(beside & (np.bincount(structure.paths, beside) >= _MIN_SECTIONS)[structure.paths])


def _rest_of_panels(features: Features, kept: Flags) -> Flags:
    """A panel that opens under a label goes whole if most of it is kept, less its links and buttons."""
    structure, folded = features.structure, features["tags.folded"] > 0
    runs = np.cumsum(~folded)  # each node on show starts one
    is_labelled = np.bincount(runs, ~folded & structure.has("blocksift-label")) > 0
    lengths = structure.lengths * folded
    is_kept = 2 * np.bincount(runs, lengths * kept) > np.bincount(runs, lengths)
    is_text = (features["links.density"] <= 0.5) & ~structure.has("<button>")
    return np.asarray(folded & is_text & (is_labelled & is_kept)[runs])


def _cited(features: Features, kept: Flags) -> Flags:
    cited = np.zeros_like(kept)
    for source, note in features.units.citations:
        cited[note] |= kept[source]
    return cited


def _section_stops(features: Features) -> Ints:
    structure, holders = features.structure, features.structure.ancestors[1]
    limits = structure.firsts[holders] + structure.counts[holders].astype(np.intp)
    return section_stops(features["tags.level"].astype(np.intp), limits)


def _headings(features: Features, kept: Flags, body: Flags, stops: Ints, is_prose: bool) -> tuple[Flags, Flags]:
    """The headings and tab labels that lead into kept text, and the headings whose whole section is dropped."""
    structure, index = features.structure, np.arange(len(kept))
    headings, texts = features["tags.level"] > 0, structure.lengths > 0
    after = np.minimum.accumulate(np.where(texts & ~headings, index, len(index))[::-1])[::-1]
    following = np.append(after[1:], len(index))  # the next line that is no heading
    leads = np.append(kept, False)[following]
    leading = leads & ((headings & body & (following < stops)) | structure.has("blocksift-label"))

    kept_before, texts_before = running(kept & ~headings), running(texts)
    # Outside running text a heading is often a statement or a card's title, and content by itself.
    emptied = (
        (kept_before[stops] == kept_before[index + 1]) & (texts_before[stops] > texts_before[index + 1]) & is_prose
    )
    is_label = (structure.lengths <= _MAX_LABEL_LENGTH) & (features["text.ending"] != 1)
    is_label &= is_prose | (features["links.density"] < 0.5)
    trailing = ~np.logical_or.accumulate((kept & ~(headings & is_label))[::-1])[::-1]
    bare = headings & kept & is_label & (emptied | trailing) & ~leads & (kept_before[-1] > 0)
    # So are headings of one kind that mostly stand alone.
    alone, alike = np.bincount(structure.paths, bare), np.bincount(structure.paths, headings & kept)
    return leading, bare & ~((alone > 2) & (2 * alone > alike))[structure.paths]
