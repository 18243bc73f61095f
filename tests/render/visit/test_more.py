"""Content that comes only when the reader scrolls or presses for it."""

import re

import pytest

from tests.render.visit.test_arrival import OTHER, page
from tests.render.visit.test_waiting import slowly

DRAWING = {
    "made anew": "list.replaceChildren(...shown.map((i) => fill(make(), i)))",
    "recycled": "shown.forEach((i) => fill(list.children[i % 16] ?? list.appendChild(make()), i))",
}
TIMING = {"at once": "draw", "debounced": "() => { clearTimeout(window.t); window.t = setTimeout(draw, 150) }"}


def virtual(count, drawing, timing, own_scroller, label="`Row ${i}.`"):
    box = "height: 400px; overflow: auto" if own_scroller else ""
    script = f"""
        const make = () => document.createElement('div');
        const fill = (row, i) =>
            Object.assign(row, {{ textContent: {label}, style: `position: absolute; top: ${{i * 90}}px` }});
        function draw() {{
            const top = {"box.scrollTop" if own_scroller else "scrollY - list.offsetTop"};
            const first = Math.min({count - 16}, Math.max(0, Math.floor(top / 90) - 2));
            const shown = Array.from({{ length: 16 }}, (_, i) => first + i);
            {DRAWING[drawing]};
        }}
        {"box" if own_scroller else "window"}.addEventListener('scroll', {TIMING[timing]}); draw();"""
    return page(
        script,
        after=f"<div id=box style='{box}'><div id=list style='position: relative; height: {count * 90}px'></div></div>",
    )


@pytest.mark.parametrize("own_scroller", [False, True], ids=["window", "scroller"])
@pytest.mark.parametrize("timing", TIMING)
@pytest.mark.parametrize("drawing", DRAWING)
def test_a_virtual_list_gives_each_row_once_in_order(capture_live, text_of, drawing, timing, own_scroller):
    item = capture_live(virtual(70, drawing, timing, own_scroller))
    assert (re.findall(r"Row (\d+)", text_of(item)), item.incomplete) == ([str(i) for i in range(70)], None)


def test_equal_rows_of_a_virtual_list_are_all_kept(capture_live, text_of):
    assert (
        text_of(capture_live(virtual(60, "made anew", "at once", True, "i % 3 ? 'Same.' : `Row ${i}.`"))).count("Same")
        == 40
    )


def test_a_list_past_the_bound_is_incomplete(capture_live, text_of):
    item = capture_live(virtual(5000, "made anew", "at once", True))
    assert item.incomplete.startswith("bound: a list") and "Row 100." in text_of(item)


def adding(count):
    return f"""let n = 0; function more() {{
        if (n < {count}) out.insertAdjacentHTML('beforeend', `<p style="height: 900px">Entry ${{++n}}. {OTHER[0]}`);
        if (n === {count}) window.b?.remove();
    }}"""


@pytest.mark.parametrize(
    "trigger",
    [
        "onscroll = () => scrollY + innerHeight > a.offsetHeight && more()",
        "new IntersectionObserver(more).observe(out)",
    ],
)
def test_a_feed_is_followed_to_its_end_or_said_to_be_cut(capture_live, text_of, trigger):
    short, endless = (
        capture_live(page(adding(count) + trigger, after="<div id=out style='padding: 500px 0'></div>"))
        for count in (3, 999)
    )
    assert ("Entry 3." in text_of(short), short.incomplete) == (True, None)
    assert endless.incomplete.startswith("bound: the page still grew")


@pytest.mark.parametrize(
    "button",
    [
        "<button id=b>Load more</button>",
        "<a id=b href=#>Show 10 more replies ↓</a>",
        "<div id=b><span>展开全文</span></div>",
        "<a id=b href='javascript:;'>点击加载更多</a>",
        "<form><input id=b type=button value='Read the full story'></form>",
    ],
)
def test_a_button_in_the_content_is_pressed_until_it_is_spent(capture_live, text_of, button):
    item = capture_live(
        page(adding(3) + "b.onclick = () => { setTimeout(more, 400) }", after=f"<div id=out></div>{button}")
    )
    assert ("Entry 3." in text_of(item), item.incomplete) == (True, None)


def test_a_button_that_is_never_spent_leaves_the_page_incomplete(capture_live, text_of):
    item = capture_live(
        page(adding(999) + "b.onclick = more", after="<div id=out></div><button id=b>Load more</button>")
    )
    assert item.incomplete == 'bound: "Load more" was still there after 20 presses' and "Entry 20." in text_of(item)


@pytest.mark.parametrize(
    "button",
    [
        "<button id=b>Accept and read more</button>",
        "<div><p>By continuing you accept our terms.</p><button id=b>Continue reading</button></div>",
        "<div class=cookie-note><button id=b>Show more</button></div>",
        "<button id=b>同意并继续阅读</button>",
        "<form><button id=b>Load more</button></form>",
        "<a id=b href=/elsewhere>Read more</a>",
        "<a id=b href=#/elsewhere>Read more</a>",
        "<aside><button id=b>Load more</button></aside>",
    ],
)
def test_a_button_that_consents_submits_or_leaves_is_not_pressed(capture_live, text_of, button):
    assert "Entry" not in text_of(
        capture_live(page(adding(1) + "b.onclick = more", after=f"<div id=out></div>{button}"))
    )


@pytest.mark.parametrize("action", ["location = '/away'", "f.submit()", "f.requestSubmit()"])
def test_a_press_never_leaves_the_page(capture, new_server, text_of, action):
    site = new_server()
    after = f'<form id=f action=/away method=post></form><button onclick="{action}">Load more</button>'
    assert text_of(capture(site.page(page("", ["Short."], after)))).startswith("DredgingShort.")
    assert not site.hits("/away")


def test_rows_that_a_press_adds_to_a_virtual_list_are_read(capture_live, text_of):
    grow = "<script>b.onclick = () => { total = 60; list.style.height = '5400px'; b.remove() }</script>"
    html = virtual(30, "made anew", "at once", False).replace("Math.min(14,", "Math.min((window.total ?? 30) - 16,")
    item = capture_live(html.replace("</article>", "<button id=b>Load more</button></article>") + grow)
    assert re.findall(r"Row (\d+)", text_of(item)) == [str(i) for i in range(60)]


def test_prose_with_a_progress_meter_is_no_virtual_list(capture_live, text_of):
    prose = f"<div style='line-height: 300px'><span id=meter></span>{'<br>'.join(OTHER)}</div>"
    assert "".join(OTHER) in text_of(
        capture_live(page("onscroll = () => { meter.textContent = scrollY }", after=prose))
    )


@pytest.mark.parametrize("address", ["/rows/1234567890123/${n}", "/rows?before=${1600000000 - n}", "/rows"])
def test_each_request_that_a_press_makes_is_awaited(capture, new_server, text_of, address):
    site = new_server()
    for path in ("/rows", *(f"/rows/1234567890123/{n}" for n in range(5))):
        site.route(path, slowly("", "text/plain", 0.2))
    script = adding(5) + f"b.onclick = () => fetch(`{address}`).then(more)"
    assert "Entry 5." in text_of(
        capture(site.page(page(script, after="<div id=out></div><button id=b>Load more</button>")))
    )
