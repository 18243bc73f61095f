"""Arranges a page's posts: whether they are its body, which post opens it, and which answers which."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from blocks.metadata.locales import PageLocale
from blocks.phrases import any_of
from blocks.records.authors import find_authors
from blocks.records.drafts import Draft
from blocks.records.record import Field, PostNodes
from blocks.records.regions import Regions
from blocks.records.signs import follows_comments_heading, kept_share
from blocks.records.stamps import Stamp, order_of_dates, read_stamp
from blocks.stages import Scores

_INDENT_PX = 8
_MIN_OPENING_LENGTH = 20
_MIN_ARTICLE_LENGTH = 200
_LONG_ARTICLE_LENGTH = 800
_MIN_UNDATED_LENGTH = 80
_NEARLY_ALL = 0.75
_HEADER_NODES = 14
_ARTICLE = re.compile(r'"@type"\s*:\s*\[?"(?:\w*Article|BlogPosting)"')
_LINKBACK = re.compile(any_of("posts.linkback"))
_SENTENCE = re.compile(r"[.,?!](?:\s|$)|[。，？！]")


def arrange(
    regions: Regions,
    runs: list[list[Draft]],
    stamps: Mapping[int, Stamp],
    scores: Scores,
    forum: bool,
    locale: PageLocale,
) -> tuple[list[PostNodes], bool]:
    """The posts in reading order, and whether they are a thread."""
    drafts = sorted((draft for run in runs for draft in run), key=lambda draft: draft.body[0])
    drafts = [draft for draft in drafts if draft.author or not _LINKBACK.match(regions.nodes[draft.body[0]].text)]
    article = any(_ARTICLE.search(source) for source in regions.tree.snapshot.json_ld)
    if drafts and not forum and _is_article(regions, drafts, scores, article):
        del drafts[0]
    first = drafts[0].start if drafts else len(regions.nodes)
    title = next((index for index in range(first) if scores.roles[index] == "title"), -1)
    before = [index for index in range(title + 1, first) if scores.nodes["model"][index] > 0.5]
    thread = forum or (not article and _are_the_body(regions, drafts, before, scores))
    parents = _parents(regions, drafts, one_run=len(runs) == 1)
    if opening := _opening(regions, first, title, before, stamps) if thread else None:
        drafts.insert(0, opening)
        parents = [None, *(None if parent is None else parent + 1 for parent in parents)]
    elif drafts and _length(regions, before) > _LONG_ARTICLE_LENGTH and follows_comments_heading(regions, first):
        thread = False  # a long text that nobody posted is an article, however much its comments look like a forum
    elif thread and parents.count(None) == 1 and _first_stands_apart(regions, drafts):
        # An opening post is often wider than the rest, which does not make them nested replies.
        parents = [parent or None for parent in parents]
    for draft in drafts:
        loose = (stamps[node] for node in draft.nodes if node in stamps and not draft.body[0] <= node <= draft.body[-1])
        draft.stamp = draft.stamp or next((stamp for stamp in loose if stamp.written), None)
    dates = [regions.nodes[draft.stamp.node].text for draft in drafts if draft.stamp]
    month_first = order_of_dates(dates, locale.month_first)
    posts = [
        PostNodes(
            draft.start,
            draft.stop,
            draft.body,
            draft.author,
            Field(draft.stamp.node, read_stamp(regions, draft.stamp, locale, month_first)) if draft.stamp else None,
            parent,
            sorted(draft.furniture),
            draft.excerpt,
            sum((nest.item or nest.container) <= draft.container for nest in regions.nodes[draft.body[0]].nesting),
        )
        for draft, parent in zip(drafts, parents, strict=True)
    ]
    return posts, thread


def _length(regions: Regions, nodes: Sequence[int]) -> int:
    return sum([regions.measures[node].length for node in nodes])


def _first_stands_apart(regions: Regions, drafts: Sequence[Draft]) -> bool:
    return len(drafts) > 1 and all(regions.paths[drafts[0].root] != regions.paths[draft.root] for draft in drafts[1:])


def _is_article(regions: Regions, drafts: Sequence[Draft], scores: Scores, declared: bool) -> bool:
    """Whether the first draft is the article, which some themes build just like the comments on it."""
    if not _first_stands_apart(regions, drafts) or kept_share(regions, drafts[:1], scores) <= 0.5:
        return False
    return declared or kept_share(regions, drafts[1:], scores) < 0.5


def _are_the_body(regions: Regions, drafts: Sequence[Draft], before: Sequence[int], scores: Scores) -> bool:
    """Whether the model kept the posts, and no article among the nodes before them."""
    above = _length(regions, before)
    said = sum(_length(regions, draft.body) for draft in drafts)
    return above < min(_MIN_ARTICLE_LENGTH, said / 2) and kept_share(regions, drafts, scores) > 0.5


def _opening(regions: Regions, first: int, title: int, kept: list[int], stamps: Mapping[int, Stamp]) -> Draft | None:
    """An opening post that is built unlike the replies: the kept text between the headline and the first of them."""
    container, body = _opening_body(regions, range(title + 1, first), kept, stamps)
    if not body:
        return None
    start = max(body[0] - _HEADER_NODES, title - _HEADER_NODES // 2, 0)
    stop = min(body[-1] + 1 + _HEADER_NODES, first)
    near = [
        stamps[node]
        for node in range(start, stop)
        if node in stamps and not body[0] <= node <= body[-1] and stamps[node].written
    ]
    stamp = min(near, key=lambda s: body[0] - s.node if s.node < body[0] else s.node - body[-1] + 1, default=None)
    if start <= title < min(body[0], stamp.node if stamp else stop):
        start = title + 1
    root = regions.tree.common_ancestor(regions.nodes[start].element, regions.nodes[stop - 1].element)
    draft = Draft(start, stop, root, stamp, body, container)
    find_authors(regions, [draft])
    size = _length(regions, draft.body)
    if not draft.body or not (stamp or (draft.author_marked and size > _MIN_UNDATED_LENGTH)):
        return None
    fields = [*draft.body, *(field.node for field in (stamp, draft.author) if field)]
    draft.start, draft.stop = min(fields), max(fields) + 1
    return draft


def _opening_body(regions: Regions, span: range, kept: list[int], stamps: Mapping[int, Stamp]) -> tuple[int, list[int]]:
    """The smallest element within the span that has nearly all of the kept sentences, and its nodes."""
    nodes, measures = regions.nodes, regions.measures
    words = {
        node: measures[node].length - measures[node].link_length
        for node in kept
        if nodes[node].kind != "heading"
        and (node not in stamps or stamps[node].in_prose or measures[node].punctuation > 3)
    }
    if max(words.values(), default=0) < _MIN_OPENING_LENGTH:
        return 0, []
    weights = {node: count * (1 if _SENTENCE.search(nodes[node].text) else 0.2) for node, count in words.items()}
    container, enough = measures[max(words, key=words.__getitem__)].holder, _NEARLY_ALL * sum(weights.values())
    while True:
        inside = range(max(regions.start[container], span.start), min(regions.stop[container], span.stop))
        holds = sum([weights.get(node, 0) for node in inside]) >= enough
        if container <= 0 or regions.stop[regions.parents[container]] > span.stop:
            break
        if holds and regions.tag(container) not in ("p", "pre", "li", "ul", "ol"):
            break
        container = regions.parents[container]
    inside = inside if holds else range(min(words), max(words) + 1)
    said = [node for node in words if node in inside]
    others = set(kept).difference(stamps)
    return container, [node for node in inside if said[0] <= node <= said[-1] or node in others]


def _parents(regions: Regions, drafts: Sequence[Draft], one_run: bool) -> list[int | None]:
    """For each post, the nearest before it that holds it in the tree, or that it is indented from."""
    elements, holds = regions.tree.elements, regions.tree.holds
    roots = [draft.root for draft in drafts]
    lefts = [elements[root].x for root in roots]
    if len(set(lefts)) == 1 and one_run:
        lefts = [
            min(elements[d.container].x, regions.nodes[d.author.node if d.author else d.start].box[0]) for d in drafts
        ]
    # A post's replies are often beside it, in an element that wraps both.
    scopes = list(map(regions.around, roots))
    siblings = {scope for scope, following in pairwise(scopes) if scope == following}

    def answers(index: int, above: int) -> bool:
        root, scope = roots[index], scopes[above]
        if (root != roots[above] and holds(roots[above], root)) or lefts[index] >= lefts[above] + _INDENT_PX:
            return True
        wraps_the_thread = above == 0 and holds(scope, roots[-1])
        return scope not in siblings and scope != scopes[index] and holds(scope, root) and not wraps_the_thread

    parents: list[int | None] = []
    open_posts: list[int] = []
    for index in range(len(drafts)):
        while open_posts and not answers(index, open_posts[-1]):
            open_posts.pop()
        parents.append(open_posts[-1] if open_posts else None)
        open_posts.append(index)
    return parents
