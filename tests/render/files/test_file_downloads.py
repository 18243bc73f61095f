"""A live file is fetched under the crawl's rules, and is known by its bytes."""

import json
from dataclasses import replace

import pytest

from blocks.stages import Choices
from blocksift.pipeline.page import sift
from render.sources.targets import url_target
from render.target import MAX_PAGE_BYTES
from tests.made_files import docx, line, paragraph, pdf

TEXT = "The tide turns at noon."
PDF = pdf(line(TEXT, 200))


def text_in(item):
    assert item.status == "ok", item.error
    return sift(item, Choices()).document.text


@pytest.mark.parametrize(
    ("path", "body", "kind", "headers"),
    [
        ("/report", PDF, "application/pdf", {}),
        ("/get?id=1", docx(paragraph(TEXT)), "application/octet-stream", {}),
        ("/attached", PDF, "text/html", {"Content-Disposition": "attachment"}),
        ("/mistyped.pdf", PDF, "text/html", {}),
        ("/mistyped", PDF, "text/html", {}),
        ("/untyped", PDF, None, {}),
        ("/plain", PDF, "text/plain", {}),
        ("/viewer.pdf", f"<p>{TEXT}".encode(), "text/html", {}),
    ],
)
def test_the_bytes_decide(capture, new_server, path, body, kind, headers):
    site = new_server()
    url = site.route(path, body, kind, headers=headers)
    assert text_in(capture(url)) == TEXT
    assert len(site.hits(url)) == 1 + (path == "/mistyped")


def test_another_download_is_not_read_to_its_end(capture, server):
    def endless(handler):
        handler.reply(bytes(64_000), "application/octet-stream", headers={"Content-Length": 10**7})
        server.closing.wait(60)

    assert capture(server.page(endless)).status == "not_html"


def test_a_download_that_is_cut_off_or_too_large_is_no_document(capture, server):
    def cut(handler):
        handler.reply(PDF, "application/pdf", headers={"Content-Length": len(PDF) + 99})
        handler.close_connection = True

    assert capture(server.page(cut)).status == "network_error"
    huge = server.page(
        PDF + bytes(9000), content_type="application/pdf", headers={"Content-Length": MAX_PAGE_BYTES + 1}
    )
    assert capture(huge).status == "too_large"


def test_robots_txt_holds_for_a_file_behind_a_redirect(capture, new_server):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nDisallow: /closed/", "text/plain")
    closed = site.route("/closed/report.pdf", PDF, "application/pdf")
    assert capture(site.page("", status=302, headers={"Location": closed})).status == "robots"
    assert not site.hits(closed)


def test_an_unchanged_file_is_confirmed_by_a_304(capture, server):
    def tagged(handler):
        is_same = handler.headers.get("If-None-Match") == '"1"'
        handler.reply(b"" if is_same else PDF, "application/pdf", 304 if is_same else 200, {"ETag": '"1"'})

    target = url_target(server.page(tagged))
    assert capture(replace(target, validators=capture(target).validators)).not_modified


def test_the_login_goes_with_the_request(capture, server, tmp_path):
    def members_only(handler):
        handler.reply(PDF, "application/pdf", 200 if handler.headers.get("Cookie") == "pass=1" else 403)

    state = tmp_path / "state.json"
    state.write_text(json.dumps({"cookies": [{"name": "pass", "value": "1", "domain": "127.0.0.1", "path": "/"}]}))
    assert text_in(capture(server.page(members_only), storage_state=str(state))) == TEXT
