"""Saved sources all the way through the browser: a page must look as it did with its stylesheets."""

import subprocess
import sys

import pytest

from blocks.layout import lay_out
from blocks.snapshot import unpack
from render.sources.targets import read_sources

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
