"""Gathers what the inspector shows of one page. Its script builds the view from this data."""

import base64
from collections.abc import Iterator

import lxml.html
import msgspec
from msgspec import Struct

from blocks.document_tree import Branch, Placed, assemble, unpack_tree, walk
from blocks.snapshot import Snapshot
from blocks.stages import Analysis, BlockVerdict, Method
from blocks.writers.document import build_document
from blocks.writers.html import to_html
from blocksift import shell_words
from blocksift.messages import counted
from blocksift.pipeline.page import read_parts
from blocksift.reports.files import fill
from blocksift.reports.naming import Namer
from blocksift.reports.outlines import entry_views, field_views, record_views
from blocksift.reports.remedies import Parts, Undoing, deciding, rule_command, undoings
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


class Selector(Struct, frozen=True):
    selector: str  # quoted for a shell
    others: int  # further nodes that it matches


class MethodView(Struct, frozen=True):
    blocks: list[BlockVerdict]
    nodes: list[NodeView]
    html: dict[int, str]  # of each node that the document shows, with the line that opens a post
    in_posts: list[int]
    characters: int
    command: str
    undoings: list[Undoing]


def summary(subject: Subject) -> str:
    verdicts = subject.verdicts[subject.choices.method]
    return subject.notice or f"{sum(each.kept for each in verdicts):,} of {counted(len(verdicts), 'node')} kept."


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
        "records": record_views(analysis),
        "entries": list(entry_views(analysis, [snapshot for snapshot, _ in parts])),
        "fields": list(field_views(parts[0][0], subject.choices.fields_for(subject.capture.site or analysis.site))),
        "nodes": [(node.kind, node.text or node.alt or node.image, node.box) for node in analysis.nodes],
        "methods": {method: _method_view(subject, method, parts) for method in METHODS},
        "selectors": {span: selector for part in parts for span, selector in _selectors(analysis, *part)},
        "sketches": sketches,
        "rule_command": rule_command(subject, "add"),
        "rejected": analysis.status != "ok",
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


def _method_view(subject: Subject, method: Method, parts: Parts) -> MethodView:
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
    remedies = deciding(subject, method), list(undoings(subject, method, parts))
    return MethodView(judge_blocks(analysis, verdicts), nodes, *pane, len(document.text), *remedies)


def _document_pane(tree: Branch) -> tuple[dict[int, str], list[int]]:
    """The document a node at a time, so that each can be pointed at."""
    html: dict[int, str] = {}
    in_posts: list[int] = []
    author = ""
    for path, leaf in walk(tree):
        if leaf.node is None:
            author += f'<div class="author">{_inert((path, leaf))}</div>'
            continue
        html[leaf.node], author = html.get(leaf.node, "") + author + _inert((path, leaf)), ""
        if any(branch.kind == "post" for branch in path):
            in_posts.append(leaf.node)
    return html, in_posts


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
        yield f"{start}-{stop}", Selector(shell_words.quote(selector), others)
