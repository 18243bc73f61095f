"""Where a page's posts, items, other records and fields are, for the inspector to outline."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from blocks.fields.field import SiteField
from blocks.fields.field_reader import read_field
from blocks.fields.spots import FieldPage
from blocks.nodes.lines import plain
from blocks.snapshot import Snapshot
from blocks.stages import Analysis
from blocks.text import comparable
from blocksift.reports.sketch import Box

QUOTED_CHARACTERS = 20  # of an entry's text, by which its row is found


class EntryView(Struct, frozen=True):
    """A post, or an item of a listing."""

    kind: str
    start: int
    stop: int
    first: int  # the node that stands for it: the first of a post's body, or an item's title
    box: Box
    fields: list[tuple[str, str]]
    text: str  # its own, where it may share its node with others


class RecordView(Struct, frozen=True):
    start: int
    stop: int
    box: Box
    run_length: int


class FieldView(Struct, frozen=True):
    name: str
    box: Box


def entry_views(analysis: Analysis, snapshots: Sequence[Snapshot]) -> Iterator[EntryView]:
    """The posts, and then the items. Those that are rows of a table share its one node, and get their rows' boxes."""
    for _, group in groupby(_entries(analysis), attrgetter("start", "stop")):
        views = list(group)
        if len(views) == 1:
            yield views[0]
            continue
        part = sum(each.start <= views[0].start for each in analysis.parts[1:])
        top = sum(map(attrgetter("height"), snapshots[:part]))
        boxes = _row_boxes(snapshots[part], analysis.nodes[views[0].start].element, views)
        for view, box in zip(views, boxes, strict=True):
            yield replace(view, box=(box[0], box[1] + top, box[2], box[3])) if box else view


def _entries(analysis: Analysis) -> Iterator[EntryView]:
    def box(start: int, stop: int) -> Box:
        return _around(node.box for node in analysis.nodes[start:stop])

    for post in analysis.records.posts:
        fields = [(name, field.value) for name, field in (("Author", post.author), ("Date", post.date)) if field]
        first = post.body[0] if post.body else post.start
        yield EntryView("post", post.start, post.stop, first, box(post.start, post.stop), fields, plain(post.excerpt))
    for item in analysis.records.items:
        first, title = item.title.node, item.title.value
        yield EntryView("item", item.start, item.stop, first, box(item.start, item.stop), [("Title", title)], title)


def _row_boxes(snapshot: Snapshot, table: int, entries: Iterable[EntryView]) -> Iterator[Box | None]:
    """For each entry in turn, the box around the next rows that show its author and its text, if there are such."""
    rows = [at for at in snapshot.walk(table) if isinstance(at, int) and snapshot.elements[at].tag == "tr"]
    shown = [comparable(snapshot.text(row)) for row in rows]
    start = 0
    for entry in entries:
        texts = entry.text, dict(entry.fields).get("Author", entry.text)
        quotes = [comparable(text)[:QUOTED_CHARACTERS] for text in texts]
        found = [next((at for at in range(start, len(rows)) if quote in shown[at]), -1) for quote in quotes]
        if min(found) < 0:
            yield None
            continue
        start = max(found) + 1
        elements = (snapshot.elements[rows[at]] for at in found)
        yield _around((each.x, each.y, each.width, each.height) for each in elements)


def _around(boxes: Iterable[Box]) -> Box:
    shown = [box for box in boxes if box[2] and box[3]] or [(0, 0, 0, 0)]
    left, top = min(box[0] for box in shown), min(box[1] for box in shown)
    return left, top, max(box[0] + box[2] for box in shown) - left, max(box[1] + box[3] for box in shown) - top


def record_views(analysis: Analysis) -> list[RecordView]:
    sizes = Counter(record.run for record in analysis.records.records)
    return [RecordView(each.start, each.stop, each.box, sizes[each.run]) for each in analysis.records.records]


def field_views(snapshot: Snapshot, fields: list[SiteField]) -> Iterator[FieldView]:
    """Plain words in a line have no box of their own, so theirs is that of the nearest element which has one."""
    if not fields:
        return
    page = FieldPage(snapshot)
    for field in fields:
        for spot in (spot for reading in read_field(page, field) for spot in reading.spots):
            boxes = map(page.tree.box, page.ancestors(spot.element))
            yield FieldView(field.name, next((box for box in boxes if box[2]), (0, 0, 0, 0)))
