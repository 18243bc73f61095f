"""Which of an archive's captures are pages."""

import gzip

import pytest

from blocks.errors import BlocksiftError
from render.sources.targets import read_sources
from render.target import PageError
from tests.render.sources.archives.samples import PAGE, SITE, request, response, wacz

ARTICLE = b"<html><body>" + b"<p>The harbour prints its tide table once a year.</p>" * 20
ADVERT = b"<html><body><p>Half price today.</p><script>" + b"track();" * 200 + b"</script>"
HTML = "Accept: text/html, */*\r\n"


def exchange(path, headers, body=PAGE, media="text/html", agent="Mozilla/5.0", **options):
    return response(path, body, media, **options) + request(path, f"User-Agent: {agent}\r\n{headers}")


def test_the_requests_destination_decides(read, notes):
    kinds = {"/a": "document", "/captcha": "iframe", "/fragment": "empty", "/pixel": "image"}
    records = [exchange(path, f"Sec-Fetch-Dest: {kind}\r\n", ARTICLE) for path, kind in kinds.items()]
    records += [
        exchange("/notes.txt", "sec-fetch-dest: document\r\n", b"Notes", "text/plain"),
        exchange("/ping", "sec-fetch-dest: empty\r\n", b"OK", "text/plain"),
        exchange("/old-style", "X-Requested-With: XMLHttpRequest\r\n"),
        response("/noted", warc="WARC-Resource-Type: fetch\r\n"),
    ]
    targets = read(b"".join(records))
    assert list(targets) == ["/a", "/notes.txt"]
    assert notes == ["archived frames and data requests are not pages, and get no row: 5 of type HTML"]
    assert targets["/a"].open().find(f"{SITE}/captcha").body == ARTICLE


def test_a_browser_that_names_no_destination(read):
    home = b'<html><body><a href="short">More</a><iframe src="/framed"></iframe>'
    from_home = f"{HTML}Referer: {SITE}/\r\n"
    records = [
        exchange("/", from_home, home),
        exchange("/short", from_home),
        exchange("/opened-by-script", from_home, ARTICLE),
        exchange("/searched", f"{HTML}Referer: https://search.test/\r\n"),
        exchange("/typed", HTML),
        exchange("/framed", from_home, ARTICLE),
        exchange("https://ads.test/slot", from_home, ADVERT),
        exchange("/fragment", f"Accept: */*\r\nReferer: {SITE}/\r\n", ARTICLE),
        exchange("/status", "Accept: */*\r\n", b"OK", "text/plain"),
    ]
    assert list(read(b"".join(records))) == ["/", "/short", "/opened-by-script", "/searched", "/typed"]


@pytest.mark.parametrize("accept", ["*/*", "text/html, */*"])
def test_a_crawler_loses_no_page_and_its_text_files_are_pages_too(read, accept):
    headers = f"Accept: {accept}\r\nReferer: {SITE}/a\r\n"
    types = {"/a": "text/html", "/b": "text/html", "/llms.txt": "text/plain", "/README.md": "text/markdown"}
    others = {"/robots.txt": "text/plain", "/app.js": "text/plain", "/s.css": "text/css"}
    records = [exchange(path, headers, b"Words", media) for path, media in (types | others).items()]
    assert list(read(b"".join(records))) == list(types)


@pytest.mark.parametrize(
    ("body", "is_page"),
    [
        (b'jsonp12({"items": ["<p>one</p>"]})', False),
        (b'/**/ a.b ([{"x": 1}]);', False),
        (b'\n{"code": 0}', False),
        (b"var city = 'Ningbo';", False),
        (b"GIF89a\x01\x00", False),
        (b'{"debug": 1}<!DOCTYPE html><p>Text', True),
        (b"Notice (8): Undefined index<p>Text", True),
        (b"[1] A note, in a page without tags", True),
    ],
)
def test_data_that_is_sent_as_html_is_no_page(read, body, is_page):
    packed = response("/packed", gzip.compress(body), http="Content-Encoding: gzip\r\n")
    assert list(read(response("/a") + response("/plain", body) + packed)) == ["/a", *["/plain", "/packed"] * is_page]


def test_a_wacz_gives_the_pages_that_it_lists(read):
    first = response("/a") + response("/frame") + response("/old", b"", status=301, http="Location: /new\r\n")
    second = response("/new") + response("/s.css", b"p {}", "text/css") + response("/doc", b"GIF89a", "image/gif")
    targets = read(wacz(gzip.compress(first), second, pages=["/a#top", "/lost", "/doc"], extra_pages=["/old"]))
    assert list(targets) == ["/a", "/new", "/lost", "/doc"]
    assert targets["/a"].open().find(f"{SITE}/s.css").body == b"p {}"
    for path, status in [("/lost", "network_error"), ("/doc", "not_html")]:
        with pytest.raises(PageError) as raised:
            targets[path].open()
        assert raised.value.status == status


def test_a_folder_gives_its_archives_and_a_broken_wacz_is_named(tmp_path):
    (tmp_path / "a.wacz").write_bytes(content := wacz(response("/a"), pages=["/a"]))
    assert [target.url for target in read_sources([tmp_path], pytest.fail)] == [f"{SITE}/a"]
    (tmp_path / "b.wacz").write_bytes(content[:-40])
    with pytest.raises(BlocksiftError, match=r"b\.wacz is a WACZ package that is cut off"):
        read_sources([tmp_path], pytest.fail)
