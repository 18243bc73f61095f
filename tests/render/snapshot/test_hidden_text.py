"""Text that no reader can see stays out of the snapshot. Text that a reader can bring into view stays in, as folded."""

# ruff: noqa: E501 - a page a line

import pytest

from blocks.layout import lay_out
from blocks.snapshot import unpack

PROSE = (
    "<p>The tide gauge at the harbour mouth has been read every hour since spring, and the record shows a pattern.</p>"
)
TEXT = "MARKED as it is, this sentence is long enough to be taken for a part of the article that it stands in."
P = f"<p>{TEXT}</p>"
SCRIPT = "<script>var ready = true</script>"
LAYER = "position:absolute;inset:0"


def styled(style):
    return f'<p style="{style}">{TEXT}</p>'


def within(style, inside=P):
    return f'<div style="{style}">{inside}</div>'


TRICKS = {
    **{
        style: styled(style)
        for style in [
            "color:oklch(1 0 0)",
            "color:lab(100 0 0)",
            "color:color(display-p3 1 1 1)",
            "color:color-mix(in oklab, white 99%, black)",
            "color:oklch(0 0 0 / 0)",
            "color:rgb(0 0 0 / 0.07)",
            "color:#eee",
            "color:#123;background:oklch(from #123 l c h)",
            "color:#7f7f7f;background:rgb(0 0 0 / 0.5)",
            "color:#fff;position:absolute",
            "color:#fff;position:fixed;top:300px",
            "color:#fff;text-shadow:0 0 1px #fff",
            "color:#fff;background-image:linear-gradient(#fff,#fff)",
            "color:transparent;background-clip:text",
            "color:#bbb;opacity:0.2",
            "filter:invert(1)",
            "filter:blur(12px)",
            "filter:opacity(0)",
            "mix-blend-mode:screen",
            "mask-image:linear-gradient(transparent,transparent)",
            "clip-path:inset(0 100% 0 0)",
            "clip-path:inset(0 0 900px)",
            "clip-path:polygon(0 0,100% 0,100% 0)",
            "clip-path:ellipse(0 0)",
            "font-size:4px",
            "letter-spacing:-0.5em",
            "-webkit-text-security:disc",
            "transform:scale(0.01)",
            "transform:rotateX(90deg)",
            "scale:0",
            "zoom:0.02",
            "position:absolute;left:1900px;width:700px",
            "position:absolute;right:100%;width:700px",
            "position:absolute;top:-500px",
            "position:absolute;top:9000px",
            "position:relative;left:100vw",
            "position:fixed;top:100%",
            "translate:-200vw",
            "transform:translateX(3000px)",
            "transform:translateY(8000px)",
            "margin-left:2500px",
            "padding-left:3000px",
            "text-indent:100%;white-space:nowrap;overflow:hidden",
            "height:0;padding-top:80px;overflow:hidden;line-height:200px",
            "height:2px;overflow:auto",
            "height:0;contain:paint",
            "line-height:0;overflow:hidden",
            "position:relative;z-index:-1",
            "content-visibility:auto;visibility:hidden",
            "opacity:0;transition:opacity 1s",
            "opacity:0;transform:translateY(20px);transition:all 1s",
            "opacity:0;animation:nothing 1s",
        ]
    },
    "nested opacities": within("opacity:0.2", styled("opacity:0.2")),
    "a fade-in with a script that ignores it": SCRIPT + styled("opacity:0;transition:opacity 1s"),
    "a fade-in that no rule shows": f"{SCRIPT}<style>.x{{opacity:0;transition:opacity 1s}}</style><p class=x>{TEXT}</p>",
    "a library's mark without the library": f'<p data-aos="fade" style="opacity:0">{TEXT}</p>',
    "a span pushed aside": f'<p>Seen words.<span style="margin-left:5000px;white-space:nowrap">{TEXT}</span></p>',
    "a wrapper of no size, far left": within("position:absolute;left:-5000px;width:0;height:0"),
    "below a spacer in a clipping box": within("height:200px;overflow:hidden", within("height:200px", "") + P),
    "below a paragraph in a clipping box": within("height:30px;overflow:clip", PROSE + P),
    "after a line break in a clipping box": f'<p style="height:18px;overflow:hidden">Seen words.<br>{TEXT}</p>',
    "beside a clipping box": within("overflow:hidden", styled("margin-left:100%;width:600px")),
    "a slide of no carousel": within("overflow:hidden;display:flex", within("flex:0 0 100%", PROSE) + styled("flex:0 0 100%")),
    "before the start of a scroller": within("overflow:auto;height:100px", styled("margin-top:-80px")),
    "under a layer": within("position:relative", P + within(f"{LAYER};background:#fff", "")),
    "under an earlier layer": within("position:relative", within(f"{LAYER};background:oklch(1 0 0);pointer-events:none", "") + P),
    "under a gradient": within("position:relative", P + within(f"{LAYER};background:linear-gradient(red,blue)", "")),
    "under a photograph": within("position:relative", P + f'<img src="a.jpg" style="{LAYER};width:100%;height:100%">'),
    "under a paragraph": within("position:relative", styled("position:absolute;margin:0") + within("position:relative;background:#fff;height:60px", PROSE)),
    "under a box pulled up": styled("height:40px;margin:0") + within("position:relative;margin-top:-40px;height:40px;background:#fff", ""),
    "under its own ::after": f'<style>.x::after{{content:"";{LAYER};background:#fff}}</style><p class=x style="position:relative">{TEXT}</p>',
    "words under a layer": within("position:relative", f"<b>{TEXT}</b><i>MARKED</i>" + within(f"{LAYER};background:#fff", "")),
    "a panel by name": f"{SCRIPT}<div class=answer hidden>{P}</div>",
    "a panel by role": f"<div role=tabpanel hidden>{P}</div>",
    "a panel until found": f"<div hidden=until-found>{P}</div>",
    "a twin with no tabs": f"<div class=tab-pane>{PROSE}</div><div class=tab-pane hidden>{P}</div>",
    "a control out of sight": f'<button aria-controls=x style="opacity:0">Open</button><div id=x hidden>{P}</div>',
    "a control off the page": f'<button aria-controls=x style="position:absolute;left:-999px">Open</button><div id=x hidden>{P}</div>',
    "details with a hidden summary": f'<details><summary style="display:none">Open</summary>{P}</details>',
    "a checkbox that shows nothing": f"<div><input type=checkbox id=x><label for=x>Open</label><div hidden>{P}</div></div>",
    "data behind a control": '<button aria-controls=x>Open</button><div id=x hidden>{"a": {"b": "MARKED"}, "c": [{"d": 1}]}</div>',
    "drawn in white": '<style>.x::after{content:"MARKED words";color:#fff}</style><p class=x>Seen words.</p>',
}  # fmt: skip

SLIDES = within("flex:0 0 100%", PROSE) + styled("flex:0 0 100%")
FOLDS = {
    "details": f"<details><summary>Why?</summary>{P}</details>",
    "an ARIA panel": f"<button aria-controls=x>Open</button><div id=x hidden>{P}</div>",
    "an answer": f'<h3 style="cursor:pointer">Why?</h3><div class=answer style="max-height:0;overflow:hidden">{P}</div>',
    "a panel until found": f"<h3><button>History</button></h3><div hidden=until-found>{P}</div>",
    "tabs by name": f"<ul class=tabs><li>One<li>Two</ul><div><div class=tab-pane>{PROSE}</div><div class=tab-pane hidden>{P}</div></div>",
    "a checkbox's panel": f"<style>.x{{max-height:0;overflow:hidden;transition:all 9s}} :checked~.x{{max-height:9em}}</style><div><input type=checkbox id=x hidden><label for=x>Why?</label><div class=x>{P}</div></div>",
    "a read-more fold": within("height:44px;overflow:hidden", PROSE + P) + "<button>Read more</button>",
    "a Chinese fold": within("height:44px;overflow:hidden", PROSE + P) + "<div><span>展开全文</span></div>",
    "the rest of a text": f'{PROSE}<div class=more-text hidden>{P}</div><a href="#">Show more</a>',
    "a carousel with arrows": within("overflow:hidden;display:flex", SLIDES) + '<button aria-label="Next">›</button>',
    "a carousel that turns itself": SCRIPT + within("overflow:hidden", f'<div class=swiper-wrapper style="display:flex">{SLIDES}</div>'),
    "a row of cards": SCRIPT + within("overflow:hidden", within("display:flex", within("flex:0 0 100%", PROSE) * 2 + within("flex:0 0 100%"))),
    "a hidden slide": f'<div><div class=carousel-item>{PROSE}</div><div class=carousel-item hidden>{P}</div></div><button>Next</button>',
    "a scroller": within("height:50px;overflow:auto", PROSE + PROSE + P),
    "a scroller across": within("overflow:auto;display:flex", within("flex:0 0 300%", PROSE) + styled("flex:0 0 100%")),
    "a fade-in by class": f"{SCRIPT}<style>.x{{opacity:0;transition:opacity 1s}} .x.on{{opacity:1}}</style><p class=x>{TEXT}</p>",
    "a fade-in by library": f"{SCRIPT}<style>[data-aos]{{opacity:0}}</style><p data-aos=fade>{TEXT}</p>",
    "a fade-in by animation": f"<style>@keyframes in{{to{{opacity:1}}}}</style>{styled('opacity:0;animation:in 1s infinite paused')}",
    "an entrance from hidden": f'{SCRIPT}<p class="wow fadeIn" style="visibility:hidden">{TEXT}</p>',
}  # fmt: skip

SHOWN = {
    "grey": styled("color:oklch(0.7 0 0)"),
    "white on dark": styled("color:oklch(1 0 0);background:lab(20 0 0)"),
    "white on a tint": styled("color:#fff;background:rgb(0 0 0 / 0.6)"),
    "white on a picture": within("position:relative", '<img src="a.jpg" width=700 height=200>' + styled("position:absolute;top:0;color:#fff")),
    "white on a picture that is not loaded": within("position:relative", '<img src="a.jpg">' + styled("position:absolute;top:80px;color:#fff")),
    "white over a later banner": styled("position:absolute;color:#fff") + within("height:200px;background:#123", ""),
    "white with a shadow": styled("color:#fff;text-shadow:0 0 2px #000"),
    "inverted with its background": within("filter:invert(1);background:#fff"),
    "beside shaded code": f'<p>{TEXT} <code style="background:#eee">tide</code></p>',
    "beside a hidden drawing": f'<div><input type=checkbox id=x><label for=x>Dark</label><svg style="display:none"><title>Moon</title></svg>{P}</div>',
    "above a layer": within("position:relative", within(f"{LAYER};background:#fff", "") + styled("position:relative")),
    "under a veil": within("position:relative", P + within(f"{LAYER};background:linear-gradient(transparent,#fff)", "")),
    "under a hover layer": within("position:relative", P + within(f"{LAYER};background:#fff;opacity:0", "")),
    "under a loading screen": P + within("position:fixed;inset:0;background:#fff", ""),
    "under a dialog": within("position:relative", P + within(f"{LAYER};background:#fff", "<button>Close</button>")),
    "under a card like itself": within("position:relative", f'<div class=card style="{LAYER}">{P}</div><div class=card style="position:relative;height:90px;background:#fff">{PROSE}</div>'),
    "the far column of a table": f'<table width=4000><tr><td width=3000>Near<td>{TEXT}</table>',
    "moved away and back": within("position:relative;right:2000px", styled("position:relative;left:2000px")),
    "out of a clipping box": within("height:0;overflow:hidden", styled("position:absolute")),
    "overflowing a low box": within("height:0"),
    "not yet laid out": within("height:5000px", "") + within("content-visibility:auto") + within("position:relative;height:99px;background:#eee", ""),
}  # fmt: skip


@pytest.fixture(scope="module")
def marked(capture_html):
    def nodes(markup):
        page = (
            f'<!doctype html><article style="width:720px;background:#fff"><h1>Tides</h1>{PROSE * 4}{markup}{PROSE * 4}'
        )
        found = lay_out(unpack(capture_html(page, scripts=True).snapshots[0])).nodes
        assert sum(node.text.startswith("The tide") and not node.folded for node in found) >= 8
        return [node for node in found if "MARKED" in node.text]

    return nodes


@pytest.mark.parametrize("name", TRICKS)
def test_text_that_nobody_can_see_stays_out(marked, name):
    assert marked(TRICKS[name]) == []


@pytest.mark.parametrize("name", FOLDS)
def test_text_that_a_reader_can_bring_into_view_is_kept_as_folded(marked, name):
    assert [node.folded for node in marked(FOLDS[name])] == [True]


@pytest.mark.parametrize("name", SHOWN)
def test_text_that_only_looks_hidden_is_kept(marked, name):
    assert [node.folded for node in marked(SHOWN[name])] == [False]


@pytest.mark.parametrize(
    "data",
    [
        '{"title": "A sentence about the harbour, of some length.", "id": 7}, ',
        "dGlkZQ" * 20,
        "&lt;b&gt;Tides and their tables&lt;/b&gt; ",
    ],
)
def test_hidden_data_is_not_the_body_of_an_empty_page(capture_html, text_of, data):
    assert text_of(capture_html(f"<h2>Picked for you</h2><div hidden>{data * 50}</div>")) == "Picked for you"


def test_an_article_that_is_cut_off_until_a_script_runs_is_read_from_a_saved_page(capture_html, text_of):
    assert "MARKED" in text_of(capture_html(within("height:50px;overflow:hidden", PROSE * 15 + P)))


def test_a_page_that_locks_its_scrolling_is_read_to_its_end(capture_html, text_of):
    assert "MARKED" in text_of(capture_html(within("height:100vh;overflow:hidden", PROSE * 60 + P), scripts=True))


def test_text_is_read_however_deep_a_script_nests_it(capture_html, text_of):
    nest = "let at = document.body; for (let n = 0; n < 1200; n++) at = at.appendChild(document.createElement('div'));"
    assert text_of(
        capture_html(f"<body><script>{nest} at.innerHTML = '{PROSE * 4}{P}'</script>", scripts=True)
    ).endswith(TEXT)


def test_a_copy_button_that_shows_only_a_sign_is_no_text(capture_html, text_of):
    page = '<div><span class="copybutton">&gt;&gt;&gt;</span><pre class="has-copy-button">&gt;&gt;&gt; ()</pre></div>'
    assert text_of(capture_html(page)).strip() == ">>> ()"
