"""The title is the content's own heading where only the page's frame spells the window's title."""

import pytest

from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.snapshot import unpack

PAGES = {
    "docsify": '<title>Docs</title><main><article><h1 id=setup><a href="#/guide?id=setup">First steps</a></h1>',
    "a tool's default": "<title>Swagger UI</title><h1>First steps</h1>",
    "a side bar": "<title>Start - Tide</title><nav><a href=/start>Start</a></nav><main><h1>First steps</h1>",
    "a menu bar": "<title>First steps - The Book of All the Tides</title>"
    '<div class=menu-bar><h1>The Book of All the Tides</h1></div><main><h1 style="font-size:12px">First steps</h1>',
    "a project's name first": "<title>Tide: First steps</title><div style='font-size:30px'>First steps</div>",
}


@pytest.mark.parametrize("name", PAGES)
def test_the_title_is_the_heading_of_the_content(capture_html, name):
    snapshot = unpack(capture_html(f"{PAGES[name]}<p>Install the gauge, and read it every hour.").snapshots[0])
    assert read_metadata(snapshot, lay_out(snapshot).nodes).title == "First steps"
