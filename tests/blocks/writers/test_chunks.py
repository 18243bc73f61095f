"""Chunks hold a document's text once, within their size, cut along its structure."""

import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blocks.document_tree import tree_of, unpack_tree
from blocks.errors import BlocksiftError
from blocks.nodes.lines import plain
from blocks.nodes.node import BOLD, CODE, MATH, NOTE, TASK, Nest, Node, TextRun
from blocks.stages import Choices
from blocks.writers.chunks import chunks_of
from blocks.writers.markdown import to_markdown
from blocksift.pipeline.page import sift

URL = "https://harbour.test/guide"
PARSER = MarkdownIt("commonmark").enable("table")
SENTENCE = "The ebb runs hard off the point for an hour. "


def node(kind, *runs, **fields):
    runs = tuple(TextRun(run) if isinstance(run, str) else run for run in runs)
    return Node(kind, plain(runs), 0, 0, (0, 0, 0, 0), () if kind == "code" else runs, **fields)


def heading(text, level=2, anchor=None):
    return node("heading", text, level=level, anchor=anchor)


def table(*rows):
    cells = tuple(tuple((TextRun(cell),) if cell else () for cell in row) for row in rows)
    return Node("table", "\n".join("\t".join(row) for row in rows if any(row)), 0, 0, (0, 0, 0, 0), cells=cells)


def chunked(nodes, size=2000, url=URL, title=None):
    return chunks_of(url, title, tree_of(nodes), size)


def squeezed(text):
    return "".join(text.split())


WORDS = ["tide", "ebb.", "slack,", "潮汐", "涨落。", "a*b", "<b>", "1.", "|", "#", "x" * 40, "水" * 90]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)
runs = st.builds(
    TextRun, phrases, st.sampled_from([0, 0, 0, BOLD, CODE]), st.sampled_from([None, None, "https://a.test/"])
)
nests = st.builds(Nest, st.sampled_from(["ul", "ol", "blockquote"]), st.integers(1, 2), st.integers(1, 3), st.just(1))
nestings = st.lists(nests, max_size=2).map(tuple)
bodies = st.one_of(
    st.builds(
        lambda line, nesting: node("paragraph", *line, nesting=nesting),
        st.lists(runs, min_size=1, max_size=4),
        nestings,
    ),
    st.lists(phrases, min_size=1).map(lambda lines: node("code", "\n".join(lines), language="sh")),
    st.lists(st.tuples(phrases, phrases), min_size=2, max_size=5).map(lambda rows: table(*rows)),
    st.just(Node("image", "", 0, 0, (0, 0, 0, 0), image="https://a.test/chart.png")),
)
headings = st.lists(st.builds(heading, st.sampled_from(["Tides", "潮汐"]), st.integers(2, 4)), max_size=2)
pages = st.lists(st.tuples(headings, bodies), min_size=1, max_size=6).map(
    lambda pairs: [each for above, body in pairs for each in (*above, body)]
)


@settings(max_examples=120, derandomize=True, deadline=None, phases=[Phase.generate])
@given(pages, st.sampled_from([100, 250, 2000]))
def test_chunks_hold_the_text_exactly_once(page, size):
    chunks = chunked(page, size)
    assert squeezed("".join(chunk.text for chunk in chunks)) == squeezed("".join(each.text for each in page))
    assert len({chunk.id for chunk in chunks}) == len(chunks)
    for chunk in chunks:
        assert len(chunk.markdown) <= size
        assert PARSER.parse(chunk.markdown)[-1].type != "heading_close"
    for each in page:
        if len(to_markdown(tree_of([each]))) < size - 30:  # with room for two headings
            assert any(squeezed(each.text) in squeezed(chunk.text) for chunk in chunks)
    if not any(each.cells for each in page):  # whose header is repeated
        said = re.compile(r"tide|ebb|slack|[水潮]")
        whole = to_markdown(tree_of(page))
        assert sum(chunk.markdown.count("水") for chunk in chunks) == whole.count("水")
        assert all(said.findall(chunk.markdown) == said.findall(chunk.text) for chunk in chunks)


def test_a_chunk_has_its_path_of_headings_and_the_nearest_anchor():
    words = node("paragraph", "Words.")
    page = [words, heading("Tides", 2, "tides"), heading("Springs", 3, "大潮"), words, heading("Neaps", 3), words]
    page += [heading("Winds", 2, "winds"), words]
    assert [(chunk.headings, chunk.link.removeprefix(URL)) for chunk in chunked(page, title="Pilot")] == [
        (["Pilot"], ""),
        (["Pilot", "Tides", "Springs"], "#%E5%A4%A7%E6%BD%AE"),
        (["Pilot", "Tides", "Neaps"], "#tides"),
        (["Pilot", "Winds"], "#winds"),
    ]


@pytest.mark.parametrize(("anchor", "link"), [("/guide?id=tides", "#/guide?id=tides"), ("tides", "#/guide")])
def test_a_link_keeps_the_route_of_its_page(anchor, link):
    (chunk,) = chunked([heading("Tides", 2, anchor), node("paragraph", "Words.")], url="https://a.test/#/guide")
    assert chunk.link == f"https://a.test/{link}"


def test_an_unchanged_section_keeps_its_id():
    tides, winds = [heading("Tides"), node("paragraph", SENTENCE * 9)], [heading("Winds"), node("paragraph", "West.")]
    before = chunked([node("paragraph", "Hello."), *tides, *winds], 200)
    after = chunked([heading("New"), node("paragraph", "News."), *tides, winds[0], node("paragraph", "East.")], 200)
    assert len(before) == 5
    assert [old.id == new.id for old, new in zip(before, after, strict=True)] == [False, True, True, True, False]


def test_a_split_table_repeats_its_header_in_markdown():
    rows = [(f"Day {day}", f"{day}.5 m") for day in range(20)]
    chunks = chunked([table(("Date", "Height"), *rows)], 120)
    assert all(chunk.markdown.startswith("| Date | Height |\n| --- | --- |\n| Day ") for chunk in chunks)
    assert [line for chunk in chunks for line in chunk.markdown.split("\n")[2:]] == [f"| {a} | {b} |" for a, b in rows]


def test_a_row_that_is_too_large_stays_in_its_columns():
    chunks = chunked([table(("Place", "Notes"), ("Point", (SENTENCE * 3).strip()))], 100)
    rows = [f"| {place} | {SENTENCE}|" for place in ("Point", "", "")]
    assert [chunk.markdown for chunk in chunks] == [f"| Place | Notes |\n| --- | --- |\n{row}" for row in rows]


def test_split_code_keeps_its_fence_and_indentation():
    lines = [f"    sound({depth})" for depth in range(30)]
    chunks = chunked([node("code", "\n".join(lines), language="python")], 100)
    fences = [token for chunk in chunks for token in PARSER.parse(chunk.markdown)]
    assert {(token.type, token.info) for token in fences} == {("fence", "python")}
    assert "".join(token.content for token in fences).splitlines() == lines
    assert "\n".join(chunk.text for chunk in chunks).splitlines() == lines


@pytest.mark.parametrize("sentence", [SENTENCE, "落潮时，岬角外的水流很急，要持续一个小时。"])
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    chunks = chunked([node("paragraph", (sentence * 30).strip())], 150)
    assert len(chunks) > 3
    assert not any(chunk.markdown.replace(sentence.strip(), "").strip() for chunk in chunks)


def test_a_link_or_a_formula_is_not_cut():
    line = [
        "w " * 30,
        TextRun("the tide table", 0, "https://a.test/t"),
        " w" * 28,
        " ",
        TextRun("a + b + c + d + e", MATH),
    ]
    for size in range(60, 130, 7):
        markdown = [chunk.markdown for chunk in chunked([node("paragraph", *line)], size)]
        assert any("[the tide table](https://a.test/t)" in each for each in markdown)
        assert any("$a + b + c + d + e$" in each for each in markdown)


def test_a_list_item_stays_with_its_sub_items_and_number():
    page = []
    for number in (1, 2, 3):
        item = Nest("ol", 1, number, number)
        page += [node("list_item", f"Step {number}", nesting=(item,))]
        page += [node("list_item", SENTENCE.strip(), nesting=(item, Nest("ul", 10 + number, 1)))]
    expected = [f"{number}. Step {number}\n   - {SENTENCE.strip()}" for number in (1, 2, 3)]
    assert [chunk.markdown for chunk in chunked(page, 100)] == expected


def test_what_cannot_be_cut_is_kept():
    address = "https://a.test/" + "a" * 200
    image = Node("image", "", 0, 0, (0, 0, 0, 0), image=address)
    chunks = chunked([image, node("paragraph", "See ", TextRun("the chart", 0, address), " too."), heading("End")], 50)
    assert "".join(chunk.markdown for chunk in chunks).count(address) == 2
    assert " ".join(chunk.text for chunk in chunks).split() == ["See", "the", "chart", "too.", "End"]
    assert "".join(chunk.text for chunk in chunked([node("paragraph", "a*b c")], 1)) == "a*bc"


@pytest.mark.parametrize("size", [0, -5, 2.5, "2000", None])
def test_a_size_must_be_a_count(size):
    with pytest.raises(BlocksiftError, match="whole number"):
        chunked([node("paragraph", "Words.")], size)


def test_a_post_stays_whole_under_its_author(capture_html):
    names = ["marlin", "Old Tom", "kestrel", "marlin", "Ines"]
    posts = "".join(
        f'<div><div><a href="/u/{name}">{name}</a></div><div>{day} May 2024 10:15</div><div><p>On day {day}: {SENTENCE}'
        f'</p><p>{SENTENCE * 2}So much for day {day}.</p></div><a href="/reply">Reply</a></div>'
        for day, name in enumerate(names, 1)
    )
    document = sift(capture_html(f"<title>When to sail?</title><h1>When to sail?</h1>{posts}"), Choices()).document
    chunks = document.chunks(350)
    assert len(document.posts) == len(chunks) == 5
    groups = unpack_tree(document.tree).children
    assert [(group.kind, group.number) for group in groups] == [("post", place) for place in range(5)]
    for post, chunk in zip(document.posts, chunks, strict=True):
        assert chunk.markdown == f"**{post.author}** · {post.date}\n\n{post.markdown}"
        assert post.text in chunk.text
    assert "\n".join(chunk.text for chunk in chunks) == document.text


def test_an_item_of_a_listing_stays_whole(capture_html):
    cards = "".join(
        f'<div><img src="/{n}.jpg" width=200 height=120><h3><a href="/boat/{n}">Clinker dinghy number {n}</a></h3>'
        f"<p>Larch on oak, {n + 10} feet, with oars and a trailer.</p><div>£{n},500</div></div>"
        for n in range(1, 9)
    )
    document = sift(capture_html(f"<title>Boats</title><main><h1>Boats</h1>{cards}</main>"), Choices()).document
    chunks = document.chunks(400)
    assert len(document.items) == 8
    assert len(chunks) > 2
    lines = [line for chunk in chunks for line in chunk.markdown.splitlines() if line]
    assert lines == [line for line in document.markdown.splitlines() if line]
    assert all(chunk.markdown.startswith("- [Clinker dinghy") for chunk in chunks)
    assert "\n".join(chunk.text for chunk in chunks) == document.text


def test_one_chunk_is_the_documents_markdown():
    warning, task = Nest("callout", 1, alert="warning"), Nest("ul", 2, 3)
    page = [
        node("paragraph", "Mind the ", TextRun("ebb", BOLD), ", ", TextRun("h^2", MATH), nesting=(warning,)),
        node("list_item", TextRun("[x]", TASK), " Moor", nesting=(task,)),
        node("list_item", "Third", nesting=(Nest("ol", 4, 5, 3),)),
        table(("", ""), ("High", "4 m")),
        Node("formula", "$$a < b$$", 0, 0, (0, 0, 0, 0)),
    ]
    assert [chunk.markdown for chunk in chunked(page)] == [to_markdown(tree_of(page))]


def test_a_definition_stays_under_its_term():
    term = (Nest("dl", 1, 2),)
    page = [node("list_item", "Ebb", nesting=term), node("paragraph", "The falling tide.", nesting=term)]
    assert [chunk.markdown for chunk in chunked(page)] == ["- Ebb\n\n  The falling tide."]


def test_a_footnote_is_plain_text_in_a_chunk():
    note = node("paragraph", TextRun("[1]", NOTE), " ", "By ten minutes.", nesting=(Nest("note", 1, 2),))
    chunks = chunked([node("paragraph", "Late", TextRun("[1]", NOTE)), note], 25)
    assert [chunk.markdown for chunk in chunks] == ["Late\\[1\\]", "\\[1\\] By ten minutes."]


@pytest.mark.parametrize(
    ("head", "repeated"),
    [
        ("<thead><tr><td rowspan=2>Port<td colspan=2>Tide<tr><td>High<td>Low</thead>", ["| Port | High | Low |"]),
        ("<tr><th>Port<th colspan=2>Tide<tr><td><th>High<th>Low", ["|  | **High** | **Low** |"]),
        ("<tr><th>Port<th colspan=2>Tide<tr><th colspan=3>North coast", []),
    ],
)
def test_a_split_table_repeats_every_row_of_its_header(capture_html, head, repeated):
    rows = "".join(f"<tr><td>Quay {n}<td>4.{n} m<td>0.{n} m" for n in range(30))
    document = sift(capture_html(f"<table>{head}{rows}</table>"), Choices(keep=("table",))).document
    chunks = document.chunks(200)
    assert len(chunks) > 3
    for chunk in chunks[1:]:
        lines = [line for line in chunk.markdown.splitlines() if "Quay" not in line]
        assert lines == ["| Port | Tide | Tide |", "| --- | --- | --- |", *repeated]
    assert "\n".join(chunk.text for chunk in chunks) == document.text


@pytest.mark.parametrize(
    "sentence",
    [
        "Am 3. Mai erklärte Prof. Weber z. B. die sog. Springflut bzw. Ebbe ausführlich. ",
        "La Sra. Ruiz cita en la pág. 12 la tabla núm. 4 de las mareas. ",
        "См. табл. 2 на стр. 5, где А. С. Попов описал приливы. ",
        "Dr. Hale of the U.S. Navy gave approx. 4 m in Fig. 2 for the harbour. ",
    ],
)
def test_a_chunk_does_not_end_on_an_abbreviation(sentence):
    for size in range(90, 170, 3):
        chunks = chunked([node("paragraph", (sentence * 6).strip())], size)
        assert not any(chunk.text.replace(sentence.strip(), "").strip() for chunk in chunks)
