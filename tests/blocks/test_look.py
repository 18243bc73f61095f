"""A node's look, from a real browser to the signs that impurity learning reads."""

import numpy as np
import pytest

from blocks.impurities import PageHeader
from blocks.layout import lay_out
from blocks.look import Look, parse_look, with_looks
from blocks.snapshot import unpack
from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide, outline_of
from scoring.impurity.evidence import looks
from scoring.impurity.repeat_signs import Signs
from scoring.impurity.sightings import sight
from scoring.impurity.site_table import gather
from tests.scoring.impurity.sites import prose


def test_a_look_has_the_font_and_the_surroundings(capture_html):
    captured = capture_html(f"""<body class="has-footer"><p>{prose(0)[0]}</p><hr>
        <p style="font: italic bold 12px serif; color: #888; background: #eef; text-align: center">Muted</p>
        <div class="postFooter" style="border: 1px solid"><p>Boxed</p><div class="warning"><p>Nested</p></div></div>""")
    plain, muted, boxed, nested = (parse_look(node.look) for node in with_looks(lay_out(unpack(captured.snapshots[0]))))
    assert plain == Look(color="#000000", background="#ffffff")
    assert muted == Look(12.0, "bold", "italic", "#888888", "#eeeeff", "center", rules=1)
    assert boxed == plain._replace(borders=1, container="publisher", rules=1)
    assert nested == boxed._replace(container="callout")


def test_a_path_names_the_template_and_not_the_page(capture_html):
    deep = "<div>" * 9
    captured = capture_html(f"<body class=single><main class='post-17 entry wide'><p>One</p></main>{deep}<h2>Two</h2>")
    paths = [node.path for node in with_looks(lay_out(unpack(captured.snapshots[0])))]
    assert paths == ["html>body>main.entry>p", "div>div>div>div>div>h2"]


def test_a_look_survives_the_store():
    look = Look(12.5, "bold", "italic", "#102030", "#ffffff", "end", 2, "callout", 3)
    assert (parse_look(str(look)), parse_look("")) == (look, Look())


@pytest.mark.parametrize(
    ("theme", "ending", "look"),
    [
        ("", "<hr><p style='font-size: 12px'>{}</p>", "smaller, behind a rule"),
        ("", "<p style='color: #999'>{}</p>", "paler"),
        ("color: #eee; background: #111", "<p style='color: #888'>{}</p>", "paler"),
        ("color: #999", "<p style='color: #000'>{}</p>", "darker"),
        ("", "<p style='color: oklch(0.3 0 0)'>{}</p>", ""),
        ("", "<div style='background: #ffd; border: 1px solid'>{}</div>", "on another background, boxed"),
        ("", "<div class='signature'><p>{}</p></div>", "in a container named like a footer"),
    ],
)
def test_a_closing_line_is_compared_with_the_body_as_the_browser_shows_them(capture_html, theme, ending, look):
    pages = []
    for name in ("heron", "otter"):
        body = "".join(f"<p>{paragraph}</p>" for paragraph in prose(name))
        html = f"<title>{name}</title><body style='{theme}'><main>{body}{ending.format('Goodbye for now.')}</main>"
        captured = capture_html(html, f"https://site.example/{name}")
        pages.append((PageHeader(name), outline_of(decide(captured, analyse(captured), Choices(keep=("main",))))))
    signs = Signs(sight(gather(pages), np.array([1, 2]))[0]).columns()
    assert ", ".join(looks({name: values[0] for name, values in signs.items()})) == look
