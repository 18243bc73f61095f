import pytest

from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.metadata.opt_out import from_headers
from blocks.snapshot import unpack


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NoIndex, nofollow", "noai noimageai"], ("noai", "noimageai", "noindex")),
        (["none"], ("noindex",)),
        (["max-image-preview: none, max-snippet:-1"], ()),
        (["unavailable_after: 25 Jun 2030 15:00:00 PST, noai"], ("noai",)),
        (["otherbot: nofollow, noindex"], ()),
        (["otherbot: noindex", "noai"], ("noai",)),
        (["otherbot: noindex\nnoai"], ("noai",)),
        (["otherbot: noai, BlockSift: noindex"], ("noindex",)),
        (["all", ""], ()),
    ],
)
def test_robots_headers(values, expected):
    assert from_headers([("X-Robots-Tag", value) for value in values]) == expected


def test_a_mining_reservation_is_the_value_one():
    assert from_headers({"TDM-Reservation": " 1", "server": "noai"}) == ("tdm-reservation",)
    assert from_headers({"tdm-reservation": "0"}) == ()


def test_meta_tags(capture_html):
    tags = {"ROBOTS": "index, NOAI", "tdm-reservation": "1", "otherbot": "noindex", "description": "noimageai"}
    page = "".join(f'<meta name="{name}" content="{content}">' for name, content in tags.items())
    snapshot = unpack(capture_html(f"{page}<p>Text").snapshots[0])
    assert read_metadata(snapshot, lay_out(snapshot).nodes).opt_out == ("noai", "tdm-reservation")
