"""A document is what a reader gets on arrival, plus what is added to it."""

import json

import pytest

from blocks.snapshot import unpack

LINES = [
    "The harbour board met on Monday to agree how the eastern channel should be dredged this spring.",
    "Engineers expect to lift forty thousand tonnes of silt, most of it washed in by the January gales.",
    "Oyster growers asked for the water to be tested twice a day while the pumps are running nearby.",
    "Until the work ends, the ferry will keep to a shorter timetable and use the northern pier only.",
    "Sand that proves clean is to be spread on the beach, where the dunes have been retreating for years.",
    "A public meeting in the old net loft will hear the surveyor's final report some time in August.",
]
CHINESE = [
    "港务局周一开会，商定今年春天如何疏浚东侧航道，预计需要六个星期。",
    "工程师估计要挖出四万吨淤泥，其中大部分是一月的大风带进来的。",
    "养蚝的农户要求在水泵运转期间，每天早晚各检测一次附近的水质。",
    "工程结束之前，渡轮将减少班次，并且只停靠北边的那一座码头。",
    "干净的沙子会铺到海滩上，那里的沙丘多年以来一直在不断后退。",
    "测量员的最终报告将于八月在旧渔网仓库举行的公开会议上宣读。",
]
OTHER = [
    f"Librarians have moved shelf {name} upstairs, where readers will find more light and room." for name in "ABCDEFGH"
]


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(script, lines=LINES, after=""):
    return (
        "<!doctype html><title>Dredging</title><meta name=author content=Harbour>"
        "<style>.cut p:nth-of-type(n+3) { display: none } .low { max-height: 70px; overflow: hidden }</style>"
        f"<main id=m><article id=a><h1>Dredging</h1>{paragraphs(lines)}{after}</article></main>"
        f"<script>const all = [...a.querySelectorAll('p')], rest = all.slice(2); {script}</script>"
    )


LOSSES = {
    "replaced": "a.innerHTML = '<p>Subscribe to go on.'",
    "replaced by a teaser": "a.innerHTML = `<div>${all[0].outerHTML}<p>Subscribe to go on.</div>`",
    "whole body": "document.body.innerHTML = '<h1>Your session has expired</h1><p>Subscribe to go on.'",
    "written over": "document.write('<p>Subscribe to go on.'); document.close()",
    "removed": "rest.forEach((p) => p.remove())",
    "removed in steps": "all[5].remove(); setTimeout(() => a.remove(), 500)",
    "cut short": "all[3].firstChild.data = all[3].textContent.slice(0, 9) + '…'",
    "class": "a.className = 'cut'",
    "hidden": "a.hidden = true",
    "faded": "rest.forEach((p) => Object.assign(p.style, { transition: 'opacity 1s', opacity: 0 }))",
    "style element": "document.head.insertAdjacentHTML('beforeend', '<style>p + p + p { visibility: hidden }</style>')",
    "clipped": "a.className = 'low'",
}


@pytest.mark.parametrize("lines", [LINES, CHINESE], ids=["en", "zh"])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_timer_takes_nothing_away(capture_live, text_of, loss, lines):
    item = capture_live(page(f"setTimeout(() => {{ {LOSSES[loss]} }}, 1500)", lines))
    assert (text_of(item), item.incomplete) == ("Dredging" + "".join(lines), None)


def test_scrolling_takes_nothing_away(capture_live, text_of):
    script = f"m.style.height = '5000px'; onscroll = () => {{ if (scrollY > 900) {LOSSES['replaced']} }}"
    assert text_of(capture_live(page(script))) == "Dredging" + "".join(LINES)


def test_a_ticker_does_not_carry_the_page_minutes_ahead(capture_live, text_of):
    script = """setInterval(() => a.insertAdjacentHTML('beforeend', '<li>One more reader has just joined us'), 1000);
        setTimeout(() => a.append('Time is up'), 30000)"""
    item = capture_live(page(script))
    assert ("Time is up" in text_of(item), item.incomplete) == (False, None)


def test_prose_that_timers_never_finish_adding_is_said_to_be_cut(capture_live):
    item = capture_live(
        page(f"let n = 0; setInterval(() => a.insertAdjacentHTML('beforeend', `<p>${{n++}} {OTHER[0]}`), 1000)")
    )
    assert item.incomplete.startswith("bound: timers")


@pytest.mark.parametrize(
    "change",
    [
        "a.innerHTML = a.innerHTML",
        "all.forEach((p) => { p.innerHTML = p.textContent.replace(/\\w+/g, '<i>$&</i>') })",
        "m.replaceChildren(a.cloneNode(true))",
    ],
)
def test_text_that_is_drawn_anew_is_there_once(capture_live, text_of, change):
    text = text_of(capture_live(page(f"setTimeout(() => {{ {change} }}, 500)")))
    assert text.replace(" ", "") == ("Dredging" + "".join(LINES)).replace(" ", "")


def test_a_replacement_that_says_something_else_is_kept_beside_the_original(capture_live, text_of):
    text = text_of(capture_live(page(f"setTimeout(() => {{ all[5].outerHTML = '<p>{OTHER[0]}' }}, 500)")))
    assert text == "Dredging" + "".join(LINES) + OTHER[0]


def test_a_placeholder_and_what_is_hidden_at_once_stay_away(capture_live, text_of):
    extra = "<p id=w>Please wait a little while we are loading the rest of this story for you to read.</p>"
    extra += f"<p id=s>{OTHER[1]}</p>"
    script = "setTimeout(() => { w.textContent = 'Arrived.' }, 700); setTimeout(() => { s.hidden = true })"
    assert text_of(capture_live(page(script, after=extra))) == "Dredging" + "".join(LINES) + "Arrived."


def test_a_late_body_is_protected_too(capture_live, server, text_of):
    body = server.page(paragraphs(LINES))
    script = (
        f"fetch('{body}').then((r) => r.text()).then((t) => {{ a.innerHTML = t; setTimeout(() => a.remove(), 2000) }})"
    )
    assert text_of(capture_live(page(script, []))).endswith("".join(LINES))


NOTICES = [
    "The library is closed on Monday for repairs. You will be redirected shortly.",
    "图书馆周一闭馆维修，页面即将跳转。",
]
LEAVING = [
    "<meta http-equiv=refresh content='5;url={}'>",
    "<script>setTimeout(() => location.replace('{}'), 3000)</script>",
]


@pytest.mark.parametrize("way", LEAVING)
def test_a_delayed_redirect_is_followed_only_from_a_page_that_says_nothing_else(capture_live, server, text_of, way):
    way = way.format(server.page("<p>Home"))
    assert [text_of(capture_live(f"{way}<p>{notice}")) for notice in NOTICES] == NOTICES
    for words in (
        "This page has moved to a new address. Please update your bookmarks.",
        "正在为您跳转到新的页面，请稍候。",
        "",
    ):
        assert text_of(capture_live(f"{way}<p>{words}")) == "Home"


def test_a_prompt_redirect_is_followed(capture_live, server, text_of):
    home = server.page("<p>Home")
    for way in (
        f"<meta http-equiv=refresh content='0;url={home}'>",
        f"<script>setTimeout(() => location = '{home}', 300)</script>",
    ):
        assert text_of(capture_live(f"<p>{NOTICES[0]}</p>{way}")) == "Home"


RENAME = """document.title = 'Shelves'; history.pushState({}, '', '/shelves');
    document.querySelector('meta[name=author]').content = 'Library';"""
TRIGGERS = {
    "scroll": "m.style.minHeight = '3000px'; addEventListener('scroll', load)",
    "observer": "new IntersectionObserver(load).observe(all[5])",
    "timer": "setTimeout(load, 2000)",
}
SEQUELS = {
    "article": f"m.insertAdjacentHTML('beforeend', '<article><h1>Shelves</h1>{paragraphs(OTHER)}</article>');",
    "renamed": f"m.insertAdjacentHTML('beforeend', '<div><h1>Shelves</h1>{paragraphs(OTHER)}</div>');{RENAME}",
    "flat": f"a.insertAdjacentHTML('beforeend', '<h1>Shelves</h1>{paragraphs(OTHER)}');{RENAME}",
    "h2": f"m.insertAdjacentHTML('beforeend', '<article><h2>Shelves</h2>{paragraphs(OTHER)}</article>');{RENAME}",
}


@pytest.mark.parametrize("trigger", TRIGGERS)
@pytest.mark.parametrize("sequel", SEQUELS)
def test_a_next_article_changes_neither_body_nor_metadata(capture_live, text_of, sequel, trigger):
    item = capture_live(page(f"function load() {{ {SEQUELS[sequel]} }} {TRIGGERS[trigger]}"))
    snapshot = unpack(item.snapshots[0])
    assert (text_of(item), item.incomplete) == ("Dredging" + "".join(LINES), None)
    assert (snapshot.title, snapshot.url, dict(snapshot.meta)["author"]) == ("Dredging", item.url, "Harbour")


@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_a_further_section_is_no_next_article(capture_live, text_of, heading):
    section = json.dumps(f"<section><{heading}>Costs</{heading}>{paragraphs(OTHER)}</section>")
    assert text_of(capture_live(page(f"setTimeout(() => a.insertAdjacentHTML('beforeend', {section}), 900)"))).endswith(
        OTHER[-1]
    )


def test_a_summary_that_becomes_the_article_keeps_it_whatever_its_words(capture_live, text_of):
    article = json.dumps(paragraphs([*OTHER, "Readers can subscribe to the catalogue."]))
    text = text_of(capture_live(page(f"setTimeout(() => {{ all[0].outerHTML = {article} }}, 500)", LINES[:1])))
    assert text == "Dredging" + LINES[0] + "".join(OTHER) + "Readers can subscribe to the catalogue."


def test_text_that_is_set_in_place_is_kept_beside_the_original(capture_live, text_of):
    text = text_of(capture_live(page(f"setTimeout(() => {{ all[5].firstChild.data = '{OTHER[0]}' }}, 500)")))
    assert text == "Dredging" + "".join(LINES) + OTHER[0]
