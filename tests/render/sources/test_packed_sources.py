"""Spreadsheets of URLs, ZIP files of saved pages, Safari's archives, and files in folders."""

import io
import plistlib
import zipfile

import pytest

from blocks.errors import BlocksiftError
from render.sources.targets import read_sources
from tests.made_files import RELATION, docx, edited, line, outcome_of, paragraph, pdf, xlsx, zipped

URLS = ["https://a.example/1", "https://a.example/2"]
LIST = xlsx(["Name", "URL", "site"], ["Tides", "https://a.example/1", "port"], ["潮汐", "b.example.com/2", ""])


def targets_of(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return read_sources([path], print)


def test_a_spreadsheet_of_urls_is_a_list_and_any_other_is_a_document(tmp_path):
    listed = targets_of(tmp_path / "list.xlsx", LIST)
    assert [(each.url, each.site) for each in listed] == [
        ("https://a.example/1", "port"),
        ("https://b.example.com/2", None),
    ]
    (target,) = targets_of(tmp_path / "levels.xlsx", xlsx(["Day", "File"], ["Monday", "levels.io"], ["Friday", "4.5"]))
    assert target.open and not target.request_url


def test_a_spreadsheet_with_much_beside_its_urls_is_a_document_too(tmp_path):
    rows = (
        ["Rope", "Three strands of hemp, tarred, for moorings and for towing in any weather. " * 2, url] for url in URLS
    )
    path = tmp_path / "catalogue.xlsx"
    targets = targets_of(path, xlsx(["Name", "Description", "URL"], *rows))
    assert [each.url for each in targets] == [path.as_uri(), *URLS]


def test_a_workbook_that_only_cites_urls_starts_no_crawl(tmp_path):
    cited = zipfile.ZipFile(io.BytesIO(xlsx(*zip(URLS)))).read("xl/worksheets/sheet1.xml")
    sheet = b'<sheet name="Sources" sheetId="2" r:id="r1"/></sheets>'
    link = f'<Relationship Id="r1" Type="{RELATION}/worksheet" Target="sources.xml"/></Relationships>'.encode()
    edits = {
        "xl/sources.xml": lambda _: cited,
        "xl/workbook.xml": lambda xml: xml.replace(b"</sheets>", sheet),
        "xl/_rels/workbook.xml.rels": lambda xml: xml.replace(b"</Relationships>", link),
    }
    data = edited(xlsx(*([f"Day {day}", "4 m"] for day in range(9))), edits)
    assert URLS[0] in outcome_of(data).document.text
    (target,) = targets_of(tmp_path / "levels.xlsx", data)
    assert target.open and not target.request_url


def test_a_folder_gives_its_files_and_starts_no_live_crawl(tmp_path):
    files = {"list.xlsx": LIST, "get": pdf(line("Noon.", 99)), "form": docx(paragraph("Noon.")), "~$lock.docx": b"\5"}
    for name, content in (files | {"other": zipped({"a": "b"})}).items():
        (tmp_path / name).write_bytes(content)
    assert [each.url for each in targets_of(tmp_path)] == [
        (tmp_path / name).as_uri() for name in ("form", "get", "list.xlsx")
    ]


def test_a_zip_is_read_as_a_folder(tmp_path):
    members = {
        "站/潮汐.html": "<p>Noon.",
        "站/潮汐_files/frame.html": "<p>Framed.",
        "站/site.css": "p {}",
        "站/report.pdf": pdf(line("Noon.", 99)),
        "__MACOSX/站/潮汐.html": "",
        "../outside.html": "<p>Out.",
    }
    (tmp_path / "beside.css").write_text("p {}")
    report, page = targets_of(path := tmp_path / "saved.zip", zipped(members))
    assert report.url == (path / "站/report.pdf").as_uri() and report.open().page.body.startswith(b"%PDF")
    saved = page.open()
    assert saved.page.body == b"<p>Noon." and saved.find((path / "站/site.css").as_uri()).body == b"p {}"
    assert saved.find((tmp_path / "beside.css").as_uri()) is None


def test_a_safari_archive_is_a_page_with_its_styles(tmp_path, capture, text_of):
    def resource(name, kind, body):
        fields = {
            "URL": f"https://port.example/{name}",
            "MIMEType": kind,
            "TextEncodingName": "gbk",
            "Data": body.encode("gbk"),
        }
        return {f"WebResource{key}": value for key, value in fields.items()}

    archive = {
        "WebMainResource": resource(
            "tides", "text/html", "<link rel=stylesheet href=a.css><p>正午涨潮<p class=x>Hidden"
        ),
        "WebSubresources": [resource("a.css", "text/css", ".x { display: none }")],
    }
    content = plistlib.dumps(archive, fmt=plistlib.FMT_BINARY)
    item = capture(*targets_of(tmp_path / "tides.webarchive", content))
    assert (item.final_url, text_of(item)) == ("https://port.example/tides", "正午涨潮")
    assert capture(*targets_of(tmp_path / "cut.webarchive", content[:60])).status == "broken"


@pytest.mark.parametrize(("offset", "damage"), [(0, b"XX"), (6, b"\xff")], ids=["signature", "version"])
def test_a_zip_file_with_a_damaged_directory_is_refused_in_one_line(tmp_path, offset, damage):
    path = tmp_path / "pages.zip"
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("a.html", "<p>A page</p>")
    data = path.read_bytes()
    at = data.index(b"PK\x01\x02") + offset
    path.write_bytes(data[:at] + damage + data[at + len(damage) :])
    with pytest.raises(BlocksiftError, match="cut off or damaged"):
        read_sources([path], print)
