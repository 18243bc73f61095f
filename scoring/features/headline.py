"""The page's headline, and the headlines of other articles that follow its own."""

import re

import numpy as np

from blocks.layout import Flags, Layout
from scoring.features.columns import Columns, FeatureTable
from scoring.features.structure import Structure

_MIN_ARTICLE_LENGTH = 150
_MAX_LATER_HEADLINES = 50
_BYLINE_REACH = 4  # nodes on either side of a headline


_SENTENCE_END = re.compile(r"[.!。！…।]\W*$")
_BOLD = 600
_LEAD_SIZE = 1.15  # of the body's font: a first paragraph may be a little larger


def find_title(layout: Layout, structure: Structure, title: str | None) -> int:
    """The most prominent node that says what the title says; failing that, the page's only h1."""
    wanted = "".join((title or "").lower().split())
    best, best_rank = -1, (False, False, False, 0.0)
    for index, node in enumerate(layout.nodes):
        if not wanted or node.kind == "code" or not 0.6 * len(wanted) <= len(node.text) <= 1.7 * len(wanted) + 8:
            continue
        said = "".join(node.text.lower().split())
        if _is_running_text(layout, index):
            continue
        if (said in wanted and len(said) > 0.6 * len(wanted)) or (wanted in said and len(wanted) > 0.8 * len(said)):
            size = layout.tree.style(layout.measures[index].lead).font_size
            rank = (True, node.level == 1, node.kind == "heading", size)
            if rank > best_rank:
                best, best_rank = index, rank
    headlines = [index for index, node in enumerate(layout.nodes) if node.level == 1 and structure.unlinked[index]]
    # A menu's entry or a breadcrumb often repeats the title, while the headline words it differently.
    only_a_link = best >= 0 and not best_rank[2] and not structure.unlinked[best]
    return headlines[0] if len(headlines) == 1 and (best < 0 or only_a_link) else best


def _is_running_text(layout: Layout, index: int) -> bool:
    """A post with no title declares its first words as one. They are a sentence, set like any other."""
    node, style = layout.nodes[index], layout.tree.style(layout.measures[index].lead)
    if node.kind != "paragraph" or node.linked or not _SENTENCE_END.search(node.text):
        return False
    return style.font_weight < _BOLD and style.font_size <= _LEAD_SIZE * layout.tree.body_font_size()


def find_opening(structure: Structure, title: int) -> int:
    """The first running text after the headline."""
    return int(np.argmax((structure.prose > 0) & (np.arange(len(structure.prose)) > title)))


def headline_columns(layout: Layout, structure: Structure, table: FeatureTable, title: int) -> Columns:
    """Where each node stands in relation to the text that the headline opens."""
    index, prose = np.arange(len(structure.prose)), structure.prose
    since = np.cumsum(prose * (index > title)) - prose * (index > title)
    opening = find_opening(structure, title)
    articles = np.flatnonzero(structure.marked("<article>") & structure.above(structure.elements[opening]))
    calls_comments = (table["wording.comment_cue"] > 0.3) & (structure.unlinked > 0) & (since > 0)
    dated_run = (table["repeats.run_dates"] > 0.7) & (table["repeats.run_records"] > 1.5) & (index > title)
    return {
        "order.prose_since_title": since,
        "order.after_opening": index - opening,
        "order.comment_headings": np.cumsum(calls_comments & (table["tags.level"] > 0)),
        "order.comment_labels": np.cumsum(calls_comments),
        "order.prose_before_dated_run": since[dated_run.argmax()] if dated_run.any() else np.nan,
        "tags.in_opening_article": structure.within(articles[-1]) if len(articles) else np.nan,
        "repeats.like_opening": structure.paths == structure.paths[opening],
        "font.like_opening": table["id.look"] == table["id.look"][opening],
        **_later_columns(layout, structure, table, title),
    }


def _later_columns(layout: Layout, structure: Structure, table: FeatureTable, title: int) -> Columns:
    if title < 0:
        return {"order.later_headlines": np.nan, "order.in_later_article": 0}
    alike = (table["id.font"] == table["id.font"][title]) & (table["tags.level"] == table["tags.level"][title])
    alike |= (table["tags.level"] == 1) & structure.has("<article>")
    alike[: title + 1] = False
    # A forum repeats its subject above each reply.
    subject = layout.nodes[title].text
    headlines = [int(at) for at in np.flatnonzero(alike)[:_MAX_LATER_HEADLINES] if subject not in layout.nodes[at].text]
    return {
        "order.later_headlines": np.searchsorted(headlines, np.arange(len(alike)), side="right"),
        "order.in_later_article": _in_later_articles(structure, table, title, headlines),
    }


def _in_later_articles(structure: Structure, table: FeatureTable, title: int, headlines: list[int]) -> Flags:
    """Nodes in a container that opens as the headline's own does: as an `<article>`, or with a byline.

    Without either sign, a second headline may just as well begin the next chapter of one text.
    """
    later = np.zeros(len(structure.elements), dtype=np.bool_)
    bylines = ((table["wording.dated"] > 0) | (table["wording.byline_cue"] > 0)) & (structure.prose == 0)
    bylines &= table["tags.level"] == 0
    articles, above_title = structure.marked("<article>"), structure.above(structure.elements[title])
    for headline in headlines:
        above = structure.above(structure.elements[headline])
        ours, theirs = np.flatnonzero(above_title & ~above), np.flatnonzero(above & ~above_title)
        if not len(ours) or not len(theirs):
            continue
        own, other = structure.within(ours[0]), structure.within(theirs[0])
        if structure.unlinked @ own < _MIN_ARTICLE_LENGTH:
            continue
        if articles[ours].any() and articles[theirs].any():
            later |= structure.within(theirs[articles[theirs]][-1])
        elif structure.paths[headline] == structure.paths[title] and all(
            (bylines & inside)[max(at - _BYLINE_REACH, 0) : at + _BYLINE_REACH + 1].any()
            for at, inside in ((title, own), (headline, other))
        ):
            later |= other
    return later
