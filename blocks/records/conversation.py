"""Arranges a page's posts: whether they are its body, which post opens it, and which answers which."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from blocks.data import Scores
from blocks.records.authors import find_authors
from blocks.records.data import Field, PostNodes
from blocks.records.drafts import Draft
from blocks.records.regions import Regions
from blocks.records.stamps import Stamp, order_of_dates, read_stamp

_INDENT_PX = 8
_MIN_OPENING_LENGTH = 20
_MIN_ARTICLE_LENGTH = 200
_HEADER_NODES = 14
_ARTICLE = re.compile(r'"@type"\s*:\s*\[?"(?:\w*Article|BlogPosting)"')
_SENTENCE = re.compile(r"[.,?!](?:\s|$)|[。，？！]")


def arrange(
    regions: Regions,
    runs: list[list[Draft]],
    stamps: Mapping[int, Stamp],
    scores: Scores,
    forum: bool,
    month_first: bool,
) -> tuple[list[PostNodes], bool]:
    """The posts in reading order, and whether they are a thread."""
    drafts = sorted((draft for run in runs for draft in run), key=lambda draft: draft.body[0])
    chosen = [score > 0.5 for score in scores.nodes["model"]]
    article = any(_ARTICLE.search(source) for source in regions.tree.snapshot.json_ld)
    if drafts and not forum and _is_article(regions, drafts, scores, article):
        del drafts[0]
    first = drafts[0].start if drafts else len(chosen)
    title = next((index for index in range(first) if scores.roles[index] == "title"), -1)
    before = [index for index in range(title + 1, first) if chosen[index]]
    above = sum(regions.measures[index].length for index in before)
    lengths = [(regions.measures[node].length, chosen[node]) for draft in drafts for node in draft.body]
    kept = sum(length for length, is_kept in lengths if is_kept)
    thread = forum or (
        not article
        and above < _MIN_ARTICLE_LENGTH
        and 2 * kept > sum(length for length, _ in lengths)
        and kept > 2 * above
    )
    opening = _opening(regions, first, title, before, stamps) if thread else None
    parents = _parents(regions, drafts, runs)
    if (
        thread
        and not opening
        and parents.count(None) == 1
        and regions.paths[drafts[0].root] not in {regions.paths[d.root] for d in drafts[1:]}
    ):
        # An opening post is often wider than the rest, which does not make them nested replies.
        parents = [parent or None for parent in parents]
    if opening:
        drafts.insert(0, opening)
        parents = [None, *(None if parent is None else parent + 1 for parent in parents)]
    for draft in drafts:
        loose = (stamps[node] for node in draft.nodes if node in stamps and node not in draft.body)
        draft.stamp = draft.stamp or next((stamp for stamp in loose if stamp.written), None)
    dates = [regions.nodes[draft.stamp.node].text for draft in drafts if draft.stamp]
    month_first = order_of_dates(dates, month_first)
    posts = [
        PostNodes(
            draft.start,
            draft.stop,
            draft.body,
            draft.author,
            Field(draft.stamp.node, read_stamp(regions, draft.stamp, month_first)) if draft.stamp else None,
            parent,
            sorted(draft.furniture),
            draft.excerpt,
            sum((nest.item or nest.container) <= draft.container for nest in regions.nodes[draft.body[0]].nesting),
        )
        for draft, parent in zip(drafts, parents, strict=True)
    ]
    return posts, thread


def _is_article(regions: Regions, drafts: Sequence[Draft], scores: Scores, declared: bool) -> bool:
    """Whether the first draft is the article, which some themes build just like the comments on it."""
    first, others = drafts[0], drafts[1:]
    if not others or any(regions.paths[first.root] == regions.paths[draft.root] for draft in others):
        return False
    kept = [scores.nodes["model"][max(d.body, key=lambda node: regions.measures[node].length)] > 0.5 for d in drafts]
    return kept[0] and (declared or 2 * sum(kept[1:]) < len(others))


def _opening(regions: Regions, first: int, title: int, kept: list[int], stamps: Mapping[int, Stamp]) -> Draft | None:
    """An opening post that is built unlike the replies: the kept text between the headline and the first of them."""
    measures, tree = regions.measures, regions.tree
    said = [
        n
        for n in kept
        if (n not in stamps or stamps[n].in_prose or measures[n].punctuation > 3) and regions.nodes[n].kind != "heading"
    ]
    main = max(said, key=lambda node: measures[node].length - measures[node].link_length, default=None)
    if main is None or measures[main].length - measures[main].link_length < _MIN_OPENING_LENGTH:
        return None
    # The smallest element with nearly all of those words.
    prose = {
        n: (measures[n].length - measures[n].link_length) * (1 if _SENTENCE.search(regions.nodes[n].text) else 0.2)
        for n in said
    }
    container, total, held = measures[main].holder, sum(prose.values()), 0.0
    while container > 0:
        held = sum(prose[n] for n in said if regions.start[container] <= n < regions.stop[container])
        parent = regions.parents[container]
        is_line = regions.tag(container) in ("p", "pre", "li", "ul", "ol")
        if (held >= 0.75 * total and not is_line) or regions.stop[parent] > first:
            break
        container = parent
    inside = range(max(regions.start[container], title + 1), min(regions.stop[container], first))
    if not inside or held < 0.75 * total:
        inside = range(said[0], said[-1] + 1)
    words = [node for node in said if node in inside]
    body = [node for node in inside if words[0] <= node <= words[-1] or (node in kept and node not in stamps)]
    start = max(body[0] - _HEADER_NODES, title - _HEADER_NODES // 2, 0)
    stop = min(body[-1] + 1 + _HEADER_NODES, first)
    near = [stamps[node] for node in range(start, stop) if node in stamps and node not in body and stamps[node].written]
    stamp = min(near, key=lambda s: body[0] - s.node if s.node < body[0] else s.node - body[-1] + 1, default=None)
    if start <= title < min(body[0], stamp.node if stamp else stop):
        start = title + 1
    root = tree.common_ancestor(regions.nodes[start].element, regions.nodes[stop - 1].element)
    draft = Draft(start, stop, root, stamp, body, container)
    find_authors(regions, [draft])
    if not draft.body or not (stamp or (draft.author_marked and total > 4 * _MIN_OPENING_LENGTH)):
        return None
    fields = [*draft.body, *(field.node for field in (stamp, draft.author) if field)]
    draft.start, draft.stop = min(fields), max(fields) + 1
    return draft


def _parents(regions: Regions, drafts: Sequence[Draft], runs: list[list[Draft]]) -> list[int | None]:
    """For each post, the nearest before it that holds it in the tree, or that it is indented from."""
    elements = regions.tree.elements
    roots = [draft.root for draft in drafts]
    lefts = [elements[root].x for root in roots]
    if len(set(lefts)) == 1 and len(runs) == 1:
        lefts = [
            min(elements[d.container].x, regions.nodes[d.author.node if d.author else d.start].box[0]) for d in drafts
        ]
    # A post's replies are often beside it, in an element that wraps both.
    scopes = [regions.parents[root] for root in roots]
    siblings = {scope for scope, following in pairwise(scopes) if scope == following}
    parents: list[int | None] = []
    open_posts: list[int] = []
    for index, root in enumerate(roots):
        while open_posts:
            above = open_posts[-1]
            inside = root != roots[above] and regions.tree.holds(roots[above], root)
            beside = (
                scopes[above] not in siblings
                and scopes[above] != scopes[index]
                and regions.tree.holds(scopes[above], root)
            )
            if (
                inside
                or lefts[index] >= lefts[above] + _INDENT_PX
                or (beside and above > 0)
                or (beside and not regions.tree.holds(scopes[above], roots[-1]))
            ):
                break
            open_posts.pop()
        parents.append(open_posts[-1] if open_posts else None)
        open_posts.append(index)
    return parents
