"""Late content is caught, and what cannot be content is not waited for."""

import threading
from unittest.mock import AsyncMock

import pytest

from blocks.snapshot import unpack
from render.sources.targets import url_target
from render.target import Target
from render.visit import page_reader

ARTICLE = (
    "<article>" + "<p>The tide tables were printed once a year and kept by the harbour door.</p>" * 10 + "</article>"
)
FRAME = "<nav><a href=/>Home</a></nav><main id=out></main><footer>All the usual small print goes here.</footer>"
FILL = "const fill = () => out.append('Late words that a script has added at last.');"
SABOTAGE = """const later = setTimeout;
for (const type of [Array, String, Map, Set, WeakMap, WeakSet, Promise, Function])
  for (const name of Object.getOwnPropertyNames(type.prototype)) try { type.prototype[name] = null; } catch {}
Object.prototype.toJSON = JSON.stringify = JSON.parse = Object.keys = Reflect.apply = Date.now = null;
setTimeout = Promise = MutationObserver = CustomEvent = getComputedStyle = eval = null;"""
WAYS = {
    "timer": "setTimeout(fill, 2500)",
    "chain": "(async () => { for (let i = 0; i < 3; i++) await new Promise((r) => setTimeout(r, 300)); fill(); })()",
    "clock": "const t = Date.now(), i = setInterval(() => new Date() - t > 1200 && (fill(), clearInterval(i)), 50)",
    "frame": "requestAnimationFrame(() => requestAnimationFrame(fill))",
    "idle": "requestIdleCallback(fill)",
    "fetch": "fetch('/slow-data').then((r) => r.text()).then(fill)",
    "await": "(async () => { await (await fetch('/slow-data')).text(); setTimeout(fill, 200); })()",
    "xhr": "const x = new XMLHttpRequest(); x.open('GET', '/slow-data'); x.send(); x.addEventListener('load', fill)",
    "script": "document.head.append(Object.assign(document.createElement('script'), { src: '/slow-fill.js' }))",
    "load": "onload = fill",
    "in view": "new IntersectionObserver((seen) => seen[0].isIntersecting && fill()).observe(out)",
    "scroll": "out.style.marginTop = '5000px'; document.addEventListener('scroll', () => scrollY > 4000 && fill())",
    "overwritten built-ins": SABOTAGE + "later(fill, 900)",
}


def slowly(body, content_type, seconds):
    def answer(handler):
        handler.server.closing.wait(seconds)
        handler.reply(body, content_type)

    return answer


def never(handler):
    handler.server.closing.wait()


@pytest.mark.parametrize("page", [FRAME, ARTICLE + "<div id=out></div>"], ids=["frame only", "full"])
@pytest.mark.parametrize("way", WAYS)
def test_late_content(capture_live, server, text_of, page, way):
    server.route("/slow-data", slowly("data", "text/plain", 0.2))
    server.route("/slow-fill.js", slowly("fill()", "text/javascript", 0.2))
    assert "Late words" in text_of(capture_live(f"<!doctype html>{page}<script>{FILL}{WAYS[way]}</script>"))


def test_a_page_is_read_once(capture_live, monkeypatch):
    read = AsyncMock(wraps=page_reader.read)
    monkeypatch.setattr(page_reader, "read", read)
    assert [capture_live(ARTICLE).status for _ in range(5)] == ["ok"] * 5
    assert read.await_count == 5


def test_pages_that_differ_only_by_fragment_are_each_loaded(capture, server, text_of):
    url = server.page("<body><script>setTimeout(() => document.body.append(location.hash), 100)</script>")
    items = [capture(Target(url + route, url + route)) for route in ("#/a", "#/b")]
    assert [(text_of(item), item.final_url) for item in items] == [("#/a", url + "#/a"), ("#/b", url + "#/b")]


def test_content_from_a_module_that_is_imported_late(capture_live, server, text_of):
    module = server.page(slowly(FILL + "fill()", "text/javascript", 0.3))
    assert "Late words" in text_of(capture_live(f"{FRAME}<script type=module>import('{module}')</script>"))


def test_endless_growth_is_bounded(capture_live, text_of):
    grow = "const more = () => document.body.insertAdjacentHTML('beforeend', '<p>One more entry of a feed')"
    item = capture_live(
        f"<style>p {{ height: 500px }}</style>{ARTICLE}<script>{grow}; onscroll = more; setInterval(more, 10)</script>"
    )
    assert 1 < text_of(item).count("One more") < 5000


def test_what_never_arrives_is_given_up_and_named(capture_all, new_server, text_of):
    drags = {
        "<script async src={}></script>": "wait: a script from 127.0.0.1",
        "<script defer src={}></script>": "wait: a script from 127.0.0.1",
        "<script src={}></script>": "wait: a script from 127.0.0.1",
        "<script>import('{}')</script>": "wait: a script from 127.0.0.1",
        "<script>fetch('{}').then(console.log)</script>": "wait: a request to 127.0.0.1",
        "<iframe src={}></iframe>": None,
        "<script>setInterval(() => fetch('{0}'), 50); navigator.sendBeacon('{0}')</script>": None,
        "<b id=b></b><script>b.innerHTML = '<script async src={}>'</script>": None,
    }
    pages = [new_server().page(f"{drag.format(new_server().page(never))}{ARTICLE}<p>The end") for drag in drags]
    items = capture_all(pages, concurrency=len(pages))
    assert [text_of(item)[-7:] for item in items] == ["The end"] * len(drags)
    assert [item.incomplete and item.incomplete.partition(".1")[0] + ".1" for item in items] == list(drags.values())


def test_a_full_page_waits_seconds_for_each_script_and_request_of_any_host(capture_all, new_server, text_of):
    def answer(handler):
        handler.server.closing.wait(float(handler.path.partition("?")[2]))
        handler.reply("fill()", "text/javascript", headers={"Access-Control-Allow-Origin": "*"})

    ways = [
        "<script async src={}?3.5></script>",
        "<script src={}?3.5></script>",
        "<script>onload = () => import('{}?3.5')</script>",
        "<script>onload = () => document.head.append(Object.assign(document.createElement('script'), "
        "{{ src: '{}?3.5', async: false }}))</script>",
        "<script>fetch('{}?3.5').then((r) => r.text()).then(fill)</script>",
        "<script>fetch('{0}?3').then(() => fetch('{0}?3.0')).then(fill)</script>",
    ]
    opening = f"{ARTICLE}<div id=out></div><script>{FILL}</script>"
    pages = [new_server().page(opening + way.format(new_server().page(answer))) for way in ways]
    items = capture_all(pages, concurrency=8)
    assert [("Late words" in text_of(item), item.incomplete) for item in items] == [(True, None)] * len(ways)


def test_polling_and_an_empty_script_neither_hold_a_page_nor_mark_it(capture_live, server):
    news, empty = server.page(slowly("[]", "application/json", 0.05)), server.page("", content_type="text/javascript")
    poll = f"(function poll() {{ fetch('{news}?_=' + Date.now()).then(poll) }})()"
    assert capture_live(f"{ARTICLE}<script async src={empty}></script><script>{poll}</script>").incomplete is None
    assert 2 < sum(request.path.startswith(news.removeprefix(server.origin) + "?") for request in server.requests) < 100


@pytest.mark.parametrize(("status", "expected"), [(503, "part: a request for /body failed"), (401, None)])
def test_a_failure_of_the_pages_own_server_is_named(capture, new_server, status, expected):
    site = new_server()
    site.route("/body", "", status=status)
    assert capture(site.page(f"{ARTICLE}<script>fetch('/body').then((r) => r.text())</script>")).incomplete == expected


def test_what_a_distant_script_writes_into_a_full_page_is_kept(capture_live, new_server, text_of):
    source = new_server().page(slowly("document.write('<pre>An embedded listing</pre>')", "text/javascript", 1.5))
    assert text_of(capture_live(f"{ARTICLE}<script src={source}></script>")).endswith("An embedded listing")


def test_a_stylesheet_is_waited_for(capture_live, server, text_of):
    sheet = server.page(slowly("b { display: none }", "text/css", 0.3))
    assert "unseen" not in text_of(capture_live(f"<link rel=stylesheet href={sheet}>{ARTICLE}<b>unseen</b>"))


def test_a_full_page_is_not_carried_off_by_its_timer(capture_live, server, text_of):
    away = server.page("<p>Advert")
    assert "tide" in text_of(capture_live(f"{ARTICLE}<script>setTimeout(() => location = '{away}', 2900)</script>"))


def test_a_closed_shadow_root_is_read(capture_live, capture_html, text_of):
    scripted = "<div id=a></div><script>a.attachShadow({ mode: 'closed' }).innerHTML = '<p>Inside'</script>"
    declared = "<div><template shadowrootmode=closed><p>Inside</template></div>"
    assert text_of(capture_live(scripted)) == text_of(capture_html(declared)) == "Inside"


@pytest.mark.parametrize("foreign", [False, True])
def test_a_lazy_content_frame_is_read_in_place(capture_live, server, new_server, text_of, foreign):
    site = new_server() if foreign else server
    inner = site.page(slowly("<p>Framed <a href=/next>link</a>", "text/html", 0.2))
    frame = f"<iframe loading=lazy width=800 height=400 src={inner}></iframe>"
    item = capture_live(f"<p style='height:9000px'>Before </p>{frame}<p> After")
    assert text_of(item) == "Before Framed link After"
    link = next(element for element in unpack(item.snapshots[0]).elements if element.tag == "a")
    assert (link.attrs["href"], link.y > 9000) == (site.origin + "/next", True)


def test_images_and_fonts_stay_unloaded_yet_an_image_keeps_its_space(capture, new_server):
    site = new_server()
    style = "<style>@font-face { font-family: f; src: url(/f.woff2) } p { font-family: f }</style>"
    item = capture(site.page(f"<!doctype html>{style}<p>Text <img src=/a.png alt=Boat width=300 height=200>"))
    image = next(element for element in unpack(item.snapshots[0]).elements if element.tag == "img")
    assert (image.width, image.height) == (300, 200)
    assert not site.hits("/a.png") + site.hits("/f.woff2")


def test_a_sites_assets_are_cached(capture, new_server):
    site = new_server()
    sheet = site.page("p { color: red }", content_type="text/css", headers={"Cache-Control": "max-age=600"})
    for _ in range(6):
        assert capture(site.page(f"<link rel=stylesheet href={sheet}><p>Text")).status == "ok"
    assert len(site.hits(sheet)) <= 2  # the tab may reach its age limit once


def test_a_screenshot_shows_the_whole_page_with_its_images(renderers, new_server):
    site = new_server()
    image = site.page(
        "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='2000'/>", content_type="image/svg+xml"
    )
    target = url_target(site.page(f"<p>Text</p><img src={image}>"))
    item, picture = renderers.run(renderers.get().screenshot(target))
    frame_header = picture.index(b"\xff\xc0")
    assert int.from_bytes(picture[frame_header + 5 : frame_header + 7]) == unpack(item.snapshots[0]).height > 2000


def test_with_scripts_off_a_live_page_runs_none(capture_live, server, text_of):
    page = f"<p>Plain</p><noscript>Fallback</noscript><div id=out></div><script>{FILL}fill()</script>"
    assert "Late words" not in text_of(capture_live(page, scripts=False))
    moved = f"<meta http-equiv=refresh content='0;url={server.page('<p>Arrived')}'>"
    assert text_of(capture_live(moved, scripts=False)) == "Arrived"


def test_a_beacon_is_not_sent_and_the_page_goes_on(capture_live, new_server, text_of):
    counter = new_server()
    script = f"if (navigator.sendBeacon('{counter.page('')}', 'seen')) document.body.append('Counted')"
    assert text_of(capture_live(f"{ARTICLE}<script>{script}</script>")).endswith("Counted")
    assert counter.requests == []


def test_later_scripts_are_asked_for_while_those_in_the_head_load(capture, new_server, text_of):
    site, all_asked = new_server(), threading.Barrier(4)

    def script(handler):
        all_asked.wait(5)
        handler.reply("window.count = (window.count ?? 0) + 1", "text/javascript")

    head = "".join(f"<script {way} src={site.page(script)}></script>" for way in ("", "", "async", "async"))
    page = f"{head}<body onload=\"document.body.append(count + ' scripts')\">"
    assert text_of(capture(site.page(page))) == "4 scripts"
