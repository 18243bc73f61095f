"""Saved sources all the way through the browser: a page must look as it did with its stylesheets."""

import subprocess
import sys

import pytest

from blocks.hosts import read_host
from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.tree import absolute_link
from render.sources.targets import read_sources
from render.target import Resource, SavedPage, Target

SEEN = "看得见 This line is in plain sight, and long enough to count as the prose of the page."
STYLE = ".hidden { display: none }"
PAGE = """<!doctype html>{mark}<meta charset="utf-8"><link rel="stylesheet" href="{folder}/site.css">
<style>.twin {{ display: none }}</style>
<p><b class="hidden">Unseen</b><i class="twin">Twin</i>{seen}</p>
<iframe src="{folder}/frame.html"></iframe>"""
FRAME = "<!doctype html><p>Framed</p>"
SAVE_AS_MHTML = """
import pathlib, sys
from playwright.sync_api import sync_playwright
from render.browser.install import find_browser
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=find_browser()).new_page()
    page.goto(sys.argv[1])
    saved = page.context.new_cdp_session(page).send("Page.captureSnapshot")
    pathlib.Path(sys.argv[2]).write_bytes(saved["data"].encode())
"""


@pytest.fixture
def texts(capture):
    def texts(path):
        (target,) = read_sources([path], pytest.fail)
        return [node.text for node in lay_out(unpack(capture(target).snapshots[0])).nodes]

    return texts


@pytest.mark.parametrize("mark", ["", "<!-- saved from url=(0027)https://example.test/a/post -->"])
def test_a_page_saved_complete(tmp_path, texts, mark):
    (tmp_path / "文章 一_files").mkdir()
    (tmp_path / "文章 一_files/site.css").write_text(STYLE)
    (tmp_path / "文章 一_files/frame.html").write_text(FRAME)
    (tmp_path / "文章 一.html").write_bytes(PAGE.format(seen=SEEN, mark=mark, folder="./文章 一_files").encode())
    assert texts(tmp_path) == [SEEN, "Framed"]


def test_mhtml_as_chromium_writes_it(tmp_path, texts, new_server):
    site = new_server()
    site.route("/parts/site.css", STYLE, "text/css")
    site.route("/parts/frame.html", FRAME)
    shadow = '<div><template shadowrootmode="open"><p>Shadowed</p></template></div>'
    url = site.page(PAGE.format(seen=SEEN, mark="", folder="/parts") + shadow)
    subprocess.run([sys.executable, "-c", SAVE_AS_MHTML, url, tmp_path / "post.mhtml"], check=True)
    site.requests.clear()
    assert texts(tmp_path / "post.mhtml") == [SEEN, "Framed", "Shadowed"]
    assert site.requests == []


@pytest.mark.parametrize(
    ("head", "paragraph"),
    [
        ('<title/><script src="a.js"/><link rel="stylesheet" href="lost.css"/>', "<p><a id='a'/>茶&nbsp;tea</p>"),
        ("<title>Not well-formed</title>", "<p>茶 tea<br>"),
    ],
)
def test_xhtml(tmp_path, texts, head, paragraph):
    doctype = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "xhtml1-strict.dtd">'
    (tmp_path / "site.css").write_text(STYLE)
    (tmp_path / "page.xhtml").write_text(
        f'<?xml version="1.0"?>{doctype}<html xmlns="http://www.w3.org/1999/xhtml"><head>{head}'
        '<link rel="stylesheet" href="site.css"/></head><body><h1>Title</h1><iframe src="lost"></iframe>'
        f'<div class="hidden">Unseen</div>{paragraph}</body></html>'
    )
    assert [" ".join(text.split()) for text in texts(tmp_path / "page.xhtml")] == ["Title", "茶 tea"]


def test_a_picture_saved_with_a_page_is_linked_by_its_file(tmp_path, capture):
    size, parts = "width=600 height=300", tmp_path / "我的 post_files"
    parts.mkdir()
    for name in ("a.png", "b.png"):
        (parts / name).write_bytes(name.encode())
    (parts / "frame.html").write_text(f'<!doctype html><p>{SEEN}</p><img src="./b.png" {size}>')
    (tmp_path / "我的 post.html").write_text(
        f'<!-- saved from url=(0027)https://example.test/a/post --><p>{SEEN}</p><img src="./{parts.name}/a.png" {size}>'
        f'<img src="web/c.png" {size}><iframe src="./{parts.name}/frame.html" width=700 height=500></iframe>'
    )
    (target,) = read_sources([tmp_path], pytest.fail)
    snapshot = unpack(capture(target).snapshots[0])
    links = [absolute_link(snapshot.base, node.image) for node in lay_out(snapshot).nodes if node.image]
    assert [found and found.body for found in map(target.open().find, links)] == [b"a.png", None, b"b.png"]
    assert [link.split("/")[2] for link in links] == ["", "example.test", ""]


def test_saved_markdown_and_archived_text_are_content_from_end_to_end(tmp_path, capture):
    (tmp_path / "notes.md").write_text("# Tide tables\n\n- [Page not found](https://example.test/)\n")
    text = Resource("text/plain; charset=gb2312", "潮汐表\n\n镕 <b> 不是标签".encode("gbk"))
    archived = Target("https://example.test/a", open=lambda: SavedPage("https://example.test/a", text, lambda _: None))
    expected = [["Tide tables", "Page not found"], ["潮汐表", "镕 <b> 不是标签"]]
    for target, lines in zip([*read_sources([tmp_path], pytest.fail), archived], expected, strict=True):
        hosted = read_host(unpack(capture(target).snapshots[0]))
        layout = lay_out(hosted.snapshot)
        assert [node.text for node in layout.nodes if layout.tree.holds(hosted.body, node.element)] == lines
        assert hosted.metadata.title == lines[0]
