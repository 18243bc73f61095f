"""Gathers what the inspector shows of one page. Its script builds the view from this data."""

import base64
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import lxml.html
import msgspec
from msgspec import Struct

from blocks.document_tree import Branch, Placed, assemble, unpack_tree, walk
from blocks.fields.field import SiteField
from blocks.fields.field_reader import read_field
from blocks.fields.spots import FieldPage
from blocks.snapshot import Snapshot
from blocks.stages import Analysis, BlockVerdict, Method
from blocks.writers.document import build_document
from blocks.writers.html import to_html
from blocksift.option_table import as_flags
from blocksift.pipeline.page import read_parts
from blocksift.reports.command_lines import repeating
from blocksift.reports.files import fill
from blocksift.reports.naming import Namer
from blocksift.reports.sketch import sketch
from blocksift.reports.subjects import METHODS, Subject
from render.snapshot.scripts import VIEWPORT
from scoring.decision import judge_blocks

MAX_WIDTH_PX = 1920  # one overflowing element must not shrink the whole page


class NodeView(Struct, frozen=True, array_like=True):
    score: float
    role: str
    kept: bool
    reason: str
    seen_on: int | None  # the pages that have it, if it is an impurity
    evidence: str | None


class RecordView(Struct, frozen=True):
    start: int
    stop: int
    box: tuple[int, int, int, int]
    run_length: int
    kind: str  # "post", "item" or "record"
    fields: list[tuple[str, str]]


class Selector(Struct, frozen=True):
    selector: str  # quoted for a shell
    others: int  # further nodes that it matches


class MethodView(Struct, frozen=True):
    blocks: list[BlockVerdict]
    nodes: list[NodeView]
    html: dict[int, str]  # of each node that the document shows
    authors: dict[int, str]  # the line that opens each post, as HTML, by the post's first such node
    in_posts: list[int]
    characters: int
    command: str


def inspector_html(subject: Subject) -> str:
    analysis = subject.analysis
    parts = [(hosted.snapshot, ids) for hosted, ids in read_parts(subject.capture, analysis)]
    sketches, top = [], 0
    for snapshot, _ in parts:
        sketches.append(sketch(snapshot, top))
        top += snapshot.height
    data = {
        "width": min(max(analysis.size[0], VIEWPORT[0]), MAX_WIDTH_PX),
        # A page that a dialog keeps from scrolling says that it is no higher than the window.
        "height": max(analysis.size[1], 1, *(block.box[1] + block.box[3] for block in analysis.blocks)),
        "blocks": [msgspec.structs.asdict(block) for block in analysis.blocks],
        "records": list(_record_views(analysis)),
        "fields": list(_field_views(parts[0][0], subject.choices.fields_for(subject.capture.site or analysis.site))),
        "nodes": [(node.kind, node.text or node.alt or node.image, node.box) for node in analysis.nodes],
        "methods": {method: _method_view(subject, method) for method in METHODS},
        "selectors": {span: selector for part in parts for span, selector in _selectors(analysis, *part)},
        "sketches": sketches,
        "rule_command": subject.rule_command,
    }
    return fill(
        "inspector",
        "keys.js",
        subject=subject,
        metadata=analysis.metadata,
        methods=METHODS,
        picture=subject.picture and base64.b64encode(subject.picture).decode(),
        data=msgspec.to_builtins(data),
    )


def _field_views(snapshot: Snapshot, fields: list[SiteField]) -> Iterator[dict[str, object]]:
    """Plain words in a line have no box of their own, so theirs is that of the nearest element which has one."""
    if not fields:
        return
    page = FieldPage(snapshot)
    for field in fields:
        for spot in (spot for reading in read_field(page, field) for spot in reading.spots):
            boxes = map(page.tree.box, page.ancestors(spot.element))
            yield {"name": field.name, "box": next((box for box in boxes if box[2]), (0, 0, 0, 0))}


def _record_views(analysis: Analysis) -> Iterator[RecordView]:
    found = analysis.records
    sizes = Counter(record.run for record in found.records)
    kinds: dict[tuple[int, int], tuple[str, list[tuple[str, str]]]] = {}
    for item in found.items:
        kinds[item.start, item.stop] = "item", [("Title", item.title.value)]
    for post in found.posts:
        fields = ("Author", post.author), ("Date", post.date)
        kinds[post.start, post.stop] = "post", [(name, field.value) for name, field in fields if field]
    for record in found.records:
        kind, values = kinds.get((record.start, record.stop), ("record", []))
        yield RecordView(record.start, record.stop, record.box, sizes[record.run], kind, values)


def _method_view(subject: Subject, method: Method) -> MethodView:
    analysis, verdicts = subject.analysis, subject.verdicts[method]
    learned = {impurity.hash: (impurity.pages, impurity.evidence) for impurity in subject.impurities}
    nodes = [
        NodeView(
            each.score,
            each.role,
            each.kept,
            each.reason,
            *(learned.get(each.impurity, (0, None)) if each.impurity else (None, None)),
        )
        for each in verdicts
    ]
    document = build_document(subject.capture, analysis, verdicts, analysis.site)
    pane = _document_pane(unpack_tree(document.tree))
    # A flag replaces its stored value, so a suggested command must repeat the present choices.
    flags = chain(*as_flags(msgspec.structs.replace(subject.choices, method=method)))
    command = repeating(subject.invocation, *subject.command, *flags)
    return MethodView(judge_blocks(analysis, verdicts), nodes, *pane, len(document.text), command)


def _document_pane(tree: Branch) -> tuple[dict[int, str], dict[int, str], list[int]]:
    """The document a node at a time, so that each can be pointed at."""
    html: dict[int, str] = {}
    authors: dict[int, str] = {}
    in_posts: list[int] = []
    author = ""
    for path, leaf in walk(tree):
        if leaf.node is None:
            author += _inert((path, leaf))
            continue
        html[leaf.node] = html.get(leaf.node, "") + _inert((path, leaf))
        if author:
            authors[leaf.node], author = authors.get(leaf.node, "") + author, ""
        if any(branch.kind == "post" for branch in path):
            in_posts.append(leaf.node)
    return html, authors, in_posts


def _inert(placed: Placed) -> str:
    """A leaf's HTML, with a placeholder for an image, and links that lead nowhere."""
    leaf = placed[1]
    root = lxml.html.fragment_fromstring(to_html(assemble([placed])))
    for element in root.iter("a", "img"):
        element.attrib.clear()
        if element.tag == "img":
            element.tag, element.text = "span", leaf.alt or leaf.image
            element.set("class", "picture")
    return str(lxml.html.tostring(root, encoding="unicode"))


def _selectors(analysis: Analysis, snapshot: Snapshot, ids: range) -> Iterator[tuple[str, Selector]]:
    """One for each node and each block, by "start-stop"."""
    nodes = analysis.nodes
    namer = Namer(snapshot, [nodes[index].element for index in ids])
    blocks = {(block.start, block.stop) for block in analysis.blocks if block.start in ids}
    for start, stop in sorted(blocks | {(index, index + 1) for index in ids}):
        selector, others = namer.select([node.element for node in nodes[start:stop]])
        yield f"{start}-{stop}", Selector(shlex.quote(selector), others)
