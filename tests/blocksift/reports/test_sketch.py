"""A page redrawn from its snapshot."""

from blocks.snapshot import unpack
from blocksift.reports.sketch import sketch


def texts(item):
    shapes = sketch(unpack(item.snapshots[0]), 0).shapes
    return {"".join(text for text, _ in shape.spans): shape.box for shape in shapes if shape.kind == "text"}


def test_words_without_a_box_of_their_own_flow_in_their_parents(capture_html):
    page = "<body style='margin: 0'><nav style='width: 400px; height: 20px'><a href=a>Home</a> <a href=b>News</a></nav>"
    assert texts(capture_html(page)) == {"Home News": (0, 0, 400, 20)}
