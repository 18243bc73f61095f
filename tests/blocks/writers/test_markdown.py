"""Markdown and HTML, parsed back, hold the node's words and nothing active."""

import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blocks.document_tree import Branch, Leaf, tree_of
from blocks.nodes.lines import BREAK, plain, set_line
from blocks.nodes.node import BOLD, CODE, ITALIC, STRUCK, SUPERSCRIPT, Nest, Node, TextRun
from blocks.writers.html import to_html
from blocks.writers.markdown import to_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SCRAPS = [
    *["tide", "ebb", "7", "1.", "2)", "潮汐", "注意", "：", "。", "“", "”", "（", "）", "é"],
    *[
        "*",
        "**",
        "_",
        "__",
        "`",
        "``",
        "~",
        "~~",
        "#",
        "##",
        "-",
        "--",
        "---",
        "+",
        "=",
        "===",
        ">",
        "<",
        "|",
        ":",
        "!",
        "[",
        "]",
        "(",
        ")",
        "\\",
        "&",
        ";",
        "$",
        ".",
        ",",
        "@",
    ],
    *["<b>", "</p>", "<script>", "<!--", "&amp;", "&#35;", "[a](b)", "![a](b)", "<http://a.test>", "<1@a.test>"],
    *[" ", " ", " ", BREAK],
]
MARKS = [0, 0, 0, BOLD, ITALIC, BOLD | ITALIC, CODE, STRUCK, STRUCK | BOLD, SUPERSCRIPT, SUPERSCRIPT | CODE]
pieces = st.tuples(
    st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=4).map("".join),
    st.sampled_from(MARKS),
    st.sampled_from([None, None, None, "https://a.test/x (1)|y"]),
)
lines = st.lists(pieces, min_size=1, max_size=5).map(set_line).filter(bool)
nests = st.builds(
    Nest, st.sampled_from(["ul", "ol", "dl", "blockquote", "callout"]), st.integers(1, 2), st.integers(1, 2), st.just(1)
)


@st.composite
def nodes(draw):
    kind = draw(st.sampled_from(["paragraph", "list_item", "heading", "table", "code"]))
    runs, nesting = draw(lines), tuple(draw(st.lists(nests, max_size=2)))
    if kind == "table":
        cells = ((runs, draw(lines)), ((), draw(lines)))
        text = " ".join(plain(cell) for row in cells for cell in row)
        return Node(kind, text, 0, 0, (0, 0, 0, 0), nesting=nesting, cells=cells)
    return Node(kind, "".join(run.text for run in runs), 0, 0, (0, 0, 0, 0), runs, nesting, level=2)


def parse(html):
    spaced = re.sub(r"<(?:br|/?(?:p|li|td|th|h2|pre|ul|ol|dt|dd|blockquote))\b", r" \g<0>", html)
    return lxml.html.fragment_fromstring(spaced, create_parent="div")


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(nodes(), min_size=1, max_size=3))
def test_markdown_and_html_hold_the_words_of_the_text(page):
    lines = [line for node in page for line in ([cell for row in node.cells for cell in row] or [node.runs])]
    words = " ".join("".join(run.text for run in line) for line in lines).split()
    for html in (PARSER.render(to_markdown(tree_of(page))), to_html(tree_of(page))):
        parsed = parse(html)
        assert parsed.text_content().split() == words
        assert not parsed.xpath("//script | //img | //b | //comment()")


def test_emphasis_parses_beside_chinese_punctuation():
    runs = (TextRun("请"), TextRun("“注意”：", BOLD), TextRun("水位"))
    markdown = to_markdown(tree_of([Node("paragraph", plain(runs), 0, 0, (0, 0, 0, 0), runs)]))
    assert PARSER.render(markdown) == "<p>请“<strong>注意</strong>”：水位</p>\n"


def test_a_caption_outside_the_text_goes_with_its_image():
    image = Leaf("image", "", image="https://a.test/1.jpg", alt="A [gauge]", caption='The "old" <gauge>')
    (parsed,) = parse(PARSER.render(to_markdown(Branch("document", [image])))).iter("img")
    assert dict(parsed.attrib) == {"src": image.image, "alt": "A [gauge]", "title": 'The "old" <gauge>'}
    assert parse(to_html(Branch("document", [image]))).findtext(".//figcaption") == 'The "old" <gauge>'


def test_html_nests_lists_and_keeps_their_numbers():
    def item(text, *nesting):
        return Node("list_item", text, 0, 0, (0, 0, 0, 0), (TextRun(text),), nesting)

    third, fourth = Nest("ol", 1, 2, 3), Nest("ol", 1, 5, 4)
    page = [item("a", third), item("b", third, Nest("ul", 3, 4)), item("c", fourth)]
    assert to_html(tree_of(page)) == '<article><ol><li value="3">a<ul><li>b</li></ul></li><li>c</li></ol></article>'


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("See https://a.test/~ann/_tides_?q[]=1.", "See <https://a.test/~ann/_tides_?q[]=1>."),
        ("(at https://a.test/wiki/Ebb_(tide)) *", "(at <https://a.test/wiki/Ebb_(tide)>) \\*"),
        ("见https://a.test/_x，很好", "见<https://a.test/_x>，很好"),
        ("[https://a.test/x]", "\\[<https://a.test/x>\\]"),
        ("www.a.test/~ann", "[www.a.test/\\~ann](http://www.a.test/~ann)"),
        ("https://a.test/a_b costs $5", "https://a.test/a_b costs \\$5"),
    ],
)
def test_a_bare_url_gets_no_backslash(text, markdown):
    def written(*runs):
        return to_markdown(Branch("document", [Leaf("paragraph", text, runs=runs)]))

    assert written(TextRun(text)) == markdown
    for run in (TextRun(text, BOLD), TextRun(text, 0, "https://b.test/")):
        parsed = parse(PARSER.render(written(TextRun("看"), run, TextRun("吧"))))
        assert parsed.text_content().strip() == f"看{text}吧"
        assert not parsed.xpath("//a//a")
