"""The signs by which a run of drafts is judged to be posts, and not teasers, release notes or a sidebar."""

import re
from collections.abc import Callable, Mapping, Sequence
from math import sqrt

from blocks.comment_heading import announces_comments
from blocks.nodes.node import Node
from blocks.phrases import any_of
from blocks.records.authors import is_profile
from blocks.records.drafts import Draft
from blocks.records.regions import Regions
from blocks.records.stamps import Stamp, is_timed
from blocks.stages import Scores

_SAMPLE = 15
_MOST = 0.6
_MAX_DATES = 3  # of writing, of an edit and of the author's joining
_HEADING_REACH = 25
_MAX_CONTROLS_CHARACTERS = 120
_TITLE_LENGTH = 18
_SENTENCE_LENGTH = 25
_UNKEPT_WORTH = 0.3
_REPLY = re.compile(rf"\b{any_of('posts.reply')}|{any_of('posts.reply_unspaced')}", re.IGNORECASE)


def follows_comments_heading(regions: Regions, node: int) -> bool:
    return any(heads_comments(regions, index) for index in range(max(node - _HEADING_REACH, 0), node))


def heads_comments(regions: Regions, index: int) -> bool:
    return announces_comments(regions.nodes[index])


def are_teasers(regions: Regions, drafts: Sequence[Draft]) -> bool:
    """Whether most records lead to another page by a title of their own, or have no words but a link's."""
    if all(any(_REPLY.match(node.text) for node in regions.nodes[d.start : d.stop]) for d in drafts[:_SAMPLE]):
        return False
    titles: set[str] = set()
    wordless = 0
    for draft in drafts:
        dated = draft.stamp.node if draft.stamp else None
        for index in draft.nodes:
            measure = regions.measures[index]
            if index != dated and measure.length - measure.link_length > 2 * _TITLE_LENGTH:
                break
            if index != dated and measure.link_length >= _TITLE_LENGTH and _is_title(regions.nodes[index]):
                titles.add(regions.nodes[index].text)
                break
        unlinked = sum([m.length - m.link_length for m in regions.measures[draft.start : draft.stop]])
        wordless += unlinked <= (draft.stamp.stop - draft.stamp.start + 1 if draft.stamp else 0)
    # Each post of a thread may show the thread's title, the replies with "Re:" before it.
    distinct = {title[-_TITLE_LENGTH:] for title in titles}
    return len(distinct) > _MOST * len(drafts) or wordless > _MOST * len(drafts)


def _is_title(node: Node) -> bool:
    """Whether the line is a link to another page, and not a name, an address or a link to a post."""
    links = {run.link for run in node.runs if run.link is not None}
    if len(links) != 1 or not node.linked or "://" in node.text:
        return False
    link = links.pop()
    return "#" not in link and not is_profile(link) and (node.text.count(" ") > 1 or not node.text.isascii())


def are_posts(
    regions: Regions, drafts: Sequence[Draft], stamps: Mapping[int, Stamp], scores: Scores, forum: bool
) -> bool:
    """Posts have authors, and signs of a conversation. Release notes, events and quotations have not both."""
    if _most(drafts, lambda draft: regions.tag(draft.root) == "blockquote"):
        return False
    if _most(drafts, lambda draft: all(regions.nodes[node].kind in ("heading", "image") for node in draft.body)):
        return False
    dated, kept = drafts[0].stamp is not None, kept_share(regions, drafts, scores) > 0.5
    if not _most(drafts, lambda draft: draft.author):
        return forum and dated and kept and len(drafts) > 1
    marked = _most(drafts, lambda draft: draft.author_marked)
    replies = _most(drafts, lambda draft: _has_reply_button(regions, draft))
    if forum:
        return (marked or replies or kept) if dated else kept and (marked or replies or len(drafts) > 2)
    lists_dates = _most(drafts, lambda draft: sum(node in stamps for node in draft.nodes) > _MAX_DATES)
    sections = (
        2 * sum(any(regions.nodes[n].level in (1, 2, 3) for n in draft.body) for draft in drafts) >= len(drafts) > 1
    )
    return (
        not lists_dates
        and not sections
        and _are_comments(regions, drafts, scores, kept=kept, marked=marked, replies=replies)
    )


def _are_comments(
    regions: Regions, drafts: Sequence[Draft], scores: Scores, *, kept: bool, marked: bool, replies: bool
) -> bool:
    """On a page that is not known to be a forum, more signs are needed, such as a heading or a reply button."""
    # The first draft may be the article or an opening post, with the heading after it.
    first, second = drafts[0], drafts[min(1, len(drafts) - 1)]
    chosen = [index for index, score in enumerate(scores.nodes["model"]) if score > 0.5]
    if not kept and chosen and chosen[len(chosen) // 8] > second.start:
        return False  # comments come after the article has begun
    between = range(first.body[-1] + 1, second.start)
    headed = follows_comments_heading(regions, first.start) or any(heads_comments(regions, n) for n in between)
    dated, timed = first.stamp is not None, _most(drafts, lambda draft: is_timed(regions, draft.stamp))
    said = [regions.measures[node] for draft in drafts for node in draft.body]
    if not replies and not any(measure.length - measure.link_length > _SENTENCE_LENGTH for measure in said):
        return headed and dated and not kept and (marked or len(drafts) > 1)
    if not dated:
        return headed + replies + marked >= 2 and not _most(drafts, lambda draft: regions.nodes[draft.body[0]].linked)
    if headed or replies:
        return len(drafts) > 1 or replies or timed or marked
    # With no wording to go by, posts are the bulk of the page's body, or come after it.
    outside = sum(regions.measures[n].length for n in chosen if not first.start <= n < drafts[-1].stop)
    placed = outside < sum(measure.length for measure in said) if kept else not chosen or chosen[-1] < first.start
    return placed and marked + timed + (len(drafts) > 2) >= 2 and scores.page_type in ("article", "product")


def _most(drafts: Sequence[Draft], test: Callable[[Draft], object]) -> bool:
    sample = drafts[:_SAMPLE]
    return 2 * sum(bool(test(draft)) for draft in sample) > len(sample)


def _has_reply_button(regions: Regions, draft: Draft) -> bool:
    lines = (regions.nodes[node].text for node in draft.nodes if not draft.body[0] <= node <= draft.body[-1])
    return any(len(line) < _MAX_CONTROLS_CHARACTERS and _REPLY.search(line) for line in lines)


def kept_share(regions: Regions, drafts: Sequence[Draft], scores: Scores) -> float:
    """How much of the bodies the model chose as the page's content."""
    chosen = scores.nodes["model"]
    lengths = [(regions.measures[node].length, chosen[node] > 0.5) for draft in drafts for node in draft.body]
    return sum(length for length, kept in lengths if kept) / max(sum(length for length, _ in lengths), 1)


def worth(regions: Regions, drafts: Sequence[Draft], scores: Scores, forum: bool) -> float:
    """Grows with the number of posts, and more slowly with their length. A forum's posts should be kept content."""
    total = sum(
        sqrt(sum([regions.measures[n].length - regions.measures[n].link_length for n in draft.body]))
        * (2 + draft.author_marked + (draft.author is not None) + is_timed(regions, draft.stamp))
        for draft in drafts
    )
    return total * (_UNKEPT_WORTH + kept_share(regions, drafts, scores) if forum else 1)
