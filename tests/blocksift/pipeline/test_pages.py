"""Each small page in tests/pages gives the Markdown beside it, with default settings."""

from pathlib import Path

import lxml.html
import pytest

from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide
from render.snapshot.scripts import reader_script

PAGES = Path(__file__).parents[2] / "pages"
URL = "https://harbour.test/notes/tide"


@pytest.fixture(scope="module")
def document_of(capture_html):
    def extract(name):
        capture = capture_html((PAGES / f"{name}.html").read_text(), URL, scripts=True)
        return decide(capture, analyse(capture), Choices()).document

    return extract


@pytest.mark.parametrize("name", sorted(path.stem for path in PAGES.glob("*.html")))
def test_a_page_gives_its_expected_markdown(document_of, name):
    document = document_of(name)
    assert document.markdown + "\n" == (PAGES / f"{name}.md").read_text()
    html = lxml.html.fromstring(document.html)
    assert not html.xpath("//script | //@*[starts-with(name(), 'on')] | //@href[contains(., 'javascript')]")


def test_comments_go_to_their_own_field(document_of):
    assert document_of("comments").comments == [
        "We see the same delay further up the coast.\nIt is nearer ten minutes here.",
        "Will the new tables be printed as well?",
    ]


def test_the_count_and_sort_order_of_comments_are_no_comments(document_of):
    assert document_of("comment-labels").comments == ["Thanks!", "Will the new tables be printed as well?"]


def test_an_image_carries_its_alternative_text_and_caption(document_of):
    first = document_of("images").images[0]
    assert (first.url, first.alt) == ("https://harbour.test/pictures/gauge.jpg", "The gauge")
    assert first.caption == "The gauge at low water, seen from the steps of the harbour wall."


def test_the_snapshot_leaves_the_page_as_it_was(page):
    page.set_content((PAGES / "collapsed-panels.html").read_text())
    before = page.evaluate("[document.body.innerText, document.querySelectorAll('[open], [style]').length]")
    assert "chipped away" in page.evaluate(f"() => {{ {reader_script()} return reader.snapshot().json; }}")
    assert page.evaluate("[document.body.innerText, document.querySelectorAll('[open], [style]').length]") == before
