"""A quoted post keeps its text and its author."""

import pytest

from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide
from tests.render.visit.test_arrival import LINES, paragraphs

POST = (
    '<blockquote class="twitter-tweet"><p>The pumps start at six tomorrow, and the north pier will be closed.</p>'
    '— Harbour Office (@harbour) <a href="https://social.test/harbour/status/1">May 14, 2024</a></blockquote>'
)


def test_the_script_that_would_replace_a_quoted_post_is_not_loaded(capture, new_server):
    site, script = new_server(), "http://platform.twitter.com/widgets.js"
    site.route(script, "document.querySelector('blockquote').outerHTML = '<iframe></iframe>'", "text/javascript")
    url = f"{site.origin}/story"
    body = f"{paragraphs(LINES[:3])}{POST}<script src={script}></script>{paragraphs(LINES[3:])}"
    site.route(url, f"<title>Dredging</title><article><h1>Dredging</h1>{body}</article>")
    item = capture(url, proxy=site.origin)  # as the proxy, the test's server stands in for the script's host
    document = decide(item, analyse(item), Choices()).document
    assert "The pumps start at six" in document.text and "Harbour Office (@harbour)" in document.text
    assert (site.hits(script), document.incomplete) == ([], None)


@pytest.mark.parametrize(
    ("link", "said", "kept"),
    [
        ("https://social.test/harbour/status/17", "The pumps start at six tomorrow, and the pier will close.", True),
        ("https://social.test/@hafen/1107", "Die Pumpen laufen morgen ab sechs, der Nordpier ist gesperrt.", True),
        ("https://social.test/harbour", "Follow us for more news from the harbour", False),
    ],
)
def test_a_post_that_is_one_linked_card_stays_in_the_body(capture_html, link, said, kept):
    card = (
        f'<a href="{link}" style="display: block; border: 1px solid"><div><div>Harbour Office</div><div>@harbour</div>'
        f"</div><div>{said}</div><div>May 14, 2024 · 12 likes</div></a>"
    )
    body = f"{paragraphs(LINES[:3])}{card}{paragraphs(LINES[3:])}"
    item = capture_html(f"<title>Dredging</title><article><h1>Dredging</h1>{body}</article>")
    assert (said in decide(item, analyse(item), Choices()).document.text) == kept
