"""Chooses the run of records that is a page's posts."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import sqrt

from blocks.data import Scores
from blocks.layout import Layout
from blocks.nodes.node import Node
from blocks.records.authors import find_authors, is_profile
from blocks.records.bodies import find_bodies
from blocks.records.drafts import Draft, Drafter
from blocks.records.regions import Regions
from blocks.records.runs import runs_of
from blocks.records.stamps import Stamp

_SERIES_TRIED = 6
_RUNS_TRIED = 3
_SAMPLE = 15
_HEADING_REACH = 25
_MAX_HEADING_CHARACTERS = 120
_MAX_BUTTON_CHARACTERS = 24
_TITLE_LENGTH = 18
_SENTENCE_LENGTH = 25
_SINGLES_PAIRED = 8
_UNKEPT_WORTH = 0.3
_COMMENTS = (
    r"comments?|responses?|repl(?:y|ies)|answers?|thoughts? on|reviews?|discussion|kommentare?|antworten|commentaires?"
    r"|réponses?|comentarios?|comentários?|respuestas?|comment[io]|reacties?|komentarz[ey]?|комментари\w+|ответ\w*"
)
_COMMENTS_HEADING = re.compile(
    rf"^\W*(?:\w+\s){{0,2}}?\W?(?:{_COMMENTS})\b(?:\W*\d*\W*$|\s?(?:to|on|for|zu|sur|en|so far|[“\"«„(])|\W+\d)"
    r"|^.{0,12}(?:评论|評論|留言|回复|回覆|回应|迴響|跟帖|回答|评价|コメント|댓글).{0,20}$|[》”」].{0,6}(?:评论|想法|回复)",
    re.IGNORECASE,
)
_REPLY = re.compile(
    r"\b(?:reply|quote|antworten|zitieren|répondre|citer|responder|rispondi|beantwoorden|odpowiedz|ответить)"
    r"|回[复覆應]|引用|返信|답글",
    re.IGNORECASE,
)


def find_posts(layout: Layout, stamps: Mapping[int, Stamp], scores: Scores, forum: bool) -> list[list[Draft]]:
    """The run that is most like posts, then any runs of comments on those posts."""
    regions = layout.regions
    rated: list[tuple[float, list[Draft]]] = []
    for drafts in _candidates(layout, stamps, scores, forum, rated):
        if not drafts or _are_teasers(regions, drafts):
            continue
        find_bodies(regions, drafts, stamps)
        find_authors(regions, drafts)
        filled = [draft for draft in drafts if draft.body]
        if 2 * len(filled) > len(drafts) and _are_posts(regions, filled, stamps, scores, forum):
            rated.append(
                (
                    _worth(regions, filled) * (_UNKEPT_WORTH + _kept_share(regions, filled, scores) if forum else 1),
                    filled,
                )
            )
    rated.sort(key=lambda pair: -pair[0])
    chosen: list[list[Draft]] = []
    taken: set[int] = set()
    for _, drafts in rated:
        if any(_borrows_stamps(drafts, others) for _, others in rated):
            continue
        clear = [draft for draft in drafts if taken.isdisjoint(_claimed(draft))]
        if 2 * len(clear) > len(drafts) and (not chosen or (clear[0].stamp and _are_among(regions, clear, chosen[0]))):
            chosen.append(clear)
            taken.update(node for draft in clear for node in _claimed(draft))
    return chosen


def _claimed(draft: Draft) -> list[int]:
    return [*draft.body, draft.stamp.node] if draft.stamp else draft.body


def _borrows_stamps(drafts: Sequence[Draft], others: Sequence[Draft]) -> bool:
    """Whether most drafts took their stamp from a smaller post inside them, such as a comment on an answer."""
    inner = {node: other for other in others for node in other.nodes}
    borrowed = sum(
        other is not None and draft.body[-1] < other.start and other.stop <= draft.stop
        for draft in drafts
        for other in [inner.get(draft.stamp.node) if draft.stamp else None]
    )
    return 2 * borrowed > len(drafts)


def _are_among(regions: Regions, drafts: Sequence[Draft], others: Sequence[Draft]) -> bool:
    """Whether two runs are interleaved, or one is inside a record of the other."""
    a, b = sorted((drafts, others), key=lambda run: run[0].start)
    last = a[-1].root
    while (parent := regions.parents[last]) > 0 and len(a) > 1 and not regions.tree.holds(parent, a[-2].root):
        last = parent
    return b[0].start < max(a[-1].stop, regions.stop[last])


def _candidates(
    layout: Layout, stamps: Mapping[int, Stamp], scores: Scores, forum: bool, rated: Sequence[tuple[float, list[Draft]]]
) -> Iterator[list[Draft]]:
    """Runs that may be posts. `rated` grows meanwhile, and what it already explains is not tried again."""
    regions = layout.regions
    drafter = Drafter(regions, stamps)
    all_series = drafter.series()

    def unexplained(series: Sequence[Stamp]) -> bool:
        used = {node for _, drafts in rated for draft in drafts for node in _claimed(draft)}
        return 2 * sum(stamp.node in used for stamp in series) <= len(series)

    for series in all_series[:_SERIES_TRIED]:
        if len(series) > 1 and unexplained(series):
            yield from drafter.around(series)
    if forum:
        singles = sorted(
            (s for series in all_series if len(series) <= 2 for s in series if unexplained([s])), key=lambda s: s.node
        )
        yield from drafter.pairs(singles[:_SINGLES_PAIRED])
    if rated:
        return
    headings = [index for index in range(len(layout.nodes)) if _heads_comments(regions, index)]
    for heading in headings[-_RUNS_TRIED:]:
        near = (stamps.get(index) for index in range(heading + 1, heading + _HEADING_REACH // 2))
        if not rated and (stamp := next((stamp for stamp in near if stamp and stamp.written), None)):
            yield drafter.alone(stamp, heading)
    if not rated and (forum or headings):
        yield from _undated(layout, 0 if forum else headings[0])


def _undated(layout: Layout, after: int) -> Iterator[list[Draft]]:
    """The runs with the most words, for pages whose posts show no date or one that is not recognised."""
    regions = layout.regions
    runs = []
    for members in runs_of(layout.records):
        run = [record for record in members if record.start > after and record.stop - record.start > 1]
        longest = [max(m.length - m.link_length for m in layout.measures[r.start : r.stop]) for r in run]
        if len(run) > 1:
            runs.append((sum(map(sqrt, longest)), run))
    for _, run in sorted(runs, key=lambda pair: -pair[0])[:_RUNS_TRIED]:
        roots = [
            regions.tree.common_ancestor(layout.nodes[r.start].element, layout.nodes[r.stop - 1].element) for r in run
        ]
        yield [Draft(record.start, record.stop, root) for record, root in zip(run, roots, strict=True)]


def follows_comments_heading(regions: Regions, node: int) -> bool:
    return any(_heads_comments(regions, index) for index in range(max(node - _HEADING_REACH, 0), node))


def _heads_comments(regions: Regions, index: int) -> bool:
    node = regions.nodes[index]
    short = 2 <= len(node.text) <= (_MAX_HEADING_CHARACTERS if node.kind == "heading" else _MAX_BUTTON_CHARACTERS)
    if not short or (regions.measures[index].link_length and node.kind != "heading") or node.kind == "list_item":
        return False
    return bool(_COMMENTS_HEADING.search(node.text))


def _are_teasers(regions: Regions, drafts: Sequence[Draft]) -> bool:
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
    return len(distinct) > 0.6 * len(drafts) or wordless > 0.6 * len(drafts)


def _is_title(node: Node) -> bool:
    """Whether the line is a link to another page, and not a name, an address or a link to a post."""
    links = {run.link for run in node.runs if run.link is not None}
    if len(links) != 1 or not node.linked or "://" in node.text:
        return False
    link = links.pop()
    return "#" not in link and not is_profile(link) and (node.text.count(" ") > 1 or not node.text.isascii())


def _are_posts(
    regions: Regions, drafts: Sequence[Draft], stamps: Mapping[int, Stamp], scores: Scores, forum: bool
) -> bool:
    """Posts have authors, and signs of a conversation. Release notes, events and quotations have not both."""

    def most(test: Callable[[Draft], object]) -> bool:
        sample = drafts[:_SAMPLE]
        return 2 * sum(bool(test(draft)) for draft in sample) > len(sample)

    first, dated = drafts[0], drafts[0].stamp is not None
    kept = _kept_share(regions, drafts, scores) > 0.5
    if most(lambda draft: regions.tag(draft.root) == "blockquote"):
        return False
    if most(lambda draft: all(regions.nodes[node].kind in ("heading", "image") for node in draft.body)):
        return False
    if not forum and most(lambda draft: sum(node in stamps for node in draft.body) > 2):
        return False  # lists of dated things
    if not most(lambda draft: draft.author):
        return forum and dated and kept and len(drafts) > 1
    marked = most(lambda draft: draft.author_marked)
    replies = most(lambda draft: _has_reply_button(regions, draft))
    if forum:
        return (marked or replies or kept) if dated else kept and (marked or replies or len(drafts) > 2)
    second = drafts[min(1, len(drafts) - 1)]
    between = range(first.body[-1] + 1, second.start)
    headed = follows_comments_heading(regions, first.start) or any(_heads_comments(regions, n) for n in between)
    chosen = [index for index, score in enumerate(scores.nodes["model"]) if score > 0.5]
    if not kept and chosen and chosen[len(chosen) // 8] > second.start:
        return False  # comments come after the article
    timed = most(lambda draft: _is_timed(regions, draft))
    said = [regions.measures[node] for draft in drafts for node in draft.body]
    if not replies and not any(measure.length - measure.link_length > _SENTENCE_LENGTH for measure in said):
        return headed and dated and not kept and (marked or len(drafts) > 1)
    if not dated:
        return headed + replies + marked >= 2 and not most(lambda draft: regions.nodes[draft.body[0]].linked)
    if headed or replies:
        return len(drafts) > 1 or replies or timed or marked
    # With no wording to go by, posts are the bulk of the page's body, or come after it.
    outside = sum(regions.measures[n].length for n in chosen if not first.start <= n < drafts[-1].stop)
    placed = outside < sum(measure.length for measure in said) if kept else not chosen or chosen[-1] < first.start
    return placed and (marked + timed + (len(drafts) > 2) >= 2) and scores.page_type in ("article", "product")


def _has_reply_button(regions: Regions, draft: Draft) -> bool:
    lines = (regions.nodes[node].text for node in draft.nodes if not draft.body[0] <= node <= draft.body[-1])
    return any(len(line) < _MAX_HEADING_CHARACTERS and _REPLY.search(line) for line in lines)


def _is_timed(regions: Regions, draft: Draft) -> bool:
    """Whether the stamp has a time of day or is marked up as a time, which the date of an author's joining is not."""
    if draft.stamp is None:
        return False
    shown = regions.nodes[draft.stamp.node].text[draft.stamp.start : draft.stamp.stop]
    return ":" in shown or regions.tag(regions.measures[draft.stamp.node].lead) == "time"


def _kept_share(regions: Regions, drafts: Sequence[Draft], scores: Scores) -> float:
    """How much of the bodies the model chose as the page's content."""
    chosen = scores.nodes["model"]
    lengths = [(regions.measures[node].length, chosen[node] > 0.5) for draft in drafts for node in draft.body]
    return sum(length for length, kept in lengths if kept) / max(sum(length for length, _ in lengths), 1)


def _worth(regions: Regions, drafts: Sequence[Draft]) -> float:
    """Grows with the number of posts, and more slowly with their length."""
    return sum(
        sqrt(sum([regions.measures[n].length - regions.measures[n].link_length for n in draft.body]))
        * (2 + draft.author_marked + (draft.author is not None) + _is_timed(regions, draft))
        for draft in drafts
    )
