"""Saved pages: what they are given, what they cannot reach, and how bytes become text, live pages' too."""

import pytest
from playwright.async_api import async_playwright

from blocks.snapshot import unpack
from render.browser.install import find_browser
from render.target import Resource, SavedPage, Target
from render.visit.open_page import capture_page, capture_page_async

XHTML = "http://www.w3.org/1999/xhtml"
TEXTS = {
    "gbk": "港口的潮汐表每年印一次。",
    "big5": "港口的潮汐表每年印製一次。",
    "shift_jis": "港の潮汐表は年に一度刷られる。",
}


def saved(html, files=None, url="https://a.test/dir/page", **fields):
    def find(wanted):
        body = (files or {}).get(wanted)
        return body and Resource("text/css" if wanted.endswith(".css") else "text/html", body.encode())

    return Target(url, open=lambda: SavedPage(url, Resource("text/html", html.encode()), find, **fields))


def last_font_size(item):
    snapshot = unpack(item.snapshots[0])
    return snapshot.styles[snapshot.elements[-1].style].font_size


@pytest.mark.parametrize("resaved", [False, True], ids=["as declared", "re-saved as UTF-8"])
@pytest.mark.parametrize("charset", TEXTS)
def test_encodings(capture, capture_html, server, text_of, charset, resaved):
    page = f"<meta charset={charset}><p>{TEXTS[charset]}".encode("utf-8" if resaved else charset)
    assert text_of(capture_html(page)) == TEXTS[charset]
    if not resaved:  # a live page is decoded as in any reader's browser
        assert text_of(capture(server.page(page, content_type="text/html"))) == TEXTS[charset]
        assert text_of(capture(server.page(page, content_type=f"text/html; charset={charset}"))) == TEXTS[charset]


@pytest.mark.parametrize("use", ["<link rel=stylesheet href=s.css>", "<style>@import 's.css';</style>"])
def test_each_page_gets_its_own_stylesheet_though_the_address_is_the_same(capture, use):
    page = f"<!doctype html>{use}<p>Text"
    sheets = [f"p {{ font-size: {size}px }}" if size else None for size in (20, 30, None, 20, 20)]
    sizes = [last_font_size(capture(saved(page, {"https://a.test/dir/s.css": sheet}))) for sheet in sheets]
    assert sizes == [20, 30, 16, 20, 20]


def test_nothing_of_one_page_reaches_the_next(capture):
    probe = saved("<!doctype html><p>Text <a href=x>link</a><table><td>cell</table>")
    before = capture(probe).snapshots
    policy = "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">"
    capture(
        saved(f"<html lang=fr><base href=//b.test/>{policy}<style>p {{ color: red }}</style><p style=height:9999px>x")
    )
    assert capture(probe).snapshots == before


@pytest.mark.parametrize("url", ["https://a.test/dir/page", "file:///saved/dir/page"])
def test_a_pages_own_base_and_policy(capture, url):
    head = "<base href=sub/><meta http-equiv=Content-Security-Policy content=\"style-src 'none'\">"
    folder = url.replace("page", "sub/")
    page = f"{head}<link rel=stylesheet href=s.css><p>Text"
    item = capture(saved(page, {folder + "s.css": "p { font-size: 20px }"}, url))
    snapshot = unpack(item.snapshots[0])
    assert (last_font_size(item), snapshot.url, snapshot.base) == (20, url, folder)


def test_a_saved_frame_is_read(capture, text_of):
    page = "<iframe src=inner width=600 height=300></iframe>"
    assert text_of(capture(saved(page, {"https://a.test/dir/inner": "<p>框架里的字"}))) == "框架里的字"


@pytest.mark.parametrize("options", [{}, {"scripts": True}])
def test_a_saved_page_reaches_no_network_and_no_file(capture, new_server, tmp_path, text_of, options):
    site = new_server()
    (tmp_path / "notes.html").write_text("private")
    url = site.page("remote")
    page = f"""<meta http-equiv=refresh content="0;url={url}"><link rel=stylesheet href={url}><p>Kept</p>
        <iframe width=600 height=300 src={url}></iframe><object data={url}></object><img src={url}>
        <iframe width=600 height=300 src={(tmp_path / "notes.html").as_uri()}></iframe>
        <script>fetch("{url}"); new WebSocket("{url}"); document.body.append("ran")</script>"""
    item = capture(saved(page, url=(tmp_path / "page.html").as_uri()), **options)
    assert text_of(item) == ("Kept ran" if options else "Kept")
    assert site.requests == []


@pytest.mark.parametrize("url", ["https://a.test/dir/page", "file:///saved/dir/page"])
def test_a_page_and_a_stylesheet_of_many_megabytes(capture, text_of, url):
    page = f"<link rel=stylesheet href=s.css><p>港口<!--{'x' * (40 << 20)}-->"
    sheet = f"/*{'x' * (3 << 20)}*/ p {{ font-size: 20px }}"
    item = capture(saved(page, {url.replace("page", "s.css"): sheet}, url))
    assert (text_of(item), last_font_size(item), unpack(item.snapshots[0]).base) == ("港口", 20, url)


def test_an_archived_status_counts(capture):
    assert [capture(saved("<p>x", http_status=code)).status for code in (200, 404, 500)] == ["ok", "gone", "http_error"]


def test_a_users_own_async_page(renderers, server, text_of):
    async def read():
        async with async_playwright() as playwright:
            own = await (await playwright.chromium.launch(executable_path=find_browser())).new_page()
            await own.goto(server.page("<p>Text"))
            return await capture_page_async(own)

    item = renderers.run(read())
    assert (text_of(item), item.http_status) == ("Text", 200)


def test_a_users_own_page_is_read_as_it_stands(page, text_of):
    page.set_content("<details><summary>More </summary>Inside</details><script>JSON.stringify = null</script>")
    before = page.content()
    assert text_of(capture_page(page)) == "More Inside"
    assert page.content() == before


def test_an_icon_from_another_file_does_not_hold_a_saved_page(capture):
    item = capture(saved('<svg><use href="/icons.svg#menu"></use></svg><p>Tides</p>'), timeout_s=20)
    assert (item.status, unpack(item.snapshots[0]).text(0)) == ("ok", "Tides")


@pytest.mark.parametrize(
    "setting",
    [
        '<meta name="color-scheme" content="dark">',
        '<body bgcolor="black" LINK="white" vlink="white">',
        '<body bgcolor="black" text="white">',
        "<meta http-equiv=Content-Language content=tr>",
        "<meta http-equiv=Default-Style content=night>",
        "<style title=night></style>",
        '<link title="night" rel="stylesheet" href="night.css">',
    ],
)
def test_a_pages_settings_do_not_outlive_it(capture, text_of, setting):
    rules = "<style title=day>b { display: none }</style><style>:lang(tr) { display: none }</style>"
    probe = saved(f'{rules}<p style="background: white">Day <a href=x>link</a><b>hidden</b><table><td>cell</table>')
    before = capture(probe, concurrency=1)
    capture(saved(f"{setting}<p>Night", {"https://a.test/dir/night.css": "p { margin: 0 }"}), concurrency=1)
    assert capture(probe, concurrency=1).snapshots == before.snapshots
    assert "Day link" in text_of(before) and "hidden" not in text_of(before)


@pytest.mark.parametrize("doctype", ["<!doctype html>", ""], ids=["standard", "quirks"])
@pytest.mark.parametrize(
    ("rules", "attributes"),
    [
        ("", ""),
        ("", 'width=560 height="315px" frameborder=0'),
        ("", 'width="100%" height=90 style="height: 40px"'),
        ("", "hidden"),
        ("", "align=left width=400 height=10"),
        ("div iframe { position: absolute }", "height=400"),
        (".tall { display: block; height: 700px; border: 0 }", "class=tall height=20"),
    ],
)
def test_a_frame_that_was_not_saved_takes_the_room_of_a_real_one(capture, doctype, rules, attributes):
    def below(source):
        page = f"{doctype}<style>{rules}</style><div>Above<iframe {source} {attributes}></iframe></div>"
        snapshot = unpack(capture(saved(f"{page}<div><b style='background: yellow'>Below</b></div>")).snapshots[0])
        return snapshot.elements[-1].x, snapshot.elements[-1].y

    assert below("src=//b.test/player") == below("srcdoc=' '")


@pytest.mark.parametrize("doctype", ["<!doctype html>", ""], ids=["standard", "quirks"])
def test_an_image_is_laid_out_alike_whatever_the_tab_has_shown_before(capture, doctype):
    forms = ["src={}", "src={} width=300", "src={} alt='' height=40", "src={} style=display:block", "srcset={}"]
    images = [f"<p>Text<img {form.format(f'{len(doctype)}-{n}.png')}>" for n, form in enumerate(forms)]
    first, second = (unpack(capture(saved(doctype + "".join(images))).snapshots[0]).elements for _ in range(2))
    assert first == second and sum(element.tag == "img" for element in first) == len(forms)


def test_a_frame_that_was_not_saved_parts_words_and_stays_a_sign_of_a_wall(capture, text_of):
    item = capture(saved("<p>Before<iframe src=https://b.test/captcha>Your browser is old</iframe>after"))
    snapshot = unpack(item.snapshots[0])
    assert [element.tag for element in snapshot.elements[-2:]] == ["p", "br"]
    assert (snapshot.elements[-2].children[::2], snapshot.widgets) == (["Before", "after"], ["https://b.test/captcha"])


@pytest.mark.parametrize("tag", ["xmp", "plaintext"])
def test_markup_that_a_page_shows_as_text_is_left_alone(capture, text_of, tag):
    sample = "<link rel=stylesheet href=a.css><iframe src=b></iframe>"
    assert text_of(capture(saved(f"<{tag}>{sample}"))) == sample


@pytest.mark.parametrize(
    "decoy",
    [
        "<script>let tag = '<base href=/elsewhere/>'</script>",
        "<!-- <base href=/elsewhere/> -->",
        "<template><base href=/elsewhere/></template>",
        "<meta name=example content='<base href=/elsewhere/>'>",
    ],
)
def test_addresses_are_read_as_the_browser_reads_them(capture, decoy):
    page = f"{decoy}<link title='a > b' rel=stylesheet href='s.css?a=1&copy=2&amp;b.css'><p>Text"
    item = capture(saved(page, {"https://a.test/dir/s.css?a=1&copy=2&b.css": "p { font-size: 20px }"}))
    assert (last_font_size(item), unpack(item.snapshots[0]).base) == (20, "https://a.test/dir/page")


@pytest.mark.parametrize("page", ["", "<!-- <link ", "<link \0 rel=\0>", "<iframe src=a" * 20_000], ids=range(4))
def test_broken_markup_is_read(capture, text_of, page):
    assert text_of(capture(saved(page))) == ""


def test_an_xhtml_page_stays_although_it_refreshes(capture, text_of):
    head = '<head><meta http-equiv="refresh" content="0; url=other"/></head>'
    page = Resource("application/xhtml+xml", f'<html xmlns="{XHTML}">{head}<body><p>Text</p></body></html>'.encode())
    assert (
        text_of(capture(Target("https://a.test/", open=lambda: SavedPage("https://a.test/", page, {}.get)))) == "Text"
    )
