"""Nodes and blocks of pages laid out by a real browser."""

import random
import re
from itertools import count

import pytest

from blocks import text
from blocks.layout import lay_out
from blocks.segment import layout_tags
from blocks.snapshot import unpack

SENTENCE = "The gauge at the harbour mouth is read every hour, and its record shows a clear pattern by now."
LINKS = "".join(f'<a href="/{name}">{name}</a><br>' for name in ("Weather", "Ferries", "Moorings", "Tides"))
STORY = f"<p>{SENTENCE}</p><h2>Method</h2><p>{SENTENCE} Twice.</p><p>{SENTENCE} Thrice.</p>"
TAGS = [
    "div",
    "p",
    "span",
    "b",
    "a",
    "section",
    "blockquote",
    "h2",
    "pre",
    "code",
    "figure",
    "figcaption",
    "details",
    "summary",
    "font",
    "center",
    "x-y",
]
STYLES = [
    "",
    "",
    "display:block",
    "display:inline",
    "display:flex",
    "display:contents",
    "float:left",
    "display:inline-block",
]


@pytest.fixture
def layout_of(capture_html):
    return lambda html: lay_out(unpack(capture_html(html).snapshots[0]))


def random_markup(rng, words, depth):
    def inner():
        return random_markup(rng, words, depth - 1)

    parts = []
    for _ in range(rng.randint(1, 3)):
        roll = rng.random() if depth else 0
        if roll < 0.35:
            parts.append(f" w{next(words)}x " + rng.choice(["", "", "<br>", "<br><br>", "<hr>", '<img src="/a.png">']))
        elif roll < 0.45:
            parts.append(f"<ul><li>{inner()}</li><li>{inner()}</li></ul>")
        elif roll < 0.55:
            parts.append(
                f"<table><caption>{inner()}</caption><tr><th>{inner()}<th><tr><td>{inner()}<td>{inner()}</table>"
            )
        else:
            tag = rng.choice(TAGS)
            parts.append(f'<{tag} style="{rng.choice(STYLES)}">{inner()}</{tag}>')
    return "".join(parts)


@pytest.mark.parametrize("seed", range(25))
def test_every_piece_of_text_belongs_to_exactly_one_node(layout_of, seed):
    words = count()
    layout = layout_of(random_markup(random.Random(seed), words, 4))
    found = re.findall(r"w(\d+)x", " ".join(node.text for node in layout.nodes))
    assert sorted(map(int, found)) == list(range(next(words)))
    assert [index for block in layout.blocks for index in range(block.start, block.stop)] == list(
        range(len(layout.nodes))
    )


@pytest.mark.parametrize(
    ("html", "tags"),
    [
        (f"<div><div>{LINKS}</div><div>{STORY}</div><div>{LINKS}</div></div>", {"div"}),
        (f"<table><tr><td>{LINKS}<td>{STORY}<td>{LINKS}</table>", {"table", "td"}),
        (f"<section>{LINKS}</section><section>{STORY}</section><section>{LINKS}</section>", {"section"}),
    ],
)
def test_each_kind_of_layout_gives_the_story_one_block(layout_of, html, tags):
    layout = layout_of(html)
    assert layout_tags(layout.tree, layout.nodes) == tags
    assert [(block.stop - block.start, block.link_count) for block in layout.blocks] == [(1, 4), (4, 0), (1, 4)]


def test_a_data_table_does_not_count_as_layout(layout_of):
    layout = layout_of(f"<div>{STORY}<table>{'<tr><td>1<td>2' * 30}</table></div>")
    assert layout_tags(layout.tree, layout.nodes) == {"div"}


def test_prose_joins_across_containers_only_if_it_looks_alike(layout_of):
    small = f'<div style="font-size: 11px; background: #eee"><p>{SENTENCE}</p></div>'
    layout = layout_of(f"<div>{STORY}</div><div>{STORY}</div>{small}")
    assert [(block.stop - block.start, block.font_size) for block in layout.blocks] == [(8, 16), (1, 11)]


def test_a_block_has_the_box_and_the_path_of_its_container(layout_of):
    style = "position: absolute; left: 100px; top: 50px; width: 400px; color: rgb(1, 2, 3)"
    (block,) = layout_of(f'<div></div><div style="{style}">{SENTENCE}<br><br>{SENTENCE}</div>').blocks
    assert (block.xpath, block.box[:3]) == ("/html[1]/body[1]/div[2]", (100, 50, 400))
    assert (block.display, block.position, block.color, block.font_weight) == ("block", "absolute", "rgb(1, 2, 3)", 400)


def test_lengths_and_punctuation_are_fair_to_chinese_and_japanese():
    english = "The tide rises twice a day, and the harbour fills with water."
    for translation in ("潮水每天上涨两次，港口里因此灌满了海水。", "潮は一日に二度満ち、港は水で一杯になる。"):
        assert text.length(translation) == pytest.approx(text.length(english), rel=0.15)
        assert text.punctuation(translation) == text.punctuation(english) == 2


def test_a_hash_is_the_same_in_every_release():
    assert text.identity("Follow us") == text.identity(" Follow\nus ") == 1501278872417197098


def test_huge_spans_do_not_blow_a_table_up(layout_of):
    rows = '<tr><td colspan="1000" rowspan="60000">a<td>b' * 300
    (table,) = layout_of(f"<table><tr><th>x<th>y{rows}</table>").nodes
    assert sum(map(len, table.cells)) < 100_000
    assert table.text.count("b") == 300


def test_lone_surrogates_and_nuls_harm_nothing(capture_live):
    script = r'document.querySelector("p").append("a\ud800b\0c\x01d\\ud800")'
    (node,) = lay_out(unpack(capture_live(f"<p></p><script>{script}</script>").snapshots[0])).nodes
    assert node.text == "a\ufffdbcd\\ud800"


def test_a_marker_in_a_box_of_its_own_joins_the_text_beside_it(layout_of):
    html = '<div style="display: flex"><span>[1]</span><div>The harbour log.</div></div><p>2.</p><p>Below it.</p>'
    assert [node.text for node in layout_of(html).nodes] == ["[1] The harbour log.", "2.", "Below it."]
