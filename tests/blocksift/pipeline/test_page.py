"""The one decision: methods, roles, selectors, impurities and empty pages."""

import pytest

from blocks.errors import BlocksiftError
from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide
from blocksift.settings import read_options

FIRST = "The gauge at the harbour mouth has been read every hour since spring, and the record shows a clear pattern."
SECOND = "Taken together, the readings suggest that the old tables run twelve minutes late, so we will print new ones."
FRAME = """<title>Reading the tide | Harbour Notes</title>
<nav><a href="/">Home</a> <a href="/notes">Notes</a></nav>{}<footer id="end">© Harbour Notes</footer>"""
ARTICLE = FRAME.format(f"""<article><h1>Reading the tide</h1><div class="byline">By the harbour office, 2026-03-01</div>
<div class="body"><p>{FIRST}</p><p class="last">{SECOND}</p></div></article>
<div class="ad-slot"><a href="/buy">Buy boots</a></div>
<aside class="related"><a href="/moon">How the moon moves the sea</a></aside>
<div role="dialog">We use cookies.</div>""")


@pytest.fixture(scope="module")
def outcome_of(capture_html):
    def run(html, removed=(), **choices):
        capture = capture_html(html)
        analysis = analyse(capture)
        removals = {at: 1 for at, node in enumerate(analysis.nodes) if node.text.startswith(removed)}
        return decide(capture, analysis, Choices(**choices), removals)

    return run


@pytest.mark.parametrize("method", ["model", "density", "visual"])
def test_each_method_keeps_the_body_and_not_the_frame(outcome_of, method):
    outcome = outcome_of(ARTICLE, method=method)
    assert outcome.document.text.endswith(f"{FIRST}\n{SECOND}")
    assert not [word for word in ("Home", "Reading the tide", "cookies") if word in outcome.document.text]
    reasons = {verdict.reason for verdict in outcome.verdicts if verdict.kept}
    assert all(reasons) and (method == "model" or reasons == {f"chosen by the {method} method"})


def test_every_node_has_a_role(outcome_of):
    roles = [verdict.role for verdict in outcome_of(ARTICLE).verdicts]
    assert roles == ["navigation", "title", "byline", "content", "content", "advert", "related", "dialog", "footer"]


@pytest.mark.parametrize("html", ["", "<div></div>", FRAME.format(""), FRAME.format("<h1>Reading the tide</h1>")])
def test_a_page_without_content_is_empty(outcome_of, html):
    outcome = outcome_of(html)
    assert (outcome.status, outcome.document) == ("empty", None)


@pytest.mark.parametrize(
    ("html", "text"), [("Hello.", "Hello."), ("<p>今天休息</p>", "今天休息"), ("<h1>Hi</h1><p>ok", "ok")]
)
def test_a_tiny_page_gives_its_text(outcome_of, html, text):
    assert outcome_of(html).document.text == text


def test_selectors_outrank_the_method_and_the_nearest_one_wins(outcome_of):
    assert outcome_of(ARTICLE, keep=("#end",), drop=("p.last",)).document.text == f"{FIRST}\n© Harbour Notes"
    assert outcome_of(ARTICLE, keep=(".last",), drop=("article",)).document.text == SECOND
    assert outcome_of(ARTICLE, removed=SECOND, keep=(".last",)).document.text == f"{FIRST}\n{SECOND}"


def test_a_bad_selector_is_named():
    with pytest.raises(BlocksiftError, match=r"'p\[' is not a CSS selector"):
        read_options({"drop": "p["})


@pytest.mark.parametrize("method", ["model", "density", "visual"])
def test_a_repeated_disclaimer_does_not_win_over_a_short_article(outcome_of, method):
    notice = "".join(f"<p>Notice {number}: {FIRST} {SECOND}</p>" for number in range(8))
    short = "The ferry will not sail today, because of the wind."
    html = FRAME.format(
        f'<div><h1>Reading the tide</h1><p>{short}</p></div><nav><a href="/">More</a></nav><div>{notice}</div>'
    )
    assert outcome_of(html, removed="Notice", method=method).document.text == short
