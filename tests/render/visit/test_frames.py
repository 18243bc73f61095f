"""A frame in the content is read, or else the page says that it was not."""

import json

import pytest

from render.browser.cdp import CommandError
from render.visit import page_reader
from tests.render.visit.test_arrival import OTHER, page

UNREAD = "part: a frame could not be read"


def framing(*sources, around="div"):
    frames = "".join(f"<iframe width=600 height=300 src={source}></iframe>" for source in sources)
    return page("", after=f"<{around}>{frames}</{around}>")


def hang_up(handler):
    handler.close_connection = True


@pytest.fixture(scope="module", params=["one process", "a process for each site"])
def options(request, tmp_path_factory):
    state = tmp_path_factory.mktemp("login") / "state.json"
    state.write_text(json.dumps({"cookies": [{"name": "id", "value": "1", "domain": "127.0.0.71", "path": "/"}]}))
    return {"allow_private": True} | ({} if request.param == "one process" else {"storage_state": state})


@pytest.fixture
def sites(new_server):
    return new_server("127.0.0.71"), new_server("127.0.0.72")


@pytest.mark.parametrize(("around", "gap"), [("div", UNREAD), ("aside", None)])
def test_a_frame_that_cannot_be_read_is_a_gap(capture, sites, text_of, monkeypatch, options, around, gap):
    faults, read = [CommandError("the frame has gone")], page_reader.read_untouched

    async def fail_once(*arguments, **keywords):
        if faults:
            raise faults.pop()
        return await read(*arguments, **keywords)

    monkeypatch.setattr(page_reader, "read_untouched", fail_once)
    home, other = sites
    item = capture(home.page(framing(other.page("<p>Lost"), other.page(f"<p>{OTHER[0]}"), around=around)), **options)
    assert (OTHER[0] in text_of(item), item.incomplete) == (True, gap)


def test_a_frame_that_does_not_load_is_a_gap_on_the_pages_own_host(capture, sites, options):
    home, _ = sites
    items = [capture(home.page(framing(site.page(hang_up))), **options) for site in sites]
    assert [item.incomplete for item in items] == [UNREAD, None]


def test_a_drawing_or_plain_text_in_a_frame_is_no_gap(capture, sites, text_of, options):
    home, other = sites
    drawing = other.page('<svg xmlns="http://www.w3.org/2000/svg"><rect/></svg>', content_type="image/svg+xml")
    item = capture(home.page(framing(drawing, other.page(OTHER[0], content_type="text/plain"))), **options)
    assert (OTHER[0] in text_of(item), item.incomplete) == (True, None)
