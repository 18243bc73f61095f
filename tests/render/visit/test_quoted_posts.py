"""A quoted post keeps its text and its author."""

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
