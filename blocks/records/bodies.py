"""Finds the body of each post in a run: what varies, in the same place, once furniture is set aside."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt

from blocks.nodes.lines import slice_runs
from blocks.nodes.node import TextRun
from blocks.phrases import any_of
from blocks.records.drafts import Draft
from blocks.records.regions import Regions
from blocks.records.stamps import Stamp
from blocks.tree import HEADING_TAGS

_NUMBER = re.compile(rf"[\d.,]+{any_of('posts.number_unit')}?")
_LABEL = re.compile(r"[^\n:：]{2,24}[:：]")
_SENTENCE_END = tuple(".?!。？！")
_MAX_VALUE_WORDS = 5
_REPEATED_WEIGHT = 0.3
_MAX_FURNITURE_LENGTH = 120
_MAX_BUTTON_LENGTH = 24
_MAX_STAMP_REST = 60
_MOST = 0.7
_LOOSE_SHARE = 0.2
_MANY_PARAGRAPHS = 3
_LINK_WEIGHT = 0.1
_TEXT_TAGS = HEADING_TAGS | {
    "p",
    "pre",
    "ul",
    "ol",
    "figure",
}  # not `dl`, which may lay out the whole record

# For each node of a draft, the elements that lead from the draft's root to it.
_Routes = dict[int, list[int]]


def find_bodies(regions: Regions, drafts: Sequence[Draft], stamps: Mapping[int, Stamp]) -> None:
    """Fills in the body and furniture of each draft."""
    routes = {node: regions.route(d.root, regions.measures[node].holder) for d in drafts for node in d.nodes}
    repeated = _repeated(regions, drafts, routes)
    weights = {node: _weight(regions, node, stamps, node in repeated) for node in routes}
    for draft in drafts:
        draft.body, draft.container = list(draft.nodes), draft.root
        if draft.stamp:
            weights[draft.stamp.node] = 0
    inline = _take_excerpts(regions, drafts, weights)
    if not inline:
        _descend(regions, drafts, routes, weights)
        _split_at_stamps(drafts, weights)
    for draft in drafts:
        _trim(regions, draft, repeated, weights, stamps)
    _drop_signatures(regions, drafts)
    for draft in drafts:
        draft.furniture = {node for node in draft.nodes if node in repeated}.difference(draft.body)


def _repeated(regions: Regions, drafts: Sequence[Draft], routes: _Routes) -> set[int]:
    """The nodes that say the same in the same place in most records, apart from a number or a label's value."""
    if len(drafts) == 1:  # with nothing to compare it to, a short link is taken for a button
        return {
            n for n in drafts[0].nodes if regions.nodes[n].linked and regions.measures[n].length < _MAX_BUTTON_LENGTH
        }
    places: dict[tuple[int, str, str], list[int]] = {}
    records: Counter[tuple[int, str, str]] = Counter()
    for draft in drafts:
        seen = set()
        for index in draft.nodes:
            node, measure = regions.nodes[index], regions.measures[index]
            if measure.length <= _MAX_FURNITURE_LENGTH:
                key = len(routes[index]), regions.tag(measure.holder), node.image or _wording(node.text)
                places.setdefault(key, []).append(index)
                seen.add(key)
        records.update(seen)
    least = max(2, len(drafts) / 2)
    return {index for key, count in records.items() if count >= least for index in places[key]}


def _wording(text: str) -> str:
    """A counter without its number, or a label without its value. A sentence must be the same to the letter."""
    if text.endswith(_SENTENCE_END) and len(text) > _MAX_BUTTON_LENGTH:
        return text
    label = _LABEL.match(text)
    value = text[label.end() :] if label else text
    if value.partition("\n")[0].count(" ") > _MAX_VALUE_WORDS:
        return text
    return _NUMBER.sub("0", label[0] if label else text)


def _weight(regions: Regions, index: int, stamps: Mapping[int, Stamp], repeated: bool) -> float:
    """How much a node counts towards being the body."""
    node, measure = regions.nodes[index], regions.measures[index]
    stamp = stamps.get(index)
    if repeated:  # a paragraph may still be the body, since posts do sometimes say the same
        is_paragraph = regions.tag(measure.holder) == "p" and not measure.link_length and stamp is None
        return _REPEATED_WEIGHT * measure.length * is_paragraph
    if (stamp and not stamp.written and not stamp.in_prose) or not any(map(str.isalpha, node.text)):
        return 0
    weight = measure.length - (1 - _LINK_WEIGHT) * measure.link_length
    return (
        weight
        * (1 if measure.punctuation and not node.text.endswith((":", "：")) else 0.5)
        * (0.3 if node.kind == "heading" else 1)
    )


def _take_excerpts(regions: Regions, drafts: Sequence[Draft], weights: dict[int, float]) -> bool:
    """Where author, date and text share a node, takes the text out of it. Says whether this run is of that kind."""
    excerpts = [_excerpt(regions, draft.stamp) if draft.stamp else () for draft in drafts]
    inside = [sum(len(run.text) for run in excerpt) for excerpt in excerpts]
    outside = [
        sum(regions.measures[n].length - regions.measures[n].link_length for n in draft.nodes if weights[n])
        for draft in drafts
    ]
    if 2 * len(set(excerpts)) <= len(drafts):  # the same words in each, such as "Posted by"
        return False
    if 2 * sum(a > b for a, b in zip(inside, outside, strict=True)) <= len(drafts):
        return False
    for draft, excerpt in zip(drafts, excerpts, strict=True):
        if draft.stamp and excerpt:
            draft.excerpt, draft.container = excerpt, regions.measures[draft.stamp.node].holder
            stop = min(regions.stop[draft.container], draft.stop)
            draft.body = list(range(draft.stamp.node, max(stop, draft.stamp.node + 1)))
            weights[draft.stamp.node] = 1
    return True


def _excerpt(regions: Regions, stamp: Stamp) -> tuple[TextRun, ...]:
    """The lines after the stamp's line, or else what comes before the name that stands just before the stamp."""
    node = regions.nodes[stamp.node]
    line_end = node.text.find("\n", stamp.stop)
    if line_end >= 0:
        return slice_runs(node.runs, line_end + 1, len(node.text))
    before = slice_runs(node.runs, 0, stamp.start)
    while before and not any(map(str.isalpha, before[-1].text)):
        before = before[:-1]
    if len(before) > 1 and (before[-1].link is not None or before[-1].marks):
        text = "".join(run.text for run in before[:-1])
        return slice_runs(before, 0, len(text.rstrip(" \n–—-")))
    if len(node.text) - stamp.stop > _MAX_STAMP_REST > stamp.start:
        return slice_runs(node.runs, len(node.text) - len(node.text[stamp.stop :].lstrip(" :：)–—-")), len(node.text))
    return ()


def _descend(regions: Regions, drafts: Sequence[Draft], routes: _Routes, weights: Mapping[int, float]) -> None:
    """Narrows all bodies together, a level at a time, to the child that has the words in record after record."""
    active = list(drafts)
    for depth in range(max(map(len, routes.values()), default=0)):
        splits: list[dict[int, list[int]]] = []
        for draft in active:
            children: dict[int, list[int]] = {}
            for node in draft.body:
                route = routes[node]
                children.setdefault(route[depth] if depth < len(route) else -1, []).append(node)
            splits.append(children)
        choices = _choose_children(regions, splits, weights)
        if choices is None:
            return
        for draft, children, child in zip(active, splits, choices, strict=True):
            if child is not None:
                draft.body, draft.container = children[child], child
        active = [draft for draft, child in zip(active, choices, strict=True) if child is not None]


def _choose_children(
    regions: Regions, splits: Sequence[Mapping[int, list[int]]], weights: Mapping[int, float]
) -> list[int | None] | None:
    """The child that holds each record's body, or None if the children are already the body's own paragraphs."""
    elements = regions.tree.elements
    loads = [{child: sum([weights[n] for n in nodes]) for child, nodes in split.items()} for split in splits]
    places: Counter[tuple[str, int]] = Counter()
    loose = 0.0
    for load in loads:
        text = 0.0
        for child, weight in load.items():
            if child < 0 or elements[child].tag in _TEXT_TAGS:
                text += weight * (child < 0 or elements[child].tag[0] != "h")
            else:
                places[elements[child].tag, elements[child].nth] += sqrt(weight)  # type: ignore[assignment]
        loose += sqrt(text)
    if not places:
        return None
    tag, nth = max(places, key=places.__getitem__)
    usual = [
        c
        for load in loads
        for c, w in load.items()
        if c >= 0 and w and (elements[c].tag, elements[c].nth) == (tag, nth)
    ]
    choices = [_body_child(regions, load, tag, nth, usual) for load in loads]
    total = sum(sqrt(load[child]) for load, child in zip(loads, choices, strict=True) if child is not None)
    if loose > _LOOSE_SHARE * 2 * total or sum(child is not None for child in choices) < _MOST * len(loads):
        return None
    if _are_paragraphs(regions, splits, loads, choices):
        return None
    return choices


def _body_child(regions: Regions, load: Mapping[int, float], tag: str, nth: int, usual: Sequence[int]) -> int | None:
    """The child in the usual place, unless an extra sibling has moved the body from there."""
    elements = regions.tree.elements
    children = [child for child in load if child >= 0 and elements[child].tag == tag]
    if len(children) < 2 or not usual:
        return children[0] if children else None
    model = elements[usual[len(usual) // 2]]
    return max(
        children,
        key=lambda c: (
            sqrt(load[c] + 0.1) * (4 if elements[c].nth == nth else 1) * (2 if elements[c].style == model.style else 1)
        ),
    )


def _are_paragraphs(
    regions: Regions,
    splits: Sequence[Mapping[int, list[int]]],
    loads: Sequence[Mapping[int, float]],
    choices: Sequence[int | None],
) -> bool:
    """Whether the chosen children have others like them beside them, as where each paragraph is a `div`."""
    lines = True  # every chosen child is a single line
    most = 0  # the most siblings like it that any has
    for split, load, child in zip(splits, loads, choices, strict=True):
        if child is None or regions.tag(child) == "td":
            continue
        first = split[child][0]
        lines = lines and len(split[child]) == 1 and "\n" not in regions.nodes[first].text
        alike = [
            other
            for other, weight in load.items()
            if weight
            and other not in (child, -1)
            and regions.shapes[other] & regions.shapes[child]
            and regions.font(split[other][0]) == regions.font(first)
            and regions.measures[split[other][0]].punctuation
            and not regions.nodes[split[other][0]].linked
        ]
        most = max(most, len(alike))
    return most >= (1 if lines else _MANY_PARAGRAPHS)


def _split_at_stamps(drafts: Sequence[Draft], weights: Mapping[int, float]) -> None:
    """Where the stamp is among the body's nodes, the body is on one side of it: the same side in every record."""
    above = below = 0.0
    for draft in drafts:
        if draft.stamp:
            above += sqrt(sum([weights[node] for node in draft.body if node < draft.stamp.node]))
            below += sqrt(sum([weights[node] for node in draft.body if node > draft.stamp.node]))
    for draft in drafts:
        if draft.stamp and draft.stamp.node in draft.body:
            at = draft.body.index(draft.stamp.node)
            draft.body = draft.body[:at] if above > below else draft.body[at + 1 :]


def _trim(
    regions: Regions, draft: Draft, repeated: set[int], weights: Mapping[int, float], stamps: Mapping[int, Stamp]
) -> None:
    """Takes the header and the buttons off a body that shares its element with them."""
    body, measures = draft.body, regions.measures
    if not body:
        return
    main = max(body, key=weights.__getitem__)

    def is_trimming(node: int) -> bool:
        # A line in the body's own place and font is part of it, however many posts have that line.
        like_body = regions.paths[measures[node].holder] == regions.paths[measures[main].holder]
        like_body = like_body and regions.font(node) == regions.font(main) and not regions.nodes[node].linked
        edited = node in stamps and not stamps[node].written and not stamps[node].in_prose
        quoted = (
            len(regions.nodes[node].nesting) > len(regions.nodes[main].nesting) or regions.nodes[node].kind == "code"
        )
        return node != main and (node in repeated or edited) and not like_body and not quoted

    first, stop = 0, len(body)
    while not draft.excerpt and is_trimming(body[first]):
        first += 1
    while stop > 1 and is_trimming(body[stop - 1]):
        stop -= 1
    draft.body = body[first:stop]


def _drop_signatures(regions: Regions, drafts: Sequence[Draft]) -> None:
    """Drops a last child that is set off from the text, in one way, in several posts."""
    found: dict[tuple[object, ...], list[tuple[Draft, int]]] = {}
    for draft in drafts:
        if len(draft.body) < 2:
            continue
        route = regions.route(draft.container, regions.measures[draft.body[-1]].holder)
        if not route or regions.tag(route[0]) != "div" or regions.start[route[0]] <= draft.body[0]:
            continue
        first = regions.start[route[0]]
        style = regions.tree.style(route[0])
        font, own = regions.font(first), regions.font(draft.body[0])
        if font and own and (font[0] < own[0] or (style.bordered and font != own)):
            found.setdefault((font, style.bordered), []).append((draft, first))
    for signed in found.values():
        texts = Counter(regions.nodes[first].text for _, first in signed)
        if len(signed) > 1 and (len(texts) < len(signed) or 2 * len(signed) >= len(drafts)):
            for draft, first in signed:
                if regions.nodes[first].kind != "code":
                    draft.body = [node for node in draft.body if node < first]
