import gzip
import pickle
from urllib.parse import urljoin

import pytest

from blocks.errors import BlocksiftError
from render.sources.targets import html_target, read_sources
from render.target import MAX_PAGE_BYTES, PageError

MHTML = """From: <Saved by Blink>
Snapshot-Content-Location: https://example.com/post
Date: Wed, 1 May 2024 08:00:00 +0800
MIME-Version: 1.0
Content-Type: multipart/related; type="text/html"; boundary="part"

--part
Content-Type: text/html
Content-Transfer-Encoding: quoted-printable
Content-Location: https://example.com/post

<link rel=3D"stylesheet" href=3D"cid:css-1@mhtml.blink"><p>=E8=8C=B6</p>
--part
Content-Type: text/css
Content-Location: cid:css-1@mhtml.blink

p {}
--part
Content-Type: text/css; charset=gbk
Content-Transfer-Encoding: base64
Content-Location: https://cdn.example.com/site.css

aDEge30=
--part--
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def opened(path):
    (target,) = read_sources([path], pytest.fail)
    return pickle.loads(pickle.dumps(target)).open()


def test_a_folder_gives_its_pages_but_not_their_parts(tmp_path):
    pages = ["b.HTM", "c.mhtml", "old_files/d.html", "文章.html"]
    others = ["文章_files/frame.html", "b-Dateien/frame.html", "urls.txt", "._b.htm", ".git/e.html"]
    write(tmp_path / "saved", dict.fromkeys(pages + others, "https://example.com/"))
    write(tmp_path, {"outside.html": "private"})
    (tmp_path / "saved/link.html").symlink_to(tmp_path / "outside.html")
    (tmp_path / "saved/loop").symlink_to(tmp_path / "saved")
    notes = []
    targets = read_sources([tmp_path / "saved"], notes.append)
    assert [target.url for target in targets] == [(tmp_path / "saved" / name).as_uri() for name in pages]
    assert len(notes) == 1
    assert "link.html" in notes[0]


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(BlocksiftError, match="no URL or page"):
        read_sources([tmp_path], pytest.fail)


@pytest.mark.parametrize(
    ("mark", "url"),
    [
        ("", None),
        ("<!-- saved from url=(0031)https://example.com/2024/a.html -->", "https://example.com/2024/a.html"),
        ("<!--\n Page saved with SingleFile \n url: https://example.com \n-->", "https://example.com"),
    ],
)
def test_a_page_gets_the_files_saved_beside_it(tmp_path, mark, url):
    write(tmp_path, {"我 的.html": f"<!doctype html>{mark}", "我 的_files/css(1)": "a {}", "css/site.css": "b {}"})
    saved = opened(tmp_path / "我 的.html")
    assert saved.url == (url or (tmp_path / "我 的.html").as_uri())
    for link, body in [("./%E6%88%91%20%E7%9A%84_files/css(1)", b"a {}"), ("css/site.css?v=2", b"b {}")]:
        found = saved.find(urljoin(saved.url, link))
        assert (found.content_type, found.body) == ("text/css", body)


def test_a_page_reads_nothing_outside_its_folder_nor_private_files_inside(tmp_path):
    inside = ["page.html", "notes.txt", "id_rsa", ".config/token.json"]
    write(tmp_path, dict.fromkeys(["secret.css", "saved-2/secret.css", *(f"saved/{name}" for name in inside)], "x"))
    (tmp_path / "saved/link.css").symlink_to(tmp_path / "secret.css")
    (tmp_path / "saved/up").symlink_to(tmp_path)
    (tmp_path / "saved/loop.css").symlink_to(tmp_path / "saved/loop.css")
    saved, folder = opened(tmp_path / "saved/page.html"), (tmp_path / "saved").as_uri()
    links = ["../secret.css", "%2e%2e%2fsecret.css", f"{tmp_path}/secret.css", "link.css", "up/secret.css", "loop.css"]
    assert saved.find(f"{folder}/page.html").body == b"x"
    assert [link for link in [*links, *inside[1:], "a%00.css", ""] if saved.find(f"{folder}/{link}")] == []
    assert saved.find(f"{folder}-2/secret.css") is None


@pytest.mark.parametrize("name", ["post.mhtml", "post"])
def test_mhtml_gives_its_page_and_parts(tmp_path, name):
    write(tmp_path, {name: MHTML})
    saved = opened(tmp_path / name)
    assert (saved.url, saved.fetched_at.isoformat()) == ("https://example.com/post", "2024-05-01T00:00:00+00:00")
    assert "<p>茶</p>" in saved.page.body.decode()
    assert saved.find(urljoin(saved.url, saved.page.body.decode().split('"')[3])).body == b"p {}"
    stylesheet = saved.find("https://cdn.example.com/site.css")
    assert (stylesheet.content_type, stylesheet.body) == ("text/css; charset=gbk", b"h1 {}")


def test_a_page_is_known_by_its_content_and_its_bytes_are_left_alone(tmp_path):
    body = "<!-- 页 -->\n<html><p>茶</p>".encode("gbk")
    (tmp_path / "index.php").write_bytes(body)
    assert opened((tmp_path / "index.php").as_uri()).page.body == body


def test_gzipped_pages_keep_a_row_each(tmp_path):
    paths = [tmp_path / "a.html.gz", tmp_path / "b.html.gz"]
    for path in paths:
        path.write_bytes(gzip.compress(b"<html><p>Text"))
    found = {target.url: target.open().page.body for target in read_sources(paths, pytest.fail)}
    assert found == {path.as_uri(): b"<html><p>Text" for path in paths}


def test_a_file_past_the_limit_is_too_large(tmp_path):
    with (tmp_path / "huge.html").open("wb") as file:
        file.truncate(MAX_PAGE_BYTES + 1)
    with pytest.raises(PageError) as raised:
        opened(tmp_path / "huge.html")
    assert raised.value.status == "too_large"


def test_text_in_memory_outranks_the_charset_that_it_declares():
    saved = html_target('<meta charset="gbk">茶\ud800', "https://example.com/a").open()
    assert (saved.url, saved.page.content_type) == ("https://example.com/a", "text/html; charset=utf-8")
    assert "茶" in saved.page.body.decode()


def test_a_mirror_gives_its_pages_under_any_name_and_the_files_of_the_whole_mirror(tmp_path):
    pages = ["about", "index.php?id=3", "notes.md", "post.html?from=1.5", "posts/2024/tea.html"]
    others = ["posts/2024/tea.html.orig", "logo.svg", "app.js?v=1"]
    assets = {"css/site.css": "plain", "css/site.css?v=2": "second", "img/a.png": "picture", "LICENSE": "Words"}
    write(tmp_path / "mirror", dict.fromkeys(pages + others, "<!doctype html><p>Text") | assets)
    write(tmp_path, {"outside.css": "private"})
    targets = read_sources([tmp_path / "mirror"], pytest.fail)
    assert [target.url for target in targets] == [(tmp_path / "mirror" / name).as_uri() for name in pages]
    saved = targets[-1].open()
    links = ["../../css/site.css", "/css/site.css?v=2", "../../css/site.css%3Fv=2", "/css/site.css?v=3", "/img/a.png"]
    found = [saved.find(urljoin(saved.url, link)).body for link in links]
    assert found == [b"plain", b"second", b"second", b"plain", b"picture"]
    assert not any(
        saved.find(urljoin(saved.url, link)) for link in ("../../../outside.css", "/outside.css", "/notes.md")
    )
