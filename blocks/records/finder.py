"""Decides which of a page's records are its posts and which its items."""

import re
from collections.abc import Iterator

from blocks.layout import Layout
from blocks.metadata.locales import PageLocale, page_locale
from blocks.records.conversation import arrange
from blocks.records.drafts import Draft
from blocks.records.items import find_items
from blocks.records.posts import find_posts
from blocks.records.record import PostNodes, Record, Records
from blocks.records.regions import Regions
from blocks.records.runs import Span, number_records, runs_of
from blocks.records.signs import follows_comments_heading
from blocks.records.stamps import find_stamps
from blocks.records.table_rows import row_posts
from blocks.stages import Metadata, Scores

_MAX_COLUMNS = 5
_THREAD = re.compile(r'"@type"\s*:\s*"(?:DiscussionForumPosting|QAPage)"')


def read_records(layout: Layout, metadata: Metadata, scores: Scores) -> Records:
    """The layout's records, with the posts or the items among them."""
    regions, snapshot = layout.regions, layout.tree.snapshot
    if not layout.nodes:
        return Records()
    forum = scores.page_type == "forum" or any(_THREAD.search(source) for source in snapshot.json_ld)
    locale = page_locale(metadata.language, snapshot.language)
    stamps = find_stamps(regions, locale)
    runs = find_posts(layout, stamps, scores, forum)
    if not runs:
        posts, thread = _posts_in_a_table(regions, scores, forum, locale)
        if posts:
            return Records(layout.records, posts, thread=thread)
    posts, thread = arrange(regions, runs, stamps, scores, forum, locale) if runs or forum else ([], False)
    items = [] if runs and thread else find_items(layout, scores)
    if items and not runs:  # a forum's list of topics has no opening post
        posts = []
    return Records(_with_posts(layout, runs) if runs else layout.records, posts, items, thread and bool(posts))


def _posts_in_a_table(
    regions: Regions, scores: Scores, forum: bool, locale: PageLocale
) -> tuple[list[PostNodes], bool]:
    """The posts, and whether they are a thread. Without a heading to say so, the table must be the page's body."""
    for index, node in enumerate(regions.nodes):
        if node.cells and len(node.cells[0]) <= _MAX_COLUMNS and (posts := row_posts(regions, index, locale)):
            if follows_comments_heading(regions, index) and not forum:
                return posts, False
            rest = sum(
                m.length for m, score in zip(regions.measures, scores.nodes["model"], strict=True) if score > 0.5
            )
            timed = all(post.date and ":" in post.date.value for post in posts)
            if forum or (timed and 4 * rest < 5 * regions.measures[index].length):
                return posts, True
    return [], False


def _with_posts(layout: Layout, runs: list[list[Draft]]) -> list[Record]:
    """Makes each post a record, since a reply may have no sibling. Records that cut across a post give way."""
    drafts = [draft for run in runs for draft in run]
    inside = {node for draft in drafts for node in range(draft.start + 1, draft.stop)}
    owners = {node: draft for draft in drafts for node in draft.nodes}

    def fits(start: int, stop: int) -> bool:
        return not {start, stop} & inside or (start in owners and stop <= owners[start].stop)

    others = ([(r.start, r.stop, r.box) for r in run if fits(r.start, r.stop)] for run in runs_of(layout.records))
    return number_records([*(list(_spans(layout, run)) for run in runs), *others])


def _spans(layout: Layout, drafts: list[Draft]) -> Iterator[Span]:
    for draft in drafts:
        boxes = [node.box for node in layout.nodes[draft.start : draft.stop]]
        left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
        right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
        yield draft.start, draft.stop, (left, top, right - left, bottom - top)
