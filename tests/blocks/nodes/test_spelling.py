"""What a piece of a page becomes in text, Markdown and HTML, whatever is then kept."""

# ruff: noqa: E501 - a page a line

import lxml.html
import pytest

from blocks.document_tree import tree_of
from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.writers.html import to_html
from blocks.writers.markdown import to_markdown

URL = "https://harbour.test/notes/tide"
TICK = '<svg width=16 height=16 {}><path d="M0 0L9 9"/></svg>'


@pytest.fixture(scope="module")
def cut(capture_html):
    return lambda markup: lay_out(unpack(capture_html(f"<!doctype html><body>{markup}", URL).snapshots[0])).nodes


def boxes(style, *rows, header=""):
    cells = ["".join(f'<div style="width:150px">{cell}</div>' for cell in row.split(",")) for row in rows]
    return (
        "<div>"
        + "".join(f'<div style="{style};{header * (not n)}">{row}</div>' for n, row in enumerate(cells))
        + "</div>"
    )


TEXTS = [
    ("2<sup>31</sup> in 1998<sup>2</sup>, 10<sup>-3</sup>", "2^31 in 1998^2, 10^-3"),
    ("x<sup>n+1</sup> y<sup>2</sup>z H<sub>2</sub>O x<sub>i</sub>", "x^{n+1} y^{2}z H₂O x_i"),
    ("the 1<sup>st</sup> Tide<sup>®</sup> table<sup>[3]</sup>", "the 1st Tide® table[3]"),
    ('2<span style="vertical-align:super">8</span> CO<span style="vertical-align:-5px;font-size:70%">2</span>', "2^8 CO₂"),
    ('5 m<span style="position:relative;top:-0.5em;font-size:75%">3</span>', "5 m^3"),
    ('<span>2</span><span style="vertical-align:super">8</span>', "2^8"),
    ('a <span style="vertical-align:middle;font-size:70%">b</span>', "a b"),
    ('M<sup>me</sup> Roux, 2<sup>e</sup> étage <img src=a.svg alt="👇">', "Mme Roux, 2e étage 👇"),
    ('by <a href=/a style="display:inline-flex"><span>Ann</span></a>, today', "by Ann, today"),
    ('Run <input readonly value="pip install tide"><input value="edit me"><input readonly value="<embed>">', "Run pip install tide"),
    ("Tide API <sup>beta 2</sup> has 10 <sup>3</sup> rows", "Tide API beta 2 has 10 ^3 rows"),
    ("2<sup>1</sup>/<sub>4</sub> cups, <sup>1</sup>⁄<sub>2</sub> spoon", "2 1/4 cups, 1⁄2 spoon"),
    ("面积为5米<sup>2</sup>左右", "面积为5米^{2}左右"),
    ('<code style="padding:2px 6px;margin-right:4px">Optional</code><b>data</b>', "Optional data"),
    ('<span style="padding:0 6px;background:#ddd">New</span>Tables', "New Tables"),
    ('two <code style="padding:0 6px">Future</code>s', "two Futures"),
    ('see <a href=/a style="display:inline-flex"><span>the</span><span>tables</span></a> here', "see the tables here"),
    ('<style>p::before{content:attr(data-who) ": "}</style><p data-who="主持人">为什么？', "主持人: 为什么？"),
    ('<style>b::before{content:"$"} i::after{content:"per month"}</style><b>19</b> <i>only</i>', "$19 only per month"),
    ('<style>p::before{content:"\\f101"} p::after{content:"»"}</style><p>Next', "Next"),
    ('<style>.who:empty::before{content:"Pilot"}</style><p><span class=who></span>speaks', "Pilot speaks"),
    ('open the <i style="font-family:\'Material Symbols Outlined\'">settings</i> menu', "open the menu"),
    ('open the <i class=material-icons aria-label="More">more_vert</i> menu', "open the More menu"),
    (f"Wi-Fi {TICK.format('role=img aria-label=Included')}", "Wi-Fi Included"),
    (f"{TICK.format('role=img aria-label=calendar')} 3 May", "3 May"),
    ('press <img src=a.png width=16 alt=Save> to keep it', "press Save to keep it"),
    ('<ul><li style="display:flex"><i class="fa fa-times"></i><span>Backups</span></ul>', "✗ Backups"),
]  # fmt: skip


@pytest.mark.parametrize(("markup", "expected"), TEXTS)
def test_a_line_says_what_it_shows(cut, markup, expected):
    assert [node.text for node in cut(markup)] == [expected]


PLANS = "| Plan | Seats |\n| --- | --- |\n| Basic | 2 |\n| Team | 10 |"
MARKDOWN = {
    "raised code": ("<p>Up to <code>2<sup>31</sup></code> rows", "Up to `2`<sup>`31`</sup> rows"),
    "icons in cells": (
        f"""<table><tr><th>Feature<th>A<th>B<tr><td>SSO<td><i class="fa fa-check"></i><td>{TICK.format("class=lucide-x")}
        <tr><td>Logs<td>{TICK.format("aria-hidden=true class=check")}<span style="position:absolute;clip:rect(0 0 0 0)">Yes</span>
        <td><img src=n.png width=16 alt=No><tr><td>API<td><input type=checkbox disabled checked><td><span class=material-icons>close</span></table>""",
        "| Feature | A | B |\n| --- | --- | --- |\n| SSO | ✓ | ✗ |\n| Logs | Yes | No |\n| API | ✓ | ✗ |",
    ),
    "tasks": (
        "<ul><li><input type=checkbox disabled checked><p>Drain</p><li><label><input type=checkbox disabled></label> Fill<li><input type=checkbox> A filter</ul>",
        "- [x] Drain\n- [ ] Fill\n- A filter",
    ),
    "radio tabs": (
        """<style>.p{display:none} #a:checked~div>:first-child, #b:checked~div>:last-child{display:block}</style>
        <div><input type=radio name=t id=a checked><input type=radio name=t id=b><label for=a>pip</label> <label for=b>conda</label>
        <div><div class=p><p>Use pip.</div><div class=p><p>Use conda.</div></div></div>""",
        "**pip**\n\nUse pip.\n\n**conda**\n\nUse conda.",
    ),
    "tabs with unnamed panels": (
        "<div class=tabs><label>npm</label> <label>yarn</label></div><div><div class=a>Use npm.</div><div class=b hidden>Use yarn.</div></div>",
        "**npm**\n\nUse npm.\n\n**yarn**\n\nUse yarn.",
    ),
    "radio buttons that are the tabs": (
        "<style>p{display:none} :checked+p{display:block}</style><div><input type=radio name=t aria-label=One checked><p>First.</p><input type=radio name=t aria-label=Two><p>Second.</p></div>",
        "**One**\n\nFirst.\n\n**Two**\n\nSecond.",
    ),
    "radio buttons inside their labels": (
        """<style>p{display:none} div:has(.a:checked) p.a, div:has(.b:checked) p.b{display:block}</style>
        <div><label><input type=radio name=t class=a checked>One</label><label><input type=radio name=t class=b>Two</label><section><p class=a>First.<p class=b>Second.</section></div>""",
        "**One**\n\nFirst.\n\n**Two**\n\nSecond.",
    ),
    "ARIA tabs": (
        "<ul role=tablist><li role=tab>Linux<li role=tab>macOS</ul><div><div role=tabpanel hidden>Use apt.</div><div role=tabpanel>Use brew.</div></div>",
        "**Linux**\n\nUse apt.\n\n**macOS**\n\nUse brew.",
    ),
    "players": (
        """<video controls title="Low water"><source src="https://a.test/1.mp4">No video.</video><audio src="https://a.test/2.mp3" controls></audio>
        <iframe allowfullscreen data-src="https://v.test/video/3"></iframe><object data="https://a.test/4.svg" title="Chart"></object>
        <mpvoice voice_encode_fileid="Mz5" name="潮声"></mpvoice><iframe src="https://ads.test/embed/6"></iframe>""",
        "[Video: Low water](https://a.test/1.mp4)\n\n[Audio](https://a.test/2.mp3)\n\n[Video](https://v.test/video/3)\n\n"
        "![Chart](https://a.test/4.svg)\n\n[Audio: 潮声](https://res.wx.qq.com/voice/getvoice?mediaid=Mz5)",
    ),
    "rows of boxes": (boxes("display:flex", "Plan,Seats", "Basic,2", "Team,10", header="font-weight:700"), PLANS),
    "one grid of boxes": (
        '<div style="display:grid;grid-template-columns:1fr 1fr"><b>Plan</b><b>Seats</b><span>Basic</span><span>2</span><span>Team</span><span>10</span></div>',
        PLANS,
    ),
    "boxes with an empty cell and numbers": (
        boxes("display:flex", "Plan,Note,Price", "Basic,,£4", "Team,New,£19"),
        "| Plan | Note | Price |\n| --- | --- | --- |\n| Basic |  | £4 |\n| Team | New | £19 |",
    ),
    "tiles are no table": (boxes("display:flex", "Oak,Ash", "Elm,Fir", "Yew,Box"), "Oak\n\nAsh\n\nElm\n\nFir\n\nYew\n\nBox"),
    "footnotes": (
        """<p>Late<sup><a href="#f1">1</a></sup>(very) and low<a href="#f2" class=footnote-ref>2</a>.</p>
        <ol><li id=f1><p>1 May only.</p><p>So far. <a href="#r1">↩</a></p><li id=f2>By a foot.</ol>""",
        "Late[^1]\\(very) and low[^2].\n\n[^1]: 1 May only.\n\n    So far.\n\n[^2]: By a foot.",
    ),
    "a word processor's footnote": (
        '<p>Late<a href="#_ftn1">[1]</a>.</p><p><a name=_ftn1 href="#_ftnref1">[1]</a> By ten minutes.</p>',
        "Late[^1].\n\n[^1]: By ten minutes.",
    ),
    "notes that start with a number": (
        '<p>A<sup><a href="#a">1</a></sup> b<sup><a href="#b">2</a></sup><p id=a><sup>1</sup> Only.<p id=b>(1998) Tides.',
        "A[^1] b[^2]\n\n[^1]: Only.\n\n[^2]: (1998) Tides.",
    ),
    "a margin note": (
        '<p>On the ebb<sup>4</sup><small style="float:right">The flood would carry the silt upriver.</small> it works.</p>',
        "On the ebb[^4] it works.\n\n[^4]: The flood would carry the silt upriver.",
    ),
    "a callout": (
        '<div class="admonition warning"><p class=admonition-title>Warning<p>It cannot be undone.</div><p class=note>Plain.',
        "> **Warning**\n>\n> It cannot be undone.\n\nPlain.",
    ),
    "a callout with no label": ('<div class="callout warning"><p>It cannot be undone.</div>', "> [!WARNING]\n> It cannot be undone."),
    "a callout with a drawn label": (
        '<style>.tip{border-left:4px solid} .tip::before{content:"Tip";display:block}</style><div class=tip><p>Go early.</div>',
        "> Tip\n>\n> Go early.",
    ),
    "definitions": ("<dl><dt>Ebb<dd>Falling water.<dt>Flood<dd>Rising water.</dl>", "- Ebb\n\n  Falling water.\n\n- Flood\n\n  Rising water."),
    "a signature": (
        '<dl><dt class="sig py">tide.<b>level</b>(<i>at_time</i>)<a href=/s>[source]</a><dd>Gives the level.</dl>',
        "```\ntide.level(at_time)\n```\n\nGives the level.",
    ),
    "an operation": (
        '<button style="display:flex"><span>GET</span><span><a href="#/a">/tides/{day}</a></span><div>Lists them.</div></button>',
        "```\nGET /tides/{day}\n```\n\nLists them.",
    ),
    "operations in rows": (boxes("display:flex", "<b>GET</b>,/a", "<b>PUT</b>,/a", "<b>GET</b>,/b"), "```\nGET /a\n```\n\n```\nPUT /a\n```\n\n```\nGET /b\n```"),
    "code with a block a line": (
        '<pre class="highlight line-numbers"><code style="display:grid"><span>a = 1</span>\n<span></span>\n<span>b = 2</span></code></pre>',
        "```\na = 1\n\nb = 2\n```",
    ),
    "code with a language": ('<div class=highlight-python><pre><div>a = 1</div>\n<div>b = 2</div></pre></div>', "```python\na = 1\nb = 2\n```"),
    "code in a web font, with its label": (
        '<div class=language-r><span class=lang style="position:absolute">r</span><pre style="font-family:Iosevka"><code style="font:inherit">a\n\nb</code></pre></div>',
        "```r\na\n\nb\n```",
    ),
    "a table with no header": ("<table><tr><td>ebb<td>Falls<tr><td>flood<td>Rises</table>", "|  |  |\n| --- | --- |\n| ebb | Falls |\n| flood | Rises |"),
    "a table with words above numbers": ("<table><tr><td>Plan<td>Seats<tr><td>Basic<td>2<tr><td>Team<td>10</table>", PLANS),
    "a heading beside a badge": ('<div><h3 style="display:inline">level</h3><p style="display:inline">new</p></div>', "### level\n\nnew"),
    "a list that only wraps a section": ("<ul><li><h3>Methods</h3><p>None.</ul>", "### Methods\n\nNone."),
    "headings that link to themselves": (
        f'<h2 id=a><a href="#a">One</a></h2><h2><a href="{URL}">Two</a></h2><h2><a href="https://a.test/">Three</a></h2>',
        "## One\n\n## Two\n\n## [Three](https://a.test/)",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", MARKDOWN)
def test_markdown_has_the_structure_of_the_page(cut, name):
    markup, expected = MARKDOWN[name]
    assert to_markdown(tree_of(cut(markup))) == expected


def test_a_note_and_its_mark_are_plain_text_without_each_other(cut):
    line, note = cut('<p>Late<sup><a href="#f">1</a></sup>.<p id=f>1. By ten minutes.')
    assert (line.text, note.text) == ("Late[1].", "[1] By ten minutes.")
    assert (to_markdown(tree_of([line])), to_markdown(tree_of([note]))) == ("Late\\[1\\].", "\\[1\\] By ten minutes.")
    html = lxml.html.fromstring(to_html(tree_of([line, note])))
    assert html.get_element_by_id(html.find(".//a").get("href")[1:]).text_content() == note.text


def test_headings_keep_their_anchors(cut):
    nodes = cut("""<h2 id=own>A</h2><section id=section><h2>B</h2><h3>None</h3></section><a name=before></a><h2>C</h2>
        <h2>D<a href="#%E6%BD%AE">¶</a></h2><h2><span id=inside></span>E</h2><h2 id=f><a href="#/guide?id=f">F</a></h2>""")
    anchors = ["own", "section", None, "before", "潮", "inside", "/guide?id=f"]
    assert [node.anchor for node in nodes] == anchors
    assert [heading.get("id") for heading in lxml.html.fromstring(to_html(tree_of(nodes)))] == anchors


def test_html_has_definition_lists_and_callouts(cut):
    html = to_html(
        tree_of(cut("<dl><dt>Ebb<dd><p>Falls.<ul><li>Twice</ul><dt>Flood<dd>Rises.</dl><p class=callout>Mind it."))
    )
    assert html == (
        "<article><dl><dt>Ebb</dt><dd><p>Falls.</p><ul><li>Twice</li></ul></dd><dt>Flood</dt><dd><p>Rises.</p></dd></dl>"
        '<blockquote role="note"><p>Mind it.</p></blockquote></article>'
    )


def test_right_to_left_html_says_so(cut):
    html = lxml.html.fromstring(
        to_html(tree_of(cut("<p>المد والجزر ظاهرة طبيعية تحدث في البحار<p>Tides<pre>x = 1</pre>")))
    )
    assert [element.get("dir") for element in (html, *html)] == ["rtl", None, "ltr", "ltr"]
