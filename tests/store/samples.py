"""Decided pages made without a browser or a model."""

import tarfile
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from blocks.document_tree import pack_tree, tree_of
from blocks.nodes.node import Node, TextRun
from blocks.snapshot import pack
from blocks.stages import Analysis, Block, BlockVerdict, Capture, Document, Image, Metadata, Outcome, Scores, Verdict
from store.database import connections, query
from store.database.rows import page_rows
from store.database.writer import open_store
from store.stored import Basis, StoredPage

WHEN = datetime(2025, 3, 4, 5, 6, 7, tzinfo=UTC)
LATER = datetime(2025, 9, 1, tzinfo=UTC)
BASIS = Basis("analyser", '["0.1", "model", [], []]')
SNAPSHOT = pack('{"url": "", "base": "", "elements": [], "styles": []}')
BOX = (1, 2, 300, 40)


def outcome(url, *paragraphs, site="a.test", published=None, title="A title", when=WHEN, **fields):
    capture = Capture(url, "ok", when, url, 200, snapshots=(SNAPSHOT,))
    nodes = [Node("paragraph", text, len(text), 0, BOX) for text in ("Menu", *paragraphs)]
    look = ("/html/body", BOX, "block", "static", 16, 400, "black", 9, 0, 0, 1.5, 0.5, 0.0, 0.75, 10)
    blocks = [Block(0, 1, 0, *look), Block(1, len(nodes), 0, *look)]
    scores = Scores({}, [], "article", 0.9)
    analysis = Analysis("ok", None, site, Metadata(title, published=published), (1280, 900), nodes, blocks, scores)
    verdicts = [Verdict(0.1, "navigation", False, False, "low")]
    verdicts += [Verdict(0.9, "content", True, True, "high")] * len(paragraphs)
    summed = [BlockVerdict(0.1, "navigation", False, "low"), BlockVerdict(0.9, "content", True, "high")]
    text = "\n".join(paragraphs)
    tree = tree_of(replace(node, runs=(TextRun(node.text),)) for node in nodes[1:])
    described = (title, None, published, "en", None, None, site, None, "article", [Image(f"{url}.png")], ["Nice"], 0.9)
    document = Document(url, url, text, when, text, f"<p>{text}</p>", *described, tree=pack_tree(tree), **fields)
    return Outcome(capture, "ok", None, site, analysis, verdicts, summed, document)


def failure(url, status="timeout", when=WHEN):
    return Outcome(Capture(url, status, when, error="no answer"), status, "no answer", "a.test")


def rows_of(decided, **how):
    return page_rows(StoredPage(decided.capture, **how), decided, BASIS)


def fill(path, *outcomes):
    with open_store(path, connections.ignore) as store:
        for decided in outcomes:
            store.spool.put(rows_of(decided))
        store.take_in()
    return path


def unpack_schema(version, folder):
    """The files that the tests in `older/` describe."""
    with tarfile.open(Path(__file__).with_name("older") / f"schema-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def ask(path, sql):
    with query.rows(path, sql) as (_, rows):
        return list(rows)
