"""Drafts of posts: the records around a repeated time stamp, and the others on the page that are built like them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations, pairwise

from blocks.nodes.node import TextRun
from blocks.records.record import Field
from blocks.records.regions import Regions
from blocks.records.stamps import Stamp, is_timed

_DEPTHS_TRIED = 2
_NODES_COMPARED = 24
_BODY_LENGTH = 50
_MOST = 0.6
_NEARLY_ALL = 0.8
_SCATTERED = 0.15
_YEAR = re.compile(r"\d{4}")


@dataclass(slots=True)
class Draft:
    """A record that may be a post. Its fields are filled in as they are found."""

    start: int
    stop: int
    root: int  # the element that holds it, and perhaps its neighbours too
    stamp: Stamp | None = None
    body: list[int] = field(default_factory=list)
    container: int = 0  # the element that holds the body
    excerpt: tuple[TextRun, ...] = ()
    furniture: set[int] = field(default_factory=set)
    author: Field | None = None
    author_marked: bool = False  # by a link to a profile, or by a word such as "says"

    @property
    def nodes(self) -> range:
        return range(self.start, self.stop)


class Drafter:
    def __init__(self, regions: Regions, stamps: Mapping[int, Stamp]) -> None:
        self._regions = regions
        self._stamps = [stamp for stamp in stamps.values() if stamp.written]
        self._routes = {stamp: regions.route(0, self._holder(stamp)) for stamp in self._stamps}
        words = [0 if index in stamps else m.length - m.link_length for index, m in enumerate(regions.measures)]
        self._words = [0, *accumulate(count if count > 3 else 0 for count in words)]
        self._stamped = [0, *accumulate(i in stamps and stamps[i].written for i in range(len(regions.nodes)))]

    def series(self) -> list[list[Stamp]]:
        """The stamps that have the same path from the root. Series that keep to an order in time come first."""
        by_path: dict[tuple[str, ...], list[Stamp]] = {}
        for stamp in self._stamps:
            by_path.setdefault(tuple(map(self._regions.tag, self._routes[stamp])), []).append(stamp)
        return sorted(by_path.values(), key=lambda series: (self._is_scattered(series), -len(series)))

    def _is_scattered(self, series: Sequence[Stamp]) -> bool:
        """Whether its years jump back and forth, as those of the dates that posts mention do."""
        found = (_YEAR.search(self._regions.nodes[stamp.node].text, stamp.start, stamp.stop) for stamp in series)
        steps = [int(later[0]) - int(earlier[0]) for earlier, later in pairwise(filter(None, found))]
        return min(sum(step > 0 for step in steps), sum(step < 0 for step in steps)) > _SCATTERED * len(series)

    def around(self, series: Sequence[Stamp]) -> Iterator[list[Draft]]:
        """Ways to cut the page into records with one of the stamps each, at the depths where their paths part."""
        regions = self._regions
        routes = [self._routes[stamp] for stamp in series]
        partings = Counter(
            next((depth for depth, (a, b) in enumerate(zip(first, second, strict=True)) if a != b), len(first))
            for first, second in pairwise(routes)
        )
        for depth, _ in partings.most_common(_DEPTHS_TRIED):
            if depth == len(routes[0]):  # lines of one element
                holder = self._holder(series[0])
                lines = [Draft(s.node, s.node + 1, holder, s) for s in series if self._holder(s) == holder]
                yield self._widened(lines, holder)
                continue
            chosen = self._one_each(routes, series, depth)
            deepest = min(len(route) for route, _ in chosen)
            drafts = [self._draft(route[depth], stamp) for route, stamp in chosen]
            parent = regions.around(drafts[len(drafts) // 2].root)
            siblings = [draft for draft in drafts if regions.around(draft.root) == parent]
            if len(siblings) >= max(2, _MOST * len(drafts)) and self._span_siblings(siblings):
                yield self._widened(siblings, parent)
                continue
            while depth + 1 < deepest and self._only_wrap([route[depth : depth + 2] for route, _ in chosen]):
                depth += 1
            yield self._with_matches([self._draft(route[depth], stamp) for route, stamp in chosen])
            # Records with several stamps may each hold a post and its replies.
            for inner in range(depth + 1, deepest):
                if 2 * sum(self._stamps_in(route[inner - 1]) > 1 for route, _ in chosen) <= len(chosen):
                    break
                if all(self._stamps_in(route[inner]) == 1 and self._words_in(route[inner]) for route, _ in chosen):
                    yield self._with_matches([self._draft(route[inner], stamp) for route, stamp in chosen])

    def alone(self, stamp: Stamp, limit: int) -> list[Draft]:
        """The smallest region after node `limit` with the stamp and more than a name, and those built like it."""
        regions, element, best = self._regions, self._holder(stamp), None
        while element > 0 and regions.start[element] > limit:
            if self._stamps_in(element) > 1 and best is not None:
                break
            best = element
            if regions.tag(element) in ("li", "article"):
                break
            element = regions.parents[element]
        return [] if best is None else self._with_matches([self._draft(best, stamp)])

    def pairs(self, stamps: Sequence[Stamp]) -> Iterator[list[Draft]]:
        """Two records that are built the same in different places, as a question and its only answer are."""
        regions = self._regions
        for first, second in combinations(stamps, 2):
            a, b = self._holder(first), self._holder(second)
            top = regions.tree.common_ancestor(a, b)
            while top not in (a, b, regions.parents[a], regions.parents[b]) and (
                regions.tag(a) == regions.tag(b) and regions.tag(regions.parents[a]) == regions.tag(regions.parents[b])
            ):
                a, b = regions.parents[a], regions.parents[b]
                if min(self._words_in(a), self._words_in(b)) > _BODY_LENGTH:
                    drafts = [self._draft(a, first), self._draft(b, second)]
                    builds = self._build(drafts[0]), self._build(drafts[1])
                    if len(builds[0] & builds[1]) > _MOST * min(map(len, builds)) > 1:
                        yield self._with_matches(drafts)
                    break

    def _one_each(self, routes: list[list[int]], series: Sequence[Stamp], depth: int) -> list[tuple[list[int], Stamp]]:
        """For each record at this depth, its first stamp, with the route to it. A time of day has preference."""
        regions = self._regions
        found: dict[int, tuple[list[int], Stamp]] = {}
        for route, stamp in sorted(zip(routes, series, strict=True), key=lambda pair: not is_timed(regions, pair[1])):
            found.setdefault(route[depth], (route, stamp))
        # A record among the others belongs to the run even if a stray element gives its stamp another path.
        first, last = min(found), max(found)
        parent, tag, own = regions.around(first), regions.tag(first), set(series)
        for stamp in self._stamps:
            if stamp not in own and regions.tree.holds(parent, self._holder(stamp)):
                route = self._routes[stamp]
                if len(route) > depth + 1 and regions.tag(route[depth]) == tag and route[depth] not in found:
                    among = first < route[depth] < last and regions.shapes[route[depth]] & regions.shapes[first]
                    if tag in ("li", "article") or (among and self._stamps_in(route[depth]) == 1):
                        found[route[depth]] = route, stamp
        return [found[root] for root in sorted(found)]

    def _holder(self, stamp: Stamp) -> int:
        return self._regions.measures[stamp.node].holder

    def _draft(self, root: int, stamp: Stamp) -> Draft:
        start, stop = self._regions.start[root], self._regions.stop[root]
        return Draft(min(start, stamp.node), max(stop, stamp.node + 1), root, stamp)

    def _words_in(self, element: int) -> int:
        return max(self._words[self._regions.stop[element]] - self._words[self._regions.start[element]], 0)

    def _stamps_in(self, element: int) -> int:
        return self._stamped[self._regions.stop[element]] - self._stamped[self._regions.start[element]]

    def _only_wrap(self, pairs: Sequence[list[int]]) -> bool:
        """Whether each outer element adds nothing to the inner one but pictures, counters, buttons and replies."""
        regions, bare = self._regions, 0
        for outer, inner in pairs:
            before = regions.nodes[regions.start[outer] : regions.start[inner]]
            replies = [child for child in regions.children.get(outer, ()) if child > inner and self._holds_posts(child)]
            words = self._words_in(inner) + sum(map(self._words_in, replies))
            named = any(len(node.text) > 1 and any(map(str.isalpha, node.text)) for node in before)
            bare += self._words_in(inner) > 0 and self._words_in(outer) == words and not named
        return bare >= _NEARLY_ALL * len(pairs)

    def _holds_posts(self, element: int) -> bool:
        return self._stamps_in(element) > 0 and self._regions.tag(element) not in ("td", "dl", "aside")

    def _span_siblings(self, drafts: Sequence[Draft]) -> bool:
        """Whether most of the words are between the stamps' own elements, and not in them."""
        gaps = [(a.stop, b.start) for a, b in pairwise(drafts)]
        filled = sum(start < stop for start, stop in gaps)
        between = sum(self._words[b] - self._words[a] for a, b in gaps if self._stamped[b] - self._stamped[a] < 2)
        inside = sum(self._words_in(draft.root) for draft in drafts[:-1])
        return filled >= _NEARLY_ALL * len(gaps) and 2 * between > inside

    def _widened(self, drafts: list[Draft], parent: int) -> list[Draft]:
        """Shares out the nodes between the drafts. What comes before the first and after the last shows how."""
        regions = self._regions

        def path(node: int) -> int:
            return regions.paths[regions.measures[node].holder]

        between = {path(node) for a, b in pairwise(drafts) for node in range(a.stop, b.start)}
        start, stop = drafts[0].start, drafts[-1].stop
        while start > regions.start[parent] and path(start - 1) in between:
            start -= 1
        while stop < regions.stop[parent] and (path(stop) in between or self._continues(stop, parent, drafts[-1])):
            stop += 1
        trailing = set(map(path, range(drafts[-1].stop, stop)))
        leading = set(map(path, range(start, drafts[0].start))) - trailing
        floor = start
        for draft in drafts:
            while draft.start > floor and (not trailing or path(draft.start - 1) in leading):
                draft.start -= 1
            floor, draft.root = draft.stop, parent
        for draft, following in zip(drafts, [*(draft.start for draft in drafts[1:]), stop], strict=True):
            draft.stop = following
        return drafts

    def _continues(self, node: int, parent: int, last: Draft) -> bool:
        """Whether the node is in the same sibling as the node before it, which is in the last record."""
        sibling = self._regions.route(parent, self._regions.nodes[node].element)[:1]
        return bool(sibling) and last.stop <= self._regions.start[sibling[0]] < node

    def _with_matches(self, drafts: list[Draft]) -> list[Draft]:
        """Adds the records elsewhere that are built the same: replies at any depth, or the opening post."""
        regions, first = self._regions, drafts[0]
        assert first.stamp
        taken = {draft.root for draft in drafts}
        own = {draft.stamp for draft in drafts}
        tags = list(map(regions.tag, regions.route(first.root, self._holder(first.stamp))))
        matches = []
        for stamp in self._stamps:
            route = self._routes[stamp]
            depth = len(route) - len(tags) - 1
            if depth < 0 or stamp in own or route[depth] in taken:
                continue
            # Where a record holds its stamp itself, the way down to it is empty, and only its own tag can tell.
            is_like = tags or regions.tag(route[depth]) == regions.tag(first.root)
            if is_like and list(map(regions.tag, route[depth + 1 :])) == tags:
                taken.add(route[depth])
                matches.append(self._draft(route[depth], stamp))
        if not matches:
            return drafts
        everything = _cut_at_replies([*drafts, *matches])
        sample = drafts[:8]
        counts = Counter(route for draft in sample for route in self._build(draft))
        usual = {route for route, count in counts.items() if count >= _MOST * len(sample)}
        roots = {draft.root for draft in drafts}
        kept = [d for d in everything if d.root in roots or len(self._build(d) & usual) > _MOST * len(usual) > 1]
        return _cut_at_replies([self._draft(draft.root, draft.stamp) for draft in kept if draft.stamp])

    def _build(self, draft: Draft) -> set[tuple[str, ...]]:
        """The paths from the draft's root to its nodes."""
        regions, nodes = self._regions, draft.nodes
        ends = (
            nodes
            if len(nodes) <= _NODES_COMPARED
            else [*nodes[: _NODES_COMPARED // 2], *nodes[-_NODES_COMPARED // 2 :]]
        )
        return {tuple(map(regions.tag, regions.route(draft.root, regions.nodes[node].element))) for node in ends}


def _cut_at_replies(drafts: list[Draft]) -> list[Draft]:
    """Puts the drafts in order, and ends each where the next begins."""
    drafts.sort(key=lambda draft: (draft.start, draft.root))
    for draft, following in pairwise(drafts):
        draft.stop = min(draft.stop, following.start)
    return [draft for draft in drafts if draft.stamp and draft.stamp.node in draft.nodes]
