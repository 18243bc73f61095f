"""Text that a page builds when a control is pressed. Each page here behaves as some kind of component library does."""

import json
import re

import pytest

from blocks.snapshot import unpack
from blocksift.pipeline.page import analyse
from tests.render.visit.test_arrival import OTHER, page

QUESTIONS = ["Is it free?", "Do you use cookies?", "怎样加入？"]
ANSWERS = ["Yes, it is.", OTHER[1], "填写一张表格即可。"]
DATA = f"const Q = {json.dumps(QUESTIONS)}, A = {json.dumps(ANSWERS)};"
PAIRS = "".join(map("".join, zip(QUESTIONS, ANSWERS, strict=True)))

# Two ways to show a new state. `patch` keeps the elements that it can, as a virtual DOM does.
RENDERERS = {
    "anew": "const show = (html) => { out.innerHTML = html };",
    "patched": """
        function patch(old, now) {
            if (old.nodeName !== now.nodeName) return old.replaceWith(now);
            if (old.nodeType === 3) return void (old.data = now.data);
            for (const { name, value } of now.attributes) old.setAttribute(name, value);
            const [olds, nows] = [[...old.childNodes], [...now.childNodes]];
            nows.forEach((child, i) => (olds[i] ? patch(olds[i], child) : old.append(child)));
            olds.slice(nows.length).forEach((child) => child.remove());
        }
        const show = (html) => patch(out, Object.assign(out.cloneNode(), { innerHTML: html }));""",
}


@pytest.fixture
def read(capture_live, text_of):
    """`read(view) -> (text below the article, capture)`. `view` is HTML in terms of `n`, which `go(n)` sets."""

    def run(view, renderer="anew", start=0, script=""):
        go = f"function go(n) {{ show({view}) }}; go({start})"
        item = capture_live(page(f"{DATA} {RENDERERS[renderer]} {script}; {go}", after="<div id=out></div>"))
        return text_of(item).partition("in August.")[2], item

    return run


def accordion(head):
    return f"Q.map((q, i) => `<div>{head}${{i === n ? `<div>${{A[i]}}</div>` : ''}}</div>`).join('')"


HEADS = {
    "declared": "<h3><button aria-expanded=${i === n} onclick='go(${i})'>${q}</button></h3>",
    "on mouse down": "<div role=button aria-expanded=${i === n} onmousedown='go(${i})'>${q}</div>",
    "after a timer": "<button aria-expanded=${i === n} onclick='setTimeout(go, 300, ${i})'>${q}</button>",
    "bare button": "<button onclick='go(${i})'>${q}</button>",
    "pointer": "<h4 style='cursor: pointer' onpointerup='go(${i})'>${q}</h4>",
    "arrow": "<button style='width: 600px; text-align: left' onclick='go(${i})'>${q}<svg width=9></svg></button>",
}


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("head", HEADS)
def test_each_answer_stands_once_under_its_question(read, head, renderer):
    text, item = read(accordion(HEADS[head]), renderer, start=-1)
    assert (text, item.incomplete) == (PAIRS, None)
    assert [node.text for node in analyse(item).nodes if node.folded] == ANSWERS


def tabs(panel, tab="role=tab aria-selected=${i === n}"):
    strip = f"${{Q.map((q, i) => `<button {tab} onclick='go(${{i}})'>${{q}}</button>`).join('')}}"
    return f"`<div class=tabs>{strip}</div>{panel}`"


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("tab", ["role=tab aria-selected=${i === n}", "class=${i === n ? 'active' : 'idle'}"])
def test_each_panel_stands_once_under_its_tab(read, tab, start, renderer):
    text, item = read(tabs("<div><p>${A[n]}</p></div>", tab), renderer, start)
    assert (text, item.incomplete) == (PAIRS, None)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_the_controls_in_a_panel_are_pressed_before_it_goes(read, renderer):
    inner = (
        "<div><button aria-expanded=${m} onclick='m = true; go(${n})'>Why?</button>${m ? `<p>${A[n]}</p>` : ''}</div>"
    )
    view = tabs(f"<div role=tabpanel><p>Part ${{n}}</p>{inner}</div>").replace("'go(${i})'", "'m = false; go(${i})'")
    text, _ = read(view, renderer, script="var m = false")
    assert text == "".join(f"{QUESTIONS[n]}Part {n}Why?{ANSWERS[n]}" for n in range(3))


def table(pager, pages=3):
    rows = "${[0, 1, 2].map((i) => `<tr><td>Row ${3 * n + i}<td>open`).join('')}"
    return f"`<table><thead><tr><th>Name<th>State<tbody>{rows}</table>{pager}`".replace("LAST", str(pages - 1))


PAGERS = {
    "labelled": "<span>${n + 1} of 3</span><button aria-label='Go to next page' ${n === LAST ? 'disabled' : ''} "
    "onclick='go(${n + 1})'></button>",
    "wraps around": "<div><button>Previous</button><button onclick='go(${n === LAST ? 0 : n + 1})'>Next</button></div>",
    "Chinese": "<a href='javascript:;' onclick='history.pushState(0, 0, location.pathname + \"?p\"); "
    "go(${Math.min(n + 1, LAST)})'>下一页</a>",
    "numbers": "<nav class=pagination>${[0, 1, 2].map((i) => `<button onclick='go(${i})'>${i + 1}</button>`).join('')}"
    "</nav>",
}


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("pager", PAGERS)
def test_the_pages_of_a_table_become_one_table(read, pager, renderer):
    text, item = read(table(PAGERS[pager]), renderer)
    assert re.findall(r"Name|Row \d+open| of ", text)[:10] == ["Name", *(f"Row {n}open" for n in range(9))]
    assert (text.count("Row"), item.incomplete, unpack(item.snapshots[0]).url) == (9, None, item.url)


def test_an_endless_pager_leaves_the_page_incomplete(read):
    text, item = read(table(PAGERS["labelled"], pages=9999))
    assert item.incomplete.startswith('bound: "Go to next page" was still there') and "Row 30open" in text


def test_slides_that_lie_on_each_other_are_read_in_order(capture_live, text_of):
    slides = "".join(f"<section {'hidden' * bool(n)}><p>{line}</p></section>" for n, line in enumerate(OTHER))
    turn = """const s = document.querySelector('section:not([hidden])'), t = s.nextSibling;
        if (t) [s.hidden, t.hidden] = [true, false]"""
    item = capture_live(
        "<style>div { position: relative; height: 99px; overflow: hidden } section { position: absolute; inset: 0; "
        f"background: white }}</style><div>{slides}</div><aside style='position: fixed; bottom: 0'>"
        f"<button aria-label='next slide' onclick=\"{turn}\"></button></aside>"
    )
    assert (text_of(item), item.incomplete) == ("".join(OTHER), None)


@pytest.mark.parametrize(
    "control",
    [
        "<button id=b>Add to cart</button><button>Vote</button>",
        "<button id=b aria-expanded=false aria-haspopup=menu>Sort</button>",
        "<nav><button id=b aria-expanded=false>Products</button></nav>",
        "<div class=cookie-bar><h3><button id=b aria-expanded=false>Partners</button></h3></div>",
        "<button id=b aria-expanded=false>Delete account</button>",
        "<h4 id=b style='cursor: pointer'>Sign out</h4><h4 style='cursor: pointer'>Unsubscribe</h4>",
        "<div><input><button>Previous</button><button id=b>Next</button></div>",
        "<div><button>1</button><button id=b>2</button><button>3</button></div>",
        "<button id=b aria-expanded=false aria-controls=p>Why?</button><p id=p hidden>It is in the page already.</p>",
    ],
)
def test_other_controls_are_left_alone(capture_live, text_of, control):
    item = capture_live(page("b.onclick = () => a.append('Pressed.')", after=control))
    assert ("Pressed." in text_of(item), item.incomplete) == (False, None)


def test_a_guess_sends_nothing_but_get(read, server):
    text, item = read(accordion(HEADS["bare button"].replace("go(${i})", "ask(${i})")), start=-1, script=(
        "window.ask = (i) => fetch('/chat', { method: 'POST' }).then(() => go(i))"
    ))  # fmt: skip
    assert (text, server.hits("/chat")) == ("".join(QUESTIONS), [])
    assert item.incomplete == 'unopened: "Is it free?" tried to send more than a GET'


@pytest.mark.parametrize(
    "control",
    [
        "<h3><button aria-expanded=false onclick=\"send('DELETE')\">Close the account</button></h3>",
        "<button aria-expanded=false onclick=\"send('POST')\">Jetzt kaufen</button>",
        "<form><textarea></textarea><button type=button onclick=\"send('POST')\">Next page</button></form>",
        "<h4 onclick=\"send('GET')\">I agree</h4><h4 onclick=\"send('GET')\">Buy the plan</h4>",
        "<iframe name=t hidden></iframe><form id=f target=t action=/act></form><p onclick=f.submit()>Load more",
    ],
)
def test_a_press_does_not_act_for_the_user(capture, new_server, text_of, control):
    site = new_server()
    script = "const send = (method) => fetch('/act', { method }).then(() => a.append('Sent.'))"
    assert "Sent." not in text_of(capture(site.page(page(script, after=control))))
    assert not site.hits("/act")


@pytest.mark.parametrize(
    "after",
    [
        "<h4 style='cursor: pointer'>Tides</h4><h4 style='cursor: pointer'>Winds</h4>",
        "<p>Have a cookie.</p><h3>Read more</h3><a href=/other>Another story</a>",
        "<div role=button aria-expanded=false>Listen to this article</div>",
    ],
)
def test_a_plain_article_that_counts_its_clicks_is_complete(capture_live, after):
    count = "document.onclick = () => { fetch('/count', { method: 'POST' }) }"
    assert capture_live(page(count, after=after)).incomplete is None


def test_a_heading_that_may_be_a_command_is_missed_if_its_fellows_had_text(read):
    text, item = read(accordion(HEADS["pointer"]), start=-1, script="Q[1] = 'Reset a password'")
    assert ANSWERS[2] in text
    assert item.incomplete == 'unopened: "Reset a password" was not pressed, since it might be a command'


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("answers", [["Yes."] * 3, ["Yes.", "No.", "Yes."], [f"<p>{n}.<p>Helpful?" for n in "ABC"]])
def test_answers_that_are_alike_each_stay_under_their_question(read, answers, renderer):
    view = f"Q.map((q, i) => `{HEADS['declared']}${{i === n ? `<div>${{{answers}[i]}}</div>` : ''}}`).join('')"
    text, _ = read(view, renderer, start=-1)
    assert text == "".join(map("".join, zip(QUESTIONS, answers, strict=True))).replace("<p>", "")


def test_a_press_that_leads_to_another_route_is_taken_back(read):
    leave = f"window.leave = () => {{ history.pushState(0, 0, '/other'); a.innerHTML = '<h1>Other</h1><p>{OTHER[0]}' }}"
    text, item = read(accordion(HEADS["pointer"].replace("go(${i})", "leave()")), start=-1, script=leave)
    assert (text, unpack(item.snapshots[0]).url) == ("".join(QUESTIONS), item.url)


def test_a_pop_up_is_left_out(capture_live, text_of):
    popup = f"document.body.insertAdjacentHTML('beforeend', '<div style=\"position: fixed; top: 0\">{OTHER[0]}</div>')"
    item = capture_live(page(f"b.onclick = () => {popup}", after="<button id=b aria-expanded=false>Share</button>"))
    assert text_of(item).endswith("Share")


@pytest.mark.parametrize(
    ("on_press", "gap"),
    [("", 'unopened: "Why?" did not answer to a press'), ("out.innerHTML = '<p>Loading…'", 'wait: what "Why?" opens')],
)
def test_a_control_that_brings_nothing_leaves_the_page_incomplete(capture_live, on_press, gap):
    html = page(f"b.onclick = () => {{ {on_press} }}", after="<button id=b aria-expanded=false>Why?</button><p id=out>")
    assert capture_live(html).incomplete.startswith(gap)


def test_a_saved_page_says_that_its_answers_are_missing(capture_html):
    heads = "".join(f"<h3><button aria-expanded=false>{question}</button></h3>" for question in QUESTIONS)
    assert capture_html(page("", after=heads)).incomplete == 'unopened: "Is it free?" and others open only with scripts'


def test_a_saved_page_with_a_menu_button_in_two_sizes_is_complete(capture_html):
    assert capture_html(page("", after="<div role=button aria-expanded=false>Menu</div>" * 2)).incomplete is None


def test_a_button_named_for_loading_more_is_pressed_in_any_language(capture_live, text_of):
    add = f"b.onclick = () => {{ b.outerHTML = '<p>{OTHER[0]}' }}"
    assert OTHER[0] in text_of(capture_live(page(add, after="<button id=b class=js-loadMore>Näytä lisää</button>")))


ASKING = "<h3><button aria-expanded=false>Why?</button></h3>"
NOT_PRESSED = 'unopened: "{}" was not pressed, since it is in a frame or a shadow tree'


def shadowed(inner, light="", mode="open"):
    return f"<x-faq><template shadowrootmode={mode}>{inner}</template>{light}</x-faq>"


def framed(inner):
    return f'<iframe width=600 height=300 srcdoc="{inner}"></iframe>'


@pytest.mark.parametrize(
    ("part", "label"),
    [
        (shadowed(ASKING), "Why?"),
        (shadowed(ASKING, mode="closed"), "Why?"),
        (shadowed("<button aria-expanded=false><slot></slot></button>", "Why?"), "Why?"),
        (shadowed("Read more <button>Load more</button>"), "Load more"),
        (shadowed("<button>Previous</button><button>Next page</button>"), "Next page"),
        (framed(ASKING), "Why?"),
        (framed(shadowed(ASKING)), "Why?"),
        (f"<aside>{shadowed(ASKING)}{framed(ASKING)}</aside>", None),
        (shadowed("<button aria-expanded=false aria-haspopup=menu>Share</button>"), None),
    ],
)
def test_a_control_in_a_frame_or_a_shadow_tree_leaves_the_page_incomplete(capture_live, part, label):
    assert capture_live(page("", after=part)).incomplete == (label and NOT_PRESSED.format(label))


@pytest.mark.parametrize(
    ("around", "gap"), [("div", "unopened: a frame has text that was not opened"), ("aside", None)]
)
def test_so_does_one_in_a_frame_of_another_origin(capture, new_server, around, gap):
    site, other = new_server(), new_server()
    frame = f"<iframe width=600 height=300 src={other.page(ASKING)}></iframe>"
    item = capture(site.page(page("", after=f"<{around}>{frame}</{around}>")), allow_private=True)
    assert item.incomplete == gap


@pytest.mark.parametrize(
    "part",
    [
        framed("<button aria-expanded=false aria-controls=p>Why?</button><hr><div id=p hidden>Because.</div>"),
        shadowed(
            "<button aria-expanded=false><slot name=q></slot></button><div hidden><slot></slot></div>",
            "<b slot=q>Why?</b><p>Because.</p>",
        ),
    ],
)
def test_a_panel_there_that_is_only_hidden_is_read(capture_live, text_of, part):
    item = capture_live(page("", after=part))
    assert (text_of(item).partition("August.")[2], item.incomplete) == ("Why?Because.", None)
