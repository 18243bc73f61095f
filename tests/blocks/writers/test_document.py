"""A document, built from nodes and their verdicts."""

from datetime import UTC, datetime

import lxml.html

from blocks.nodes.node import Node, TextRun
from blocks.stages import Analysis, Capture, Metadata, Part, Scores, Verdict
from blocks.writers.document import build_document

URL = "https://a.test/bees"
BOX = (0, 0, 1, 1)


def html_of(nodes, dropped_kind=None):
    scores = Scores({}, [], "article", 1)
    analysis = Analysis("ok", None, "a.test", Metadata(), (1, 1), nodes, [], scores, [Part(0, URL)])
    verdicts = [Verdict(1, "content", True, node.kind != dropped_kind, "") for node in nodes]
    document = build_document(Capture(URL, "ok", datetime.now(UTC)), analysis, verdicts, "a.test")
    return lxml.html.fromstring(document.html)


def test_an_image_that_is_shown_again_has_only_its_own_caption():
    image = Node("image", "", 0, 0, BOX, image="https://a.test/hive.jpg")
    before, after = (Node("caption", text, 0, 0, BOX, (TextRun(text),)) for text in ("Before", "After"))
    figures = html_of([image, before, image, after, image], dropped_kind="caption")
    assert [figure.findtext("figcaption") for figure in figures] == ["Before", "After", None]


def test_every_header_row_of_a_table_has_header_cells():
    cells = tuple(((TextRun(text),),) for text in ("Stores", "kg", "20"))
    table = html_of([Node("table", "Stores\nkg\n20", 0, 0, BOX, cells=cells, header_rows=2)])
    assert [cell.tag for cell in table.iter("th", "td")] == ["th", "th", "td"]
