"""Each format becomes a document, and a file that cannot costs only itself."""

import threading

import psutil
import pytest

from render.files import reading
from render.files.file_formats import OLE_MAGIC, may_be_file
from render.files.file_limits import FileLimits
from render.files.worker import read_here
from render.target import PageError
from tests.made_files import docx, edited, epub, line, outcome_of, paragraph, pdf, pptx, xlsx, zipped

PDF = pdf(*[line("The tide turns at noon.", 200)] * 3)
DOCX = docx(paragraph("The tide turns at noon."))
TWO_CHAPTERS = edited(
    epub("Tides", "<p>First.<br>"),
    {
        "第 2.xhtml": lambda _: "<html><body><p>Second.</p></body></html>",
        "book.opf": lambda index: index.replace(b"</spine>", b'<itemref idref="two"/></spine>').replace(
            b"</manifest>", b'<item id="two" href="%E7%AC%AC%202.xhtml" media-type="application/xhtml+xml"/></manifest>'
        ),
    },
)


def with_encrypted(name):
    listing = f'<encryption><EncryptedData><CipherReference URI="{name}"/></EncryptedData></encryption>'
    return edited(TWO_CHAPTERS, {"META-INF/encryption.xml": lambda _: listing})


def garbled(package, name):
    start = package.index(name.encode()) + len(name.encode())
    return package[:start] + b"\xff" * 8 + package[start + 8 :]


def cut_at(word, body):
    return edited(docx(body), {"word/document.xml": lambda xml: xml[: xml.index(word)]})


def test_a_word_file_keeps_headings_merged_cells_and_footnotes():
    def cell(text, span=1):
        return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr>{paragraph(text)}</w:tc>'

    rows = (cell("Day") + cell("Level"), cell("Closed", 2), cell("Monday") + cell("4 m"))
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    marked = paragraph("每小时记录一次水位。", more='<w:r><w:footnoteReference w:id="2"/></w:r>')
    document = outcome_of(docx(paragraph("潮汐表", "Heading1") + marked + table, note="风暴期间除外。")).document
    assert (document.title, document.author, document.published[:10]) == ("潮汐表", "Harbour office", "2024-03-05")
    for part in ("# 潮汐表", "水位。[^1]", "| Closed | Closed |\n| Monday | 4 m |", "[^1]: 风暴期间除外。"):
        assert part in document.markdown


@pytest.mark.parametrize(
    ("data", "kind", "text"),
    [
        (pptx("Tides", "They turn at noon."), "presentation", "Tides\nThey turn at noon."),
        (xlsx(["Day", "Level"], ["周一", "4 m"]), "sheet", "Day\tLevel\n周一\t4 m"),
        (epub("潮汐", "<ul><li>涨潮</li><li>落潮</li></ul><pre>a  b</pre>"), "epub+zip", "涨潮\n落潮\na  b"),
        (b"\r\nWarning: a stray line\n" + pdf(line("Noon.", 200)), "pdf", "Noon."),
        (pdf(line("Only copying is barred.", 200), password=""), "pdf", "Only copying is barred."),
    ],
)
def test_a_format_is_known_by_its_bytes(data, kind, text):
    document = outcome_of(data).document
    assert document.media_type.endswith(kind) and document.text.endswith(text) and not document.incomplete
    assert "\n".join(chunk.text for chunk in document.chunks()) == document.text


@pytest.mark.parametrize(
    ("data", "part"),
    [
        (cut_at(b"Second", paragraph("First.") + paragraph("Second.")), "word/document.xml"),
        (edited(TWO_CHAPTERS, {"第 2.xhtml": lambda _: None}), "第 2.xhtml"),
        (garbled(TWO_CHAPTERS, "第 2.xhtml"), "第 2.xhtml"),
    ],
    ids=["cut", "missing", "garbled"],
)
def test_a_damaged_part_makes_a_document_incomplete(data, part):
    document = outcome_of(data).document
    assert document.text.endswith("First.") and document.incomplete == f"file: it is damaged in {part}"


def test_a_file_with_nothing_but_damage_is_broken_and_not_empty():
    assert outcome_of(cut_at(b"First", paragraph("First."))).status == "broken"


def test_a_book_with_loose_markup_and_encrypted_fonts_is_whole():
    document = outcome_of(with_encrypted("serif.otf")).document
    assert document.text.endswith("First.\nSecond.") and document.incomplete is None


@pytest.mark.parametrize("text", [b"<p>A PDF begins with\n%PDF-1.7\n", b"A PDF begins with %PDF-1.7 or so", b""])
def test_text_about_files_is_no_file(text):
    assert not may_be_file(text)


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (pdf(line("Secret.", 200), password="key"), "encrypted"),
        (OLE_MAGIC + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (with_encrypted("one.xhtml"), "encrypted"),
        (PDF[:200], "broken"),
        (DOCX[:-40], "broken"),
        (zipped({"notes.txt": "tide"}), "not_html"),
        (PDF, "too_large"),
        (docx(paragraph("Noon."), padding=bytes(2 << 20)), "too_large"),
    ],
)
def test_the_status_names_the_cause(data, status):
    with pytest.raises(PageError) as caught:
        read_here(data, FileLimits(pages=2, unpacked_mb=1))
    assert caught.value.status == status


@pytest.mark.parametrize(
    ("program", "limits", "status"),
    [
        ("import time; time.sleep(60)", FileLimits(seconds=0.2), "timeout"),
        ("import time; held = b'x' * (80 << 20); time.sleep(60)", FileLimits(memory_mb=60), "too_large"),
        ("import os; os._exit(9)", FileLimits(), "crashed"),
    ],
)
def test_a_reader_that_hangs_grows_or_dies_is_ended(tmp_path, monkeypatch, program, limits, status):
    (tmp_path / "faulty_reader.py").write_text(program)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(reading, "WORKER_MODULE", "faulty_reader")
    monkeypatch.setattr(reading, "LIMITS", limits)
    before = set(psutil.Process().children())
    with pytest.raises(PageError) as caught:
        reading.read_file(PDF)
    assert caught.value.status == status and set(psutil.Process().children()) <= before


def test_the_worker_gives_what_the_reader_does_unless_it_is_stopped():
    assert reading.read_file(DOCX) == read_here(DOCX, FileLimits())
    (stop := threading.Event()).set()
    with pytest.raises(PageError):
        reading.read_file(DOCX, stop)
