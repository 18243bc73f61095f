"""What a page's first scripts would do, done without them."""

import pytest

from tests.render.visit.test_arrival import LINES, paragraphs


def boundary(name, fallback="<p>Loading…</p>"):
    return f"<!--$?--><template id='{name}'></template>{fallback}<!--/$-->"


@pytest.mark.parametrize("prefix", ["", "shop-"])
def test_streamed_segments_stand_in_their_places(capture_html, text_of, prefix):
    nested = f"<p>Loading…</p>{boundary(f'{prefix}B:9')}<p>Still loading…</p>"
    rows = boundary(f"{prefix}B:a", "<tr><td>Loading…</td></tr>")
    item = capture_html(
        f"<main>{boundary(f'{prefix}B:0', nested)}<table><tbody>{rows}</tbody></table><p>Last.</p></main>"
        f"<table hidden><tbody id='{prefix}S:a'><tr><td>Row.</td></tr></tbody></table>"
        f"<div hidden id='{prefix}S:0'><p>First.</p><template id='{prefix}P:1'></template></div>"
        f"<div hidden id='{prefix}S:1'><p>Second.</p></div>"
    )
    assert (text_of(item), item.incomplete) == ("First.Second.Row.Last.", None)


def test_a_stream_that_was_cut_short_is_incomplete(capture_html):
    assert capture_html(f"{paragraphs(LINES)}{boundary('B:0')}").incomplete.startswith("part: a streamed part")


@pytest.mark.parametrize("style", [".no-js .price { display: none }", "html:not(.js) .price { visibility: hidden }"])
def test_what_waits_for_the_class_js_is_shown(capture_html, text_of, style):
    html = f"<html class=no-js><style>{style} .old {{ display: none }}</style>{paragraphs(LINES)}"
    assert text_of(capture_html(f"{html}<p class=price>$7.50<p class=old>$9")).endswith("August.$7.50")
