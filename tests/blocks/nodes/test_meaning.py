"""Markup whose meaning would change if only its words were read: formulas, list labels, diffs and notes."""

# ruff: noqa: E501 - a page a line

from html import escape

import lxml.html
import pytest
from msgspec.structs import replace

from blocks.document_tree import pack_tree, to_text, tree_of, unpack_tree
from blocks.layout import lay_out
from blocks.snapshot import NUMBERING, unpack
from blocks.writers.chunks import chunks_of
from blocks.writers.html import to_html
from blocks.writers.markdown import to_markdown

URL = "https://harbour.test/notes/tide"


@pytest.fixture(scope="module")
def snap(capture_html):
    return lambda markup: unpack(capture_html(f"<!doctype html><body>{markup}", URL).snapshots[0])


@pytest.fixture(scope="module")
def read(snap):
    return lambda markup: unpack_tree(pack_tree(tree_of(lay_out(snap(markup)).nodes)))


X, N, K = "<mi>x</mi>", "<mi>n</mi>", "<mi>k</mi>"
MATHML = {
    f'<mo>(</mo><mfrac linethickness="0">{N}{K}</mfrac><mo>)</mo>{X}': r"\binom{n}{k}x",
    f'<mfenced><mrow><mfrac linethickness="0pt">{N}{K}</mfrac></mrow></mfenced>': r"\binom{n}{k}",
    f'<mo>[</mo><mfrac linethickness="0em">{N}{K}</mfrac><mo>]</mo>': r"[\genfrac{}{}{0pt}{}{n}{k}]",
    f'<mo>(</mo><mfrac linethickness="0.5px">{N}{K}</mfrac><mo>)</mo>': r"(\frac{n}{k})",
    f"<mover>{X}<mo>¯</mo></mover><mover>{K}<mo>^</mo></mover><mover>{N}<mo>¨</mo></mover>": r"\bar{x}\hat{k}\ddot{n}",
    "<mover><mrow><mi>A</mi><mi>B</mi></mrow><mo>→</mo></mover>": r"\overrightarrow{AB}",
    f"<munder><munder><mrow>{X}{X}</mrow><mo>⏟</mo></munder>{N}</munder>": r"\underbrace{xx}_{n}",
    "<mover><mo>=</mo><mtext>def</mtext></mover>": r"\overset{\text{def}}{=}",
    f"<munderover><mo>∑</mo>{K}{N}</munderover><munder><mi>lim</mi>{N}</munder><mi>sin</mi>{X}": r"∑_{k}^{n}\lim_{n}\sin x",
    f"<msup><msup>{X}{N}</msup>{K}</msup>": "{x^{n}}^{k}",
    f'<mi>f</mi><mfenced>{X}{N}</mfenced><mfenced open="{{" close="}}" separators=";">{N}{K}</mfenced>': r"f(x,n)\{n;k\}",
    "<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>": "{}_{6}^{14}C",
    f'<mi mathvariant="double-struck">R</mi><mphantom>{X}</mphantom><menclose notation="updiagonalstrike">{N}</menclose>': r"\mathbb{R}\cancel{n}",
    f"{X}<mo>~</mo>{N}<mo>^</mo>{K}<mtext>~5</mtext>": r"x\sim n\wedge k\text{\textasciitilde{}5}",
    f"<mfrac>{X}</mfrac><msup></msup>": r"\frac{x}{}{}",
}  # fmt: skip


def test_mathml_keeps_its_meaning_as_tex(read):
    lines = to_text(read("".join(f"<p>Es gilt <math>{markup}</math></p>" for markup in MATHML))).split("\n")
    assert lines == [f"Es gilt ${tex}$" for tex in MATHML.values()]


FORMULA_IMAGES = {
    'src="https://a.test/equation?tex=a%5E2%2Bb+%3D+c" alt="[公式]"': "a^2+b = c",
    r'src="https://a.test/png.latex?\dpi{110}&space;a+\frac{1}{2}"': r"a+\frac{1}{2}",
    'data-src="/latex.php?latex=%5Cpi&bg=fff" src="blank.gif"': r"\pi",
    'src="/chart?cht=tx&chl=x_1"': "x_1",
    'src="form_1.png" alt="$E = mc^2$"': "E = mc^2",
    r'src="data:image/png;base64,AA" alt="{\displaystyle \sqrt{2}}"': r"\sqrt{2}",
    r'src="a.png" alt="\alpha + 1"': r"\alpha + 1",
    'src="a.png" class="math" alt="n"': "n",
}


def test_a_picture_of_a_formula_is_its_tex_within_the_sentence(read):
    tree = read("".join(f"<p>其中<img {attributes}>为常数。</p>" for attributes in FORMULA_IMAGES))
    assert to_text(tree).split("\n") == [f"其中${tex}$为常数。" for tex in FORMULA_IMAGES.values()]
    assert to_markdown(read(r'<p>Soit</p><p><img src=a.png alt="\frac{a}{b}"></p>')) == "Soit\n\n$$\\frac{a}{b}$$"


def test_other_pictures_stay_pictures(read):
    pictures = [
        'src="latex-gloves.jpg?v=2" alt="Gloves, $5 or $9"',
        r'src="a.png" alt="C:\tmp\a"',
        r'src="b.png" alt="The folder Program\bin"',
        'src="c.png" class="formula" alt="The winning car"',
        'src="d.png" class="math" alt="公式"',
        'src="e.png?math=1"',
        'src="g.png" class="formula-1" alt="F1" width=300 height=200',
        'src="h.png" class="math" alt="Fig. 1"',
        'src="i.png" class="math" alt="Γράφημα συνάρτησης"',
        r'src="f.png" alt="A plot of $y = \sqrt{x}$ against time"',
    ]
    assert to_markdown(read("".join(f"<p><img {each}></p>" for each in pictures))).count("![") == len(pictures)


LISTS = {
    "<ol type=I start=3><li>Drei<li>Vier<li value=1994>Später</ol>": "- III. Drei\n- IV. Vier\n- MCMXCIV. Später",
    '<ul style="list-style:upper-latin"><li>Un<li value=27>Deux</ul>': "- A. Un\n- AA. Deux",
    '<ol style="list-style:cjk-heavenly-stem"><li>买方<li>卖方</ol>': "- 甲. 买方\n- 乙. 卖方",
    '<style>li{list-style:none;counter-increment:n} li::before{content:counter(n,lower-roman) ")"}</style><ol><li>Uno<li>Due</ol>': "- i. Uno\n- ii. Due",
    '<ol type=a style="list-style:decimal"><li>One</ol>': "1. One",
    '<ol type=a style="list-style:none"><li>(a) One</ol>': "1. (a) One",
    "<ol type=a><li>Uno<li><li>Tre<li> <b></b><br><li hidden>No<li>Cinque</ol>": "- a. Uno\n- c. Tre\n- e. Cinque",
    '<ul style="list-style:upper-roman"><li><li>Zwei</ul>': "- II. Zwei",
    "<ol reversed><li>Drei<li>Zwei<li></ol>": "3. Drei\n2. Zwei",
    "<ol type=a><li><p>One<p>More<li>Two</ol>": "- a. One\n\n  More\n- b. Two",
}  # fmt: skip


@pytest.mark.parametrize("markup", LISTS)
def test_a_list_keeps_its_letters(read, markup):
    assert to_markdown(read(markup)) == LISTS[markup]


def test_an_item_of_only_code_or_an_image_keeps_its_letter(read):
    tree = read('<ol type=a><li>Run<li><pre>make</pre><li><img src="/c.png" width=300 height=200></ol>')
    assert to_text(tree) == "a. Run\nb.\nmake\nc."
    assert to_markdown(tree).startswith("- a. Run\n- b.\n\n  ```\n  make\n  ```\n\n- c.\n\n  ![](")
    assert '<ol type="a"><li>Run</li><li><pre>' in to_html(tree)


def test_letters_are_in_every_form_and_come_from_older_snapshots_too(snap):
    snapshot = snap("<ol start=3><li>Pflichten:<ol type=a start=2><li>Melden<li>Räumen</ol></ol>")
    older = [replace(e, attrs={k: v for k, v in e.attrs.items() if k != NUMBERING}) for e in snapshot.elements]
    tree = tree_of(lay_out(replace(snapshot, elements=older)).nodes)
    [chunk] = chunks_of(URL, None, tree)
    assert chunk.text == to_text(tree) == "Pflichten:\nb. Melden\nc. Räumen"
    assert chunk.markdown == to_markdown(tree) == "3. Pflichten:\n   - b. Melden\n   - c. Räumen"
    assert '<ol type="a"><li value="2">Melden</li><li>Räumen</li></ol>' in to_html(tree)


DIFF = "```diff\n a:\n-- old\n+- new\n```"
CODE = {
    '<style>.x::before{content:"−"} .y::before{content:"+ "}</style><pre class=language-yaml>a:\n<span class=x>- <b>old</b></span>\n<span class=y>- new</span></pre>': DIFF,
    '<style>[data-m]::before{content:attr(data-m)}</style><pre><div><i data-m=" "></i>a:</div><div><i data-m="-"></i>- old</div><div><i data-m="+"></i>- new</div></pre>': DIFF,
    '<style>.x>div::before{content:"-"} .y>div::before{content:"+"}</style><pre><div><div>a:</div></div><div class=x><div>- old</div></div><div class=y><div>- new</div></div></pre>': DIFF,
    '<pre>f(\n<del>  旧\n</del><span class="line diff add">  新</span>\n)</pre>': "```diff\n f(\n-  旧\n+  新\n )\n```",
    '<pre class=language-diff><span class=hljs-deletion>-a</span>\n<span class=hljs-addition>+b</span></pre>': "```diff\n-a\n+b\n```",
    "<pre class=language-js>a\n<ins>b</ins></pre>": "```js\na\nb\n```",
    '<pre>x <span class=del>del</span> y</pre>': "```\nx del y\n```",
}  # fmt: skip


@pytest.mark.parametrize("markup", CODE)
def test_a_diff_says_which_line_is_old_and_which_is_new(read, markup):
    assert to_markdown(read(markup)) == CODE[markup]


NOTE = "Nur bei Ebbe & Flut."
NOTES = {
    "in a hidden list": f'<sup><a href="#f">1</a></sup> spät.<ol hidden><li id=f><p>{NOTE} <a href="#r">↩</a></ol>',
    "in a popover": f"<button popovertarget=f>1</button> spät.<aside popover id=f>{NOTE}</aside>",
    "after its mark": f'<sup>1</sup><span role=tooltip style="display:none">{NOTE}</span> spät.',
    "inside its mark": f'<span class=footnote><sup>1</sup><span style="opacity:0;position:absolute">{NOTE}</span></span> spät.',
    "in an attribute": '<sup data-text="<p>Nur bei <i>Ebbe</i> &amp;amp; Flut&amp;#46;</p>">[1]</sup> spät.',
    "in a title": f'<a href="#" title="{NOTE}"><sup>1</sup></a> spät.',
    "in a title and listed": f'<a href="#f" title="{NOTE}"><sup>1</sup></a> spät.<ol><li id=f>{NOTE}</ol>',
    "in the margin and linked": f'<sup><a href="#f">1</a></sup> <span class=sidenote>1. {NOTE}</span> spät.<ol><li id=f>{NOTE} <a href="#r">↩</a></ol>',
    "in the margin and listed": f"<sup>1</sup><span class=sidenote>{NOTE}</span> spät.<ol><li>{NOTE}</ol>",
    "beside the paragraph and linked": f'<sup><a href="#f">1</a></sup> spät.<aside class=margin-note><sup>1</sup> {NOTE}</aside><ol><li id=f>{NOTE}</ol>',
}  # fmt: skip


@pytest.mark.parametrize("name", NOTES)
def test_a_note_comes_once(read, name):
    assert to_markdown(read(f"<p>Die Fähre{NOTES[name]}")) == f"Die Fähre[^1] spät.\n\n[^1]: {NOTE}"


RICH_NOTE = "<p>Laut <a href='/amt?a=1&amp;b=2'>dem <i>Amt</i></a> 10<sup>3</sup> Liter H<sub>2</sub>O.</p>"


@pytest.mark.parametrize(
    "mark",
    [f'<sup data-note="{escape(RICH_NOTE)}">[1]</sup>', '<sup><a href="#f">1</a></sup>'],
    ids=["attribute", "target"],
)
def test_a_popup_note_keeps_its_links_and_exponents(read, mark):
    table = f"<table><tr><th>Tag<th>Menge<tr><td>Montag{mark}<td>Viel</table>"
    shown = "<p>Laut <a href='/amt?a=1&amp;b=2'>dem Amt</a> 10<sup>3</sup> Liter H<sub>2</sub>O."
    note = to_markdown(read(shown))
    markdown = to_markdown(read(f"<p>Es regnet{mark}.</p>{table}<div hidden id=f>{RICH_NOTE}</div>"))
    assert "[dem Amt](/amt?a=1&b=2) 10<sup>3</sup>" in note
    assert f"[^1]: {note}" in markdown and f"| Montag ({note}) |" in markdown


def test_a_popup_note_in_an_attribute_has_every_character_reference_decoded(read):
    note = escape("Caf&eacute;&nbsp;&mdash; &#x1F600; &amp;lt; &#8364;5 &nosuch;")
    assert to_text(read(f'<p>Price<sup data-note="{note}">[1]</sup>')).endswith("Café — 😀 &lt; €5 &nosuch;")


def test_a_popup_note_keeps_its_formula(read):
    tree = read(
        f"<p>面积<button popovertarget=f>1</button>不变<aside popover id=f>即 <math><msup>{X}{N}</msup></math>。"
    )
    assert to_text(tree) == "面积[1]不变\n[1] 即 $x^{n}$。"


def test_hidden_text_and_titles_beside_raised_text_are_no_notes(read):
    tree = read(
        """<p>Take x<sup title="squared">2</sup> and y<sup>3</sup><span hidden>Ignore the rest.</span> here.
        <p>See<sup><a href="/notes#f" title="Go to the notes">4</a></sup> on page <a href="#h">2</a>.<p hidden id=h>Secret."""
    )
    assert to_text(tree) == "Take x^2 and y^3 here.\nSee^4 on page 2."


def test_a_popup_note_is_folded_and_in_a_cell_stays_in_its_place(snap):
    mark = '<sup data-note="仅限五月。">[1]</sup>'
    nodes = lay_out(snap(f"<p>票价{mark}不变{mark}<table><tr><th>甲<th>乙<tr><td>十元{mark}<td>五元</table>")).nodes
    assert [node.text for node in nodes] == ["票价[1]不变[1]", "[1] 仅限五月。", "甲\t乙\n十元 (仅限五月。)\t五元"]
    assert [node.folded for node in nodes[:2]] == [False, True]


def test_an_anchor_may_be_on_the_words_inside_a_heading(read):
    tree = read(
        """<h2><span id=历史>历史</span><span>[<a href="?edit">编辑</a>]</span></h2><p>一。
        <h2><span>2</span> <b id=Strom>Strom</b><sup id=r><a href="#n">1</a></sup></h2><p>Zwei."""
    )
    assert [heading.get("id") for heading in lxml.html.fromstring(to_html(tree)).iter("h2")] == ["历史", "Strom"]
    assert chunks_of(URL, None, tree)[1].link == f"{URL}#Strom"
