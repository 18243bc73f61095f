"""Makes small PDF, Office and EPUB files."""

import io
import zipfile
from datetime import UTC, datetime

import msgspec
import pypdf
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, NumberObject, TextStringObject

from blocks.snapshot import Snapshot, pack
from blocks.stages import Capture, Choices
from blocksift.pipeline.page import sift
from render.files.file_limits import FileLimits
from render.files.worker import read_here

SCAN = "q 612 0 0 792 0 0 cm BI /W 2 /H 2 /CS /G /BPC 8 /F /AHx ID 80c0c080> EI Q\n"
OFFICE = "http://schemas.openxmlformats.org"
RELATION = f"{OFFICE}/officeDocument/2006/relationships"
CORE = """<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"
xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/">
<dc:creator>Harbour office</dc:creator>
<dcterms:created>2024-03-05T08:00:00Z</dcterms:created></cp:coreProperties>"""


def line(text, y, x=72, size=10, bold=False):
    """One line of a PDF page, with its baseline `y` points from the top."""
    font, encoding = ("B" if bold else "F", "ascii") if text.isascii() else ("C", "utf-16-be")
    return f"BT /{font} {size} Tf {x} {792 - y} Td <{text.encode(encoding).hex()}> Tj ET\n"


def lines(texts, y, **style):
    return "".join(line(text, y + 12 * at, **style) for at, text in enumerate(texts))


def _object(value):
    if isinstance(value, dict):
        return DictionaryObject({NameObject(f"/{key}"): _object(each) for key, each in value.items()})
    if isinstance(value, list):
        return ArrayObject(map(_object, value))
    if isinstance(value, int):
        return NumberObject(value)
    return NameObject(value) if value.startswith("/") else TextStringObject(value)


def pdf(*pages, password=None, **declared):
    """Each page is its drawing: the sum of some `line`s, or `SCAN`."""
    song = {"Type": "/Font", "BaseFont": "/STSong-Light"}
    glyphs = {"Subtype": "/CIDFontType0", "CIDSystemInfo": {"Registry": "Adobe", "Ordering": "GB1", "Supplement": 4}}
    glyphs["FontDescriptor"] = {"Type": "/FontDescriptor", "FontName": "/STSong-Light", "Flags": 6}
    glyphs["FontDescriptor"] |= {"Ascent": 880, "Descent": -120, "FontBBox": [0, -120, 1000, 880]}
    fonts = {
        "F": {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"},
        "B": {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica-Bold"},
        "C": song | {"Subtype": "/Type0", "Encoding": "/UniGB-UCS2-H", "DescendantFonts": [song | glyphs]},
    }
    writer = pypdf.PdfWriter()
    for drawing in pages:
        page, stream = writer.add_blank_page(612, 792), DecodedStreamObject()
        page[NameObject("/Resources")] = _object({"Font": fonts})
        stream.set_data(drawing.encode())
        page.replace_contents(stream)
    writer.add_metadata({f"/{name}": value for name, value in declared.items()})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(data := io.BytesIO())
    return data.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return data.getvalue()


def edited(package, edits):
    """`edits` gives, by a member's name, a function of its bytes. What gives None is removed."""
    with zipfile.ZipFile(io.BytesIO(package)) as old:
        members = {name: old.read(name) for name in old.namelist()}
    members |= {name: edit(members.get(name)) for name, edit in edits.items()}
    return zipped({name: content for name, content in members.items() if content is not None})


def _relations(*pairs):
    links = (
        f'<Relationship Id="r{at}" Type="{RELATION}/{kind}" Target="{to}"/>' for at, (kind, to) in enumerate(pairs)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(links)}</Relationships>'


def _office(main, kind, members):
    content_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    types = f'<Types xmlns="{OFFICE}/package/2006/content-types">'
    types += f'<Override PartName="/{main}" ContentType="{content_type}"/>'
    package = {"[Content_Types].xml": f"{types}</Types>", "_rels/.rels": _relations(("officeDocument", main))}
    return zipped(package | {"docProps/core.xml": CORE} | members)


def paragraph(text, style="Normal", more=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r>{more}</w:p>'


def docx(body, note="", **members):
    names = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
    heading = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    parts = {
        "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {names}>{heading}</w:styles>",
        "word/footnotes.xml": f'<w:footnotes {names}><w:footnote w:id="2">{paragraph(note)}</w:footnote></w:footnotes>',
        "word/_rels/document.xml.rels": _relations(("styles", "styles.xml"), ("footnotes", "footnotes.xml")),
    }
    return _office("word/document.xml", "wordprocessingml.document", parts | members)


def pptx(title, text):
    names = f'xmlns:p="{OFFICE}/presentationml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:r="{RELATION}"'
    shapes = "".join(
        f"<p:sp><p:nvSpPr><p:nvPr>{holder}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody></p:sp>"
        for holder, words in (('<p:ph type="title"/>', title), ("", text))
    )
    slides = '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {names}>{slides}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations(("slide", "slides/slide1.xml")),
        "ppt/slides/slide1.xml": f"<p:sld {names}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>",
    }
    return _office("ppt/presentation.xml", "presentationml.presentation", parts)


def xlsx(*rows):
    names = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    cells = "".join(
        f'<row r="{number}">'
        + "".join(
            f'<c r="{at}{number}" t="inlineStr"><is><t>{text}</t></is></c>'
            for at, text in zip("ABCDE", row, strict=False)
        )
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    parts = {
        "xl/workbook.xml": f'<workbook {names}><sheets><sheet name="Tides" sheetId="1" r:id="r0"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relations(("worksheet", "worksheets/sheet1.xml")),
        "xl/worksheets/sheet1.xml": f"<worksheet {names}><sheetData>{cells}</sheetData></worksheet>",
    }
    return _office("xl/workbook.xml", "spreadsheetml.sheet", parts)


def epub(title, body):
    declared = f"<dc:title>{title}</dc:title><dc:date>2023-11-02</dc:date><dc:language>zh-CN</dc:language>"
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<metadata>{declared}</metadata><manifest>"
            '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/>'
            '</manifest><spine><itemref idref="one"/></spine></package>',
            "one.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def outcome_of(data, **choices):
    """A file's outcome, read in this process."""
    url = "https://example.test/files/report.pdf"
    snapshot = Snapshot(url, url, [], [], file=read_here(data, FileLimits()))
    capture = Capture(url, "ok", datetime.now(UTC), url, snapshots=(pack(msgspec.json.encode(snapshot).decode()),))
    return sift(capture, Choices(**choices))
