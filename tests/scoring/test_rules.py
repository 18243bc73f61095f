"""The two rules, on a page small enough to work out by hand from their formulas."""

from statistics import pstdev

import pytest

from blocks.layout import lay_out
from blocks.snapshot import Element, Snapshot, Style
from scoring import rules

STYLES = [
    Style("block", "static", "visible", 16, 400, "rgb(0, 0, 0)"),
    Style("inline", "static", "visible", 16, 400, "rgb(0, 0, 0)"),
    Style("block", "fixed", "visible", 16, 400, "rgb(0, 0, 0)"),
]


def words(length, marks):
    return "a" * (length - marks) + "," * marks


def page(*blocks):
    """Each block is (tag, style, box, paragraphs), and a paragraph is (text, linked text)."""
    elements = [Element("html", -1, 0, 0, 0, 1000, 2000, 1, {}, [])]

    def add(tag, parent, style, box, attrs, children):
        elements[parent].children.append(len(elements))
        elements.append(Element(tag, parent, style, *box, 1, attrs, children))
        return len(elements) - 1

    for tag, style, box, paragraphs in blocks:
        block = add(tag, 0, style, box, {}, [])
        for text, linked in paragraphs:
            paragraph = add("p", block, 0, box, {}, [text] if text else [])
            if linked:
                add("a", paragraph, 1, box, {"href": "/"}, [linked])
    return lay_out(Snapshot("https://a.test/", "https://a.test/", elements, STYLES))


MENU = ("nav", 0, (0, 0, 200, 100), [("", words(10, 0))])
STORY = ("div", 0, (250, 100, 500, 400), [(words(200, 6), ""), (words(80, 3), words(20, 0))])
NOTE = ("footer", 0, (0, 1900, 250, 50), [(words(40, 1), "")])


def test_densities_are_pooled_over_a_blocks_text_nodes():
    menu, story, note = page(MENU, STORY, NOTE).blocks
    assert (story.text_density, story.punct_density, story.link_density) == (300 / 3, 9 / 3, 20 / 300)
    assert story.com_density == pytest.approx(100 * 3 * (1 - 20 / 300))
    assert (menu.link_density, menu.com_density, note.com_density) == (1, 0, 40)


def test_the_threshold_is_the_population_deviation_over_the_tree():
    whole = (350 / 5) * (10 / 5) * (1 - 30 / 350)
    menu, story, note = [0, 0, 0], [280, 200 * 6, (100 / 2) * (3 / 2) * (1 - 20 / 100)], [40, 40]
    assert rules.density_threshold(page(MENU, STORY, NOTE)) == pytest.approx(pstdev([whole, *menu, *story, *note]))


def test_path_importance_is_the_mean_over_the_tags_of_the_path():
    menu, story, note = page(MENU, STORY, NOTE).blocks
    assert (menu.path_importance, story.path_importance) == ((10 + 2 + 10 + 8) / 4, 10)
    assert note.path_importance == pytest.approx((10 + 2 + 10) / 3)


def test_a_block_must_pass_both_thresholds():
    dense = [(words(200, 6), "")]
    layout = page(MENU, ("div", 0, STORY[2], dense), ("aside", 0, NOTE[2], dense), NOTE)
    assert (rules.stated_density_rule(layout) > 0.5).tolist() == [False, True, False, False]


def test_a_block_at_the_threshold_is_noise():
    layout = page(("div", 0, STORY[2], [(words(200, 0), "")]))
    assert layout.blocks[0].com_density == rules.density_threshold(layout) == 0
    assert rules.stated_density_rule(layout)[0] <= 0.5


def test_the_density_rule_adds_the_block_with_the_most_unlinked_text():
    layout = page(MENU, STORY, NOTE)
    assert (rules.stated_density_rule(layout) > 0.5).tolist() == [False, False, False]
    assert (rules.density_rule(layout) > 0.5).tolist() == [False, True, False]


def test_importance_is_content_times_place():
    story = 280 - 10  # central and half the page wide, so its place takes nothing off
    note = 40 * (1 - 375 / 1000) * (250 / 500) * (1 - 0.75 * 270 / 310)
    assert rules.importances(page(MENU, STORY, NOTE)).tolist() == pytest.approx([0, story, note])


def test_the_visual_rule_drops_the_same_text_in_a_margin_or_an_overlay():
    margin, overlay = ("aside", 0, (850, 100, 150, 400), STORY[3]), ("div", 2, *STORY[2:])
    assert (rules.visual_rule(page(STORY, margin, overlay)) > 0.5).tolist() == [True, False, False]
