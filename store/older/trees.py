"""Makes the trees of documents that were stored before schema 4, and that no crawl has decided again since."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import unescape
from typing import Any

from blocks.document_tree import Branch, tree_of, unpack_tree
from blocks.nodes.node import Nest, Node, TextRun
from blocks.stages import Capture, Verdict
from blocks.writers.document import build_document
from store.database.connections import Connection, Notify, stream
from store.older.released import upgrade_sql
from store.stored import unpack_analysis

_NO_ANALYSES = "SELECT NULL::BIGINT AS page_id, NULL AS snapshots, NULL AS analysis"
_HEADING = re.compile(r'<h([1-6])(?: id="([^"]*)")?')
_PLAIN = (
    "Documents in this dataset were written before blocksift 0.3.0, so their chunks lack links, emphasis and posts' "
    "authors. For those, export from the crawl's database, or run the crawl again: it need fetch nothing."
)


def older_trees(connection: Connection, query: str, notify: Notify) -> Iterator[tuple[str, Branch]]:
    """Each such document's URL and tree. A database has the page's analysis, and a dataset only its nodes."""
    is_database = connection.execute("FROM duckdb_tables() WHERE table_name = 'captures'").fetchall()
    analyses = "FROM captures" if is_database else _NO_ANALYSES
    connection.execute(f"WITH exported AS ({query}), analyses AS ({analyses}) {upgrade_sql('treeless_documents')}")
    told = False
    for url, html, snapshots, analysis, rows in stream(connection, batch_rows=64):
        if analysis:
            verdicts = [Verdict(0, "other", kept, kept, "--keep" * forced, None, out) for *_, kept, forced, out in rows]
            capture = Capture(url, "ok", datetime.now(UTC))
            tree = unpack_tree(build_document(capture, unpack_analysis(analysis, snapshots), verdicts, "").tree)
        else:
            if not told:
                notify(_PLAIN)
            tree, told = tree_of(_plain_nodes(rows, html)), True
        yield url, tree


def _plain_nodes(rows: Sequence[Any], html: str) -> Iterator[Node]:
    """The rows lack the headings' levels and anchors, which the HTML has unless posts or items have rearranged it."""
    kept = [(kind, text, image) for kind, text, image, *_ in rows if text or image]
    found = _HEADING.findall(html)
    headings = iter(found if len(found) == sum(kind == "heading" for kind, *_ in kept) else ())
    for index, (kind, text, image) in enumerate(kept):
        level, anchor = next(headings, (2, "")) if kind == "heading" else (0, "")
        lines = [line.split("\t") for line in text.split("\n")] if kind == "table" else []
        cells = [tuple([(TextRun(cell),) if cell else () for cell in line]) for line in lines]
        if cells:
            cells[0] += ((),) * (max(map(len, cells)) - len(cells[0]))
        runs = () if image or kind in ("table", "code", "formula") else (TextRun(text),)
        nesting = (Nest("ul", 0, index),) * (kind == "list_item")
        shown = runs, nesting, int(level), tuple(cells)
        yield Node(kind, text, 0, 0, (0, 0, 0, 0), *shown, image=image, anchor=unescape(anchor))
