"""Finds runs of records: siblings, or groups of siblings, that are built alike or look alike."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from blocks.records.record import Record
from blocks.records.regions import Font, Regions
from blocks.tree import HEADING_TAGS

Span = tuple[int, int, tuple[int, int, int, int]]  # a record's first node, the node after its last, and its box

_SAME_BUILD = 0.9
_LIKE_BUILD = 0.5
_MAX_WIDTH_RATIO = 1.5
_TOLERANCE_PX = 3
_FONTS_COMPARED = 6
# Each sibling is compared with only so many kinds before it, which keeps the search linear.
_KINDS_COMPARED = 5
_MIN_SMALL_RECORDS = 3
_TEXT_TAGS = HEADING_TAGS | {"p", "pre"}


def find_records(regions: Regions) -> list[Record]:
    """Every record of the page, each before those that it holds."""
    return number_records(
        [(regions.start[first], regions.stop[last], regions.box(first, last)) for first, last in run]
        for siblings in regions.children.values()
        if len(siblings) > 1
        for run in _runs(regions, siblings)
    )


def number_records(runs: Iterable[list[Span]]) -> list[Record]:
    """Puts the records in order and names each run. Of two records with the same nodes, the earlier run's stays."""
    found: dict[tuple[int, int], tuple[int, tuple[int, int, int, int]]] = {}
    for number, run in enumerate(runs):
        for start, stop, box in run:
            found.setdefault((start, -stop), (number, box))
    firsts: dict[int, int] = {}
    return [
        Record(start, -stop, firsts.setdefault(number, index), box)
        for index, ((start, stop), (number, box)) in enumerate(sorted(found.items()))
    ]


def runs_of(records: Iterable[Record]) -> list[list[Record]]:
    """The records of each run, a run before those inside it."""
    runs: dict[int, list[Record]] = {}
    for record in records:
        runs.setdefault(record.run, []).append(record)
    return list(runs.values())


def _runs(regions: Regions, siblings: list[int]) -> Iterator[list[tuple[int, int]]]:
    """Each run among the siblings, with each record as its first and last element."""
    if len(siblings) == 2 and regions.stop[siblings[1]] - regions.start[siblings[0]] < 4:
        return
    kinds = [kind for kind in _kinds(regions, siblings) if len(kind) > 1]
    groups = _groups(regions, siblings, kinds)
    if groups:
        yield [(siblings[first], siblings[last]) for first, last in groups]
    for kind in kinds:
        members = [siblings[place] for place in kind if not groups or not groups[0][0] <= place <= groups[-1][1]]
        if len(members) > 1 and _are_records(regions, members):
            yield [(member, member) for member in members]


def _kinds(regions: Regions, siblings: list[int]) -> list[list[int]]:
    """Sorts the siblings into kinds that are alike, as places in the list."""
    kinds: list[list[int]] = []
    recent: list[list[int]] = []
    for place, sibling in enumerate(siblings):
        for age, kind in enumerate(recent):
            if _alike(regions, siblings[kind[-1]], sibling) or (
                len(kind) > 1 and _alike(regions, siblings[kind[0]], sibling)
            ):
                kind.append(place)
                if age:
                    recent.insert(0, recent.pop(age))
                break
        else:
            kinds.append([place])
            recent = [kinds[-1], *recent[: _KINDS_COMPARED - 1]]
    return kinds


def _alike(regions: Regions, first: int, second: int) -> bool:
    ours, theirs = regions.shapes[first], regions.shapes[second]
    if ours == theirs:
        return True
    a, b = regions.tree.elements[first], regions.tree.elements[second]
    if a.tag in _TEXT_TAGS or b.tag in _TEXT_TAGS:
        return a.tag == b.tag
    if shared := (ours & theirs).bit_count():
        fewer, more = sorted((ours.bit_count(), theirs.bit_count()))
        # A record may have much that its neighbour lacks, such as replies or a quotation.
        likeness = shared / fewer if fewer > 2 else 2 * shared / (fewer + more)
        if likeness >= _SAME_BUILD:
            return True
        if likeness > _LIKE_BUILD:
            return max(a.width, b.width) <= _MAX_WIDTH_RATIO * min(a.width, b.width)
    aligned = abs(a.x - b.x) <= _TOLERANCE_PX or abs(a.y - b.y) <= _TOLERANCE_PX
    if not aligned or abs(a.width - b.width) > _TOLERANCE_PX or regions.stop[first] - regions.start[first] < 2:
        return False
    if regions.font(regions.start[first]) != regions.font(regions.start[second]):
        return False
    fonts = _fonts(regions, first)
    return len(fonts) > 2 - (abs(a.height - b.height) <= _TOLERANCE_PX) and fonts == _fonts(regions, second)


def _fonts(regions: Regions, element: int) -> list[Font]:
    """The sequence of fonts that the region begins with."""
    start = regions.start[element]
    nodes = range(start, min(regions.stop[element], start + _FONTS_COMPARED))
    return [font for font, _ in groupby(map(regions.font, nodes))]


def _groups(regions: Regions, siblings: list[int], kinds: list[list[int]]) -> list[tuple[int, int]]:
    """Records that span several siblings, as a row of names above a row of text does, by their first and last place.

    Such a record begins with a kind that never follows itself, and that the same other kind follows each time.
    """
    if len(kinds) < 2:
        return []
    kind_at = {place: kind[0] for kind in kinds for place in kind}
    leaders: list[int] = []
    for kind in kinds:
        if len(kind) > len(leaders) and regions.tag(siblings[kind[0]]) not in ("p", "pre"):
            followers = [kind_at.get(place + 1) for place in kind]
            usual = followers[len(kind) // 2]
            if usual is not None and kind[0] not in followers and 3 * followers.count(usual) > 2 * len(kind):
                leaders = kind
    if not leaders or (len(leaders) < _MIN_SMALL_RECORDS and regions.tag(siblings[leaders[0]]) not in ("tr", "dt")):
        return []
    inner = {kind_at[place] for place in range(leaders[0], leaders[-1]) if place in kind_at}
    last = leaders[-1]
    while kind_at.get(last + 1) in inner:
        last += 1
    return [(first, following - 1) for first, following in pairwise([*leaders, last + 1])]


def _are_records(regions: Regions, members: list[int]) -> bool:
    """A record has several nodes, or is one of several lines with a link. Paragraphs are not records."""
    tag = regions.tag(members[0])
    several = sum([regions.stop[member] - regions.start[member] > 1 for member in members])
    if 2 * several > len(members) and tag not in _TEXT_TAGS:
        return True
    if len(members) < _MIN_SMALL_RECORDS:
        return False
    return 4 * sum([_leads_to_a_page(regions, regions.start[member]) for member in members]) >= 3 * len(members)


def _leads_to_a_page(regions: Regions, node: int) -> bool:
    """Whether the line begins with a link, or is a link in good part."""
    measure, runs = regions.measures[node], regions.nodes[node].runs
    if not measure.link_count:
        return False
    return 4 * measure.link_length >= measure.length or (bool(runs) and runs[0].link is not None)
