"""Chooses the run of records that is a page's posts."""

from collections.abc import Iterator, Mapping, Sequence, Set
from math import sqrt

from blocks.layout import Layout
from blocks.records.authors import find_authors
from blocks.records.bodies import find_bodies
from blocks.records.drafts import Draft, Drafter
from blocks.records.regions import Regions
from blocks.records.runs import runs_of
from blocks.records.signs import are_posts, are_teasers, heads_comments, worth
from blocks.records.stamps import Stamp
from blocks.stages import Scores

# Only so many candidates are read, which keeps the search linear in the page.
_SERIES_TRIED = 6
_RUNS_TRIED = 3
_SINGLES_PAIRED = 8
_MIN_COMMENT_LENGTH = 25
_FIRST_STAMP_REACH = 12  # nodes after the heading of the comments


def find_posts(layout: Layout, stamps: Mapping[int, Stamp], scores: Scores, forum: bool) -> list[list[Draft]]:
    """The run that is most like posts, then any runs of comments on those posts."""
    regions = layout.regions
    rated: list[tuple[float, list[Draft]]] = []
    explained: set[int] = set()
    tried = set()
    for drafts in _candidates(layout, stamps, forum, explained):
        key = tuple((draft.start, draft.stop, draft.stamp) for draft in drafts)
        if not drafts or key in tried or are_teasers(regions, drafts):
            continue
        tried.add(key)
        find_bodies(regions, drafts, stamps)
        find_authors(regions, drafts)
        filled = [draft for draft in drafts if draft.body]
        if any(_borrows_stamps(filled, others) for _, others in rated):
            continue
        if 2 * len(filled) > len(drafts) and are_posts(regions, filled, stamps, scores, forum):
            rated.append((worth(regions, filled, scores, forum), filled))
            explained.update(node for draft in filled for node in _claimed(draft))
    rated.sort(key=lambda pair: -pair[0])
    chosen: list[list[Draft]] = []
    taken: set[int] = set()
    for _, drafts in rated:
        if any(_borrows_stamps(drafts, others) for _, others in rated):
            continue
        clear = [draft for draft in drafts if taken.isdisjoint(_claimed(draft))]
        if 2 * len(clear) > len(drafts) and (not chosen or _comment_on(regions, clear, chosen[0])):
            chosen.append(clear)
            taken.update(node for draft in clear for node in _claimed(draft))
    return chosen


def _claimed(draft: Draft) -> list[int]:
    return [*draft.body, draft.stamp.node] if draft.stamp else draft.body


def _borrows_stamps(drafts: Sequence[Draft], others: Sequence[Draft]) -> bool:
    """Whether many drafts took their stamp from a smaller post inside them, such as a comment on an answer."""
    inner = {node: other for other in others for node in other.nodes}
    borrowed = sum(
        other is not None and draft.body[-1] < other.start and other.stop <= draft.stop
        for draft in drafts
        for other in [inner.get(draft.stamp.node) if draft.stamp else None]
    )
    return 3 * borrowed > len(drafts)


def _comment_on(regions: Regions, drafts: Sequence[Draft], others: Sequence[Draft]) -> bool:
    """Whether a second run is of posts too: it is among the others, and is not the panels about their authors."""
    sizes = sorted(sum([regions.measures[node].length for node in draft.body]) for draft in drafts)
    if not drafts[0].stamp or sizes[len(sizes) // 2] < _MIN_COMMENT_LENGTH:
        return False
    headers = {node for other in others for node in range(other.start, other.body[0])}
    if 2 * sum(draft.body[0] in headers for draft in drafts) > len(drafts):
        return False
    a, b = sorted((drafts, others), key=lambda run: run[0].start)
    last = a[-1].root
    while (parent := regions.parents[last]) > 0 and len(a) > 1 and not regions.tree.holds(parent, a[-2].root):
        last = parent
    return b[0].start < max(a[-1].stop, regions.stop[last])


def _candidates(layout: Layout, stamps: Mapping[int, Stamp], forum: bool, explained: Set[int]) -> Iterator[list[Draft]]:
    """Runs that may be posts. The caller adds those that it accepts to `explained`, so they are not tried again."""
    regions = layout.regions
    drafter = Drafter(regions, stamps)
    all_series = drafter.series()
    for series in all_series[:_SERIES_TRIED]:
        if len(series) > 1 and 2 * sum(stamp.node in explained for stamp in series) <= len(series):
            yield from drafter.around(series)
    if forum:
        singles = [
            stamp for series in all_series if len(series) <= 2 for stamp in series if stamp.node not in explained
        ]
        yield from drafter.pairs(sorted(singles, key=lambda stamp: stamp.node)[:_SINGLES_PAIRED])
    if explained:
        return
    headings = [index for index in range(len(layout.nodes)) if heads_comments(regions, index)]
    for heading in headings[-_RUNS_TRIED:]:
        near = (stamps.get(index) for index in range(heading + 1, heading + _FIRST_STAMP_REACH))
        if not explained and (stamp := next((stamp for stamp in near if stamp and stamp.written), None)):
            yield drafter.alone(stamp, heading)
    if not explained and (forum or headings):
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
