"""The analysis of a file. All of it is content but its running lines, so no method scores it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import get_args
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from blocks.files.content import FileContent
from blocks.files.file_layout import RUNNING_TAGS, lay_out_file
from blocks.hosts.sites import site_of
from blocks.incomplete import joined, reason
from blocks.metadata.dates import declared_date
from blocks.metadata.declared import Declared
from blocks.metadata.language import read_language
from blocks.nodes.node import Node
from blocks.snapshot import Snapshot
from blocks.stages import Analysis, Block, Metadata, Method, Part, Role, Scores, Status
from blocks.text import comparable, length

MIN_PAGE_LENGTH = 40  # a scan may carry a stamp or a number as text
TITLE_WITHIN = 60  # nodes
MAX_TITLE_LENGTH = 200
MAX_NAMED = 10  # ranges of pages, or parts
CONFIDENCE = 0.95

_RUNNING, _CONTENT = "a running header, footer or page number", "in the body of a file"
# As in "Microsoft Word - draft2.docx", which is the name of the file that this one was made from.
_FILE_NAME = re.compile(r"\.[a-z][a-z\d]{1,3}$|^\S*[_\\]\S*$", re.IGNORECASE)


def analyse_file(stored: Snapshot, content: FileContent) -> Analysis:
    snapshot, nodes = lay_out_file(stored, content)
    running = [snapshot.elements[node.element].tag in RUNNING_TAGS for node in nodes]
    body = [node for node, is_running in zip(nodes, running, strict=True) if not is_running]
    scanned = _scanned_pages(content)
    failed = [number for number, page in enumerate(content.pages, 1) if page.error]
    damaged = _named(content.damaged_parts, len(content.damaged_parts[MAX_NAMED:]))
    status: Status = "ok"
    error = None
    unread = {*scanned, *failed}
    if failed and not body:
        status, error = "broken", f"its pages cannot be read: {content.pages[failed[0] - 1].error}"
    elif damaged and not body:
        status, error = "broken", f"it is damaged in {damaged}"
    elif (scanned or content.has_pictures) and all(node.page in unread for node in body):
        status, error = "scanned", "it has pictures and no text, and needs OCR"
    incomplete = joined(
        reason("file", f"only a picture, and no text, on {_pages(scanned)}") if scanned else None,
        reason("file", f"{_pages(failed)} could not be read in full") if failed else None,
        reason("file", f"it is damaged in {damaged}") if damaged else None,
    )
    declared = content.properties
    metadata = Metadata(
        title=_title(snapshot, declared.title, nodes, body),
        author=declared.author,
        published=declared.created and declared_date(declared.created),
        language=read_language(Declared(replace(snapshot, language=declared.language or "")), body),
        media_type=content.media_type,
    )
    roles: list[Role] = ["footer" if is_running else "content" for is_running in running]
    by_method = {method: [float(not is_running) for is_running in running] for method in get_args(Method)}
    reasons = [_RUNNING if is_running else _CONTENT for is_running in running]
    scores = Scores(by_method, roles, "article", CONFIDENCE, reasons=reasons)
    blocks = [_block(snapshot, index, node) for index, node in enumerate(nodes)]
    size, parts = (snapshot.width, snapshot.height), [Part(0, snapshot.base, snapshot.url)]
    return Analysis(status, error, site_of(snapshot.url), metadata, size, nodes, blocks, scores, parts, incomplete)


def is_file(analysis: Analysis) -> bool:
    return (analysis.metadata.media_type or "").startswith("application/")


def _scanned_pages(content: FileContent) -> list[int]:
    lengths: Counter[int] = Counter()
    for passage in content.passages:
        if passage.place and content.pages[passage.place.page - 1].pictured:
            height = content.pages[passage.place.page - 1].height
            # What stands in the margins of a picture was stamped on it.
            if passage.place.bottom > 0.1 * height and passage.place.top < 0.9 * height:
                lengths[passage.place.page] += length(passage.text)
    return [at for at, page in enumerate(content.pages, 1) if page.pictured and lengths[at] < MIN_PAGE_LENGTH]


def _pages(numbers: Sequence[int]) -> str:
    """As in "pages 2-4, 9"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"page{'s' * (len(numbers) > 1)} {_named(ranges, sum(map(len, runs[MAX_NAMED:])))}"


def _named(names: Sequence[str], more: int) -> str:
    return ", ".join(names[:MAX_NAMED]) + f" and {more:,} more" * bool(more)


def _title(snapshot: Snapshot, declared: str | None, nodes: Sequence[Node], body: Sequence[Node]) -> str | None:
    """The declared title is often a template's, so a heading at the start outranks one that is not shown there."""
    declared = None if declared and _FILE_NAME.search(declared) else declared
    if declared and comparable(declared) in comparable("".join([node.text for node in nodes[:TITLE_WITHIN]])):
        return declared
    opening = [node for node in body[:TITLE_WITHIN] if node.page == body[0].page] if body and body[0].page else body[:3]
    if headings := [node for node in opening if node.kind == "heading"]:
        return " ".join(min(headings, key=lambda node: node.level).text.split())
    if declared:
        return declared
    if body and body[0].kind == "paragraph" and length(body[0].text) <= MAX_TITLE_LENGTH // 2:
        return " ".join(body[0].text.split())
    name = unquote(urlsplit(snapshot.url).path.rpartition("/")[2])
    return name.rpartition(".")[0] or None


def _block(snapshot: Snapshot, index: int, node: Node) -> Block:
    """A file is not segmented: each node is a block, and has no densities."""
    element = snapshot.elements[node.element]
    style = snapshot.styles[element.style]
    xpath = f"/html/body/{element.tag}[{element.nth}]"
    look = style.display, style.position, style.font_size, style.font_weight, style.color
    return Block(index, index + 1, node.element, xpath, node.box, *look, length(node.text), 0, 0, 0, 0, 0, 0, 0)
