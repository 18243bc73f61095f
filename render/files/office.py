"""Reads DOCX, PPTX, XLSX and EPUB with anydoc, which leaves out their headers and footers."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count

import anydoc
from lxml import etree
from msgspec.structs import replace

from blocks.files.content import FileContent, FileProperties, Passage
from blocks.nodes.lines import BREAK, set_line
from blocks.nodes.node import BOLD, CODE, ITALIC, MATH, NOTE, STRUCK, TASK, Nest, Row, TextRun
from blocks.text import printable
from render.files.file_limits import FileLimits
from render.files.package_damage import UNREADABLE, damaged_parts
from render.target import PageError

MAX_REPEATED_CHARACTERS = 80  # a longer text that spans cells is a note across the table, and no value of each
DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


def read_content(data: bytes, media_type: str, _: FileLimits) -> FileContent:
    package = zipfile.ZipFile(io.BytesIO(data))
    damaged = damaged_parts(package)
    try:
        document = anydoc.to_document(data)
    except anydoc.EncryptedError as error:
        raise PageError("encrypted", "the file needs a password") from error
    except anydoc.ResourceLimitError as error:
        raise PageError("too_large", str(error)) from error
    except anydoc.ConvertError as error:
        raise PageError("broken", str(error)) from error
    passages = [passage for passage in _Transcriber(document).passages() if passage.text.strip()]
    has_pictures = any(asset.media_type.startswith("image/") for asset in document.assets)
    return FileContent(media_type, passages, _properties(package), has_pictures=has_pictures, damaged_parts=damaged)


class _Transcriber:
    def __init__(self, document: anydoc.Document) -> None:
        self._document = document
        self._marks = {note.id: f"[{number}]" for number, note in enumerate(document.notes, 1)}
        self._ids = count(1)

    def passages(self) -> Iterator[Passage]:
        yield from self._blocks(self._document.blocks, ())
        for note in self._document.notes:
            key = next(self._ids)
            yield from _labelled(self._blocks(note.blocks, (Nest("note", key, key),)), self._marks[note.id], NOTE)

    def _blocks(self, blocks: Iterable[anydoc.Block], nesting: tuple[Nest, ...]) -> Iterator[Passage]:
        for block in blocks:
            if block.list:
                yield from self._list(block.list, nesting)
            elif block.table:
                yield from self._table(block.table, nesting)
            elif block.blocks:
                yield from self._blocks(block.blocks, (*nesting, Nest("blockquote", next(self._ids))))
            elif block.kind == "math":
                yield Passage("formula", (TextRun(f"$${printable(block.text or '')}$$"),), nesting)
            elif block.text:
                yield Passage("code", (TextRun(printable(block.text).strip("\n")),), nesting)
            elif runs := set_line([("", 0, None), *self._pieces(block.content or (), None)]):
                if block.kind == "heading":
                    yield Passage("heading", runs, nesting, min(block.level or 1, 6))
                else:
                    yield Passage(
                        "list_item" if nesting and nesting[-1].tag in ("ul", "ol") else "paragraph", runs, nesting
                    )

    def _list(self, items: anydoc.List, nesting: tuple[Nest, ...]) -> Iterator[Passage]:
        """A label such as "2.1" stays in the text, which may refer to it."""
        container = next(self._ids)
        for number, item in enumerate(items.items, items.start):
            if items.marker == "bullet" or item.marker_label:
                nest = Nest("ul", container, next(self._ids))
            else:
                nest = Nest("ol", container, next(self._ids), number)
            passages = self._blocks(item.blocks, (*nesting, nest))
            yield from _labelled(passages, item.marker_label, 0) if item.marker_label else passages

    def _table(self, table: anydoc.Table, nesting: tuple[Nest, ...]) -> Iterator[Passage]:
        grid = table.grid
        if table.kind == "layout":
            for cell in (slot.cell for row in grid for slot in row):
                yield from self._blocks(cell.blocks if cell else (), nesting)
            return
        rows: list[list[tuple[TextRun, ...]]] = []
        for slots in grid:
            rows.append([])
            for slot in slots:
                if cell := slot.cell:
                    rows[-1].append(self._cell(cell))
                else:
                    spanning = rows[slot.origin_row or 0][slot.origin_col or 0]
                    is_short = sum([len(run.text) for run in spanning]) <= MAX_REPEATED_CHARACTERS
                    rows[-1].append(spanning if is_short else ())
        width = max(map(len, rows), default=0)
        cells: list[Row] = [(*row, *[()] * (width - len(row))) for row in rows if any(row)]
        if cells:
            header_rows = sum(map(any, rows[: table.header_rows]))
            yield Passage("table", nesting=nesting, cells=tuple(cells), header_rows=header_rows)

    def _cell(self, cell: anydoc.Cell) -> tuple[TextRun, ...]:
        runs: list[TextRun] = []
        for passage in self._blocks(cell.blocks, ()):
            runs += [TextRun("\n")] * bool(runs) + list(passage.runs or [TextRun(passage.text.replace("\t", " "))])
        return tuple(runs)

    def _pieces(self, inlines: Iterable[anydoc.Inline], link: str | None) -> Iterator[tuple[str, int, str | None]]:
        """Pictures are left out, as they have no address. So are links into the file itself."""
        for inline in inlines:
            kind = inline.kind
            if kind == "text" and (style := inline.style):
                marks = BOLD * style.bold | ITALIC * style.italic | STRUCK * style.strike | CODE * style.code
                yield printable(inline.text or ""), marks, link
            elif kind == "link":
                target = inline.target
                yield from self._pieces(
                    inline.content or (), target.value if target and target.kind == "external" else None
                )
            elif kind == "line_break":
                yield BREAK, 0, None
            elif kind == "math":
                yield printable(inline.text or ""), MATH, None
            elif kind == "checkbox":
                yield from (("[x]" if inline.checked else "[ ]", TASK, None), (" ", 0, None))
            elif kind == "note_ref" and inline.note_id in self._marks:
                yield self._marks[inline.note_id], NOTE, None


def _labelled(passages: Iterable[Passage], label: str, marks: int) -> Iterator[Passage]:
    for at, passage in enumerate(passages):
        is_line = at == 0 and passage.kind in ("paragraph", "list_item", "heading")
        yield replace(passage, runs=(TextRun(label, marks), TextRun(" "), *passage.runs)) if is_line else passage


def _properties(package: zipfile.ZipFile) -> FileProperties:
    """Office files and EPUB both declare them in Dublin Core."""
    with suppress(*UNREADABLE, StopIteration):
        name = next(name for name in package.namelist() if name == "docProps/core.xml" or name.endswith(".opf"))
        root = etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False, no_network=True))

        def first(*tags: str) -> str | None:
            texts = (" ".join(printable(root.findtext(f".//{tag}") or "").split()) for tag in tags)
            return next(filter(None, texts), None)

        title, author, language = (first(DUBLIN_CORE + tag) for tag in ("title", "creator", "language"))
        return FileProperties(title, author, first(f"{DUBLIN_CORE}date", "{*}created"), language)
    return FileProperties()
