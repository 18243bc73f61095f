"""A site's files go through a whole crawl as its pages do."""

import duckdb
import pytest

import blocksift
from tests.blocksift.jobs.following_sites import crawl, page, statuses
from tests.blocksift.sites import run
from tests.made_files import SCAN, docx, line, paragraph, pdf, xlsx
from tests.store.samples import ask

HEADER = line("港务年度报告", 40)
REPORT = pdf(*(HEADER + line(f"第{at}章记录了2029年的水位。", 200) + line(f"第{at}页", 760, x=300) for at in (1, 2, 3)))
FILES = {
    "%E6%8A%A5%E5%91%8A.pdf": REPORT,
    "form.docx": docx(paragraph("申请表", "Heading1") + paragraph("请填写船名。")),
    "levels.xlsx": xlsx(["Day", "Source"], ["Monday", "http://127.0.0.1:9/never"]),
    "scan.pdf": pdf(SCAN),
    "locked.pdf": pdf(line("Secret.", 200), password="key"),
}


def test_a_site_with_files_is_crawled_and_chunked_in_two_commands(tmp_path, new_server):
    site = new_server()
    start = site.route("/docs/", page("home", *FILES))
    for name, content in FILES.items():
        site.route(f"/docs/{name}", content, "application/octet-stream")
    database, chunks = tmp_path / "crawl.duckdb", tmp_path / "chunks"
    for command in (
        ["crawl", start, "--follow"],
        ["export", "--format", "chunks", "--chunk-size", "20", "--out", chunks],
    ):
        done = run(tmp_path, *command, "--db", database)
        assert done.returncode == 0, done.stderr
    found = dict(ask(database, "SELECT url, status FROM pages"))
    assert [found[start + name] for name in FILES] == ["ok", "ok", "ok", "scanned", "encrypted"] and len(found) == 6
    rows = duckdb.sql(f"SELECT link, text FROM '{chunks}/**/*.parquet' WHERE url LIKE '%.pdf' ORDER BY link").fetchall()
    assert [(link[-7:], text) for link, text in rows] == [
        (f"#page={at}", f"第{at}章记录了2029年的水位。") for at in (1, 2, 3)
    ]
    assert dict(ask(database, "SELECT url, media_type FROM documents"))[start] == "text/html"


def test_a_file_is_decided_again_without_a_fetch_and_refreshed_like_a_page(tmp_path, new_server):
    site = new_server()
    url = site.route("/report.pdf", REPORT, "application/pdf")
    assert statuses(crawl(tmp_path, url), site) == {"/report.pdf": "ok"}
    (document,) = crawl(tmp_path, url, keep=".running-line").documents().itertuples()
    assert "港务年度报告" in document.text and document.media_type == "application/pdf" and len(site.hits(url)) == 1
    site.route(
        "/report.pdf", pdf(*(line(f"第{at}章记录了2030年的水位和风向。", 200) for at in (1, 2, 3))), "application/pdf"
    )
    crawl(tmp_path, url, refresh=True)
    assert ask(tmp_path / "crawl.duckdb", "SELECT change FROM changes") == [("changed",)]


def test_what_files_share_is_no_impurity(tmp_path):
    (folder := tmp_path / "forms").mkdir()
    for name in ("oak", "elm", "ash", "fir"):
        (folder / f"{name}.docx").write_bytes(docx(paragraph(f"All about the {name}.") + paragraph("Sign below.")))
    texts = crawl(tmp_path, folder, impurity="literal").documents().text
    assert len(texts) == 4 and all(text.endswith("Sign below.") for text in texts)


def test_extract_takes_a_file(tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(REPORT)
    assert blocksift.extract(path).text == blocksift.extract(html=REPORT).text
    with pytest.raises(blocksift.PageFailure, match="needs OCR"):
        blocksift.extract(html=FILES["scan.pdf"])
