"""Properties of the analysis of random trees, whose tags and `display` values are mixed freely."""

import random
from datetime import UTC, datetime

import msgspec
import pytest

from blocks.snapshot import Element, Snapshot, Style, pack
from blocks.stages import Capture, Choices
from blocksift.pipeline.page import analyse, decide

URL = "https://example.test/page"
PROSE = "The gauge at the harbour mouth is read every hour, and its record shows a clear pattern by now."
TEXTS = [
    PROSE,
    PROSE,
    "港口的水位每小时记录一次，如今已能看出清楚的规律，码头工人都照着它安排一天的活计。",
    "A note",
    "[1]",
    "W",
    "3 May 2024",
    "anna",
]
TAGS = "div div div div span span p em a section nav ul li h2 blockquote pre table tr td caption time".split()
DISPLAYS = "block block inline inline inline-block contents flex list-item table-cell".split()
STYLES = [
    Style(display, position, "visible", size, 400, "rgb(0, 0, 0)", floated=floated)
    for display in DISPLAYS
    for position, size, floated in [("static", 16, False)] * 6 + [("fixed", 16, False), ("static", 11, True)]
]


def random_tree(rng, depth):
    """(tag, style, children). Some children are repeated, as records are."""
    children = []
    for _ in range(rng.randint(1, 3)):
        roll = rng.random()
        if roll < 0.07:
            children.append((rng.choice(["img", "br"]), rng.randrange(len(STYLES)), []))
        elif roll < 0.4 or not depth:
            children.append(rng.choice(TEXTS))
        else:
            children += [random_tree(rng, depth - 1)] * rng.choice([1, 1, 1, 1, 3])
    return rng.choice(TAGS), rng.randrange(len(STYLES)), children


def random_capture(rng):
    elements = []

    def add(tree, parent):
        (tag, style, children), index, added = tree, len(elements), []
        attrs = {"a": {"href": f"/{index}"}, "img": {"src": f"/{index}.png"}}.get(tag, {})
        elements.append(Element(tag, parent, style, rng.choice([0, 0, 700]), 20 * index, 600, 20, 1, attrs, added))
        added += [child if isinstance(child, str) else add(child, index) for child in children]
        return index

    add(("html", 0, [("body", 0, [random_tree(rng, 4)])]), -1)
    snapshot = msgspec.json.encode(Snapshot(URL, URL, elements, STYLES, 1280, 20 * len(elements))).decode()
    return Capture(URL, "ok", datetime(2025, 1, 1, tzinfo=UTC), snapshots=(pack(snapshot),))


def covered(analysis):
    return [index for block in analysis.blocks for index in range(block.start, block.stop)]


@pytest.mark.parametrize("seed", range(4))
def test_blocks_cover_the_nodes_of_any_tree_exactly_once(seed):
    rng = random.Random(seed)
    for _ in range(40):
        capture = random_capture(rng)
        analysis = analyse(capture)
        assert covered(analysis) == list(range(len(analysis.nodes)))
        assert len(decide(capture, analysis, Choices()).verdicts) == len(analysis.nodes)


@pytest.mark.parametrize("display", ["inline", "contents", "inline-block"])
def test_loose_text_between_the_paragraphs_of_an_inline_container(capture_html, display):
    inner = f"<p>{PROSE}</p><em>Soundings at dawn</em><p>A short note</p><p>{PROSE} Twice.</p>"
    analysis = analyse(capture_html(f'<div><div style="display: {display}"><span>{inner}</span></div></div>'))
    assert covered(analysis) == [0, 1, 2, 3]
