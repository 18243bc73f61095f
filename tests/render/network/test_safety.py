"""The address rule's wiring between two loopback addresses, isolation, and where credentials go."""

import json
from base64 import b64encode

import pytest

from blocks.errors import BlocksiftError
from blocks.snapshot import unpack
from render.network.address import Permit
from render.network.proxy import Proxy
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target
from render.target import PageError

UNLISTED = "127.0.0.77"
SHOW = (
    "<body><script>document.write(`[${[document.cookie, localStorage.k, sessionStorage.k, name].join('')}]`)</script>"
)


@pytest.mark.parametrize("options", [{}, {"ignore_robots": True}])
def test_a_page_that_leads_to_an_unlisted_private_host_is_refused(capture_all, server, new_server, options):
    inner = new_server(UNLISTED)
    url = inner.page("<p>Secret")
    ways = [
        server.page("", status=302, headers={"Location": url}),
        server.page(f"<script>location = '{url}'</script>"),
        server.page(f"<meta http-equiv=refresh content='0;url={url}'>"),
        url_target(url, listed=False),
    ]
    for item in capture_all(ways, **options):
        assert item.status == "refused"
        assert "--allow-private" in item.error
    assert inner.requests == []


def test_stray_requests_are_dropped(capture_live, new_server, text_of):
    inner = new_server(UNLISTED)
    url = inner.page("<p>Secret")
    by_name = new_server()
    page = f"""<link rel=stylesheet href={url}><script src={url}></script>
        <iframe width=600 height=300 src={url}></iframe>
        <script>new WebSocket("{url}"); new Worker(URL.createObjectURL(new Blob(["fetch('{url}')"])));
        fetch("{by_name.origin.replace("127.0.0.1", "inner.localhost")}").then(() => {{}});
        open("{url}")</script><p>Text"""
    assert text_of(capture_live(page)) == "Text"
    assert inner.requests + by_name.requests == []


def test_a_download_obeys_the_rule(renderers, server, new_server):
    moved = server.page("", status=302, headers={"Location": new_server(UNLISTED).page("x")})
    with pytest.raises(PageError, match="refused"):
        renderers.run(renderers.get().download(moved, listed=True))


def test_a_private_host_opens_by_the_same_list_or_by_the_option(capture, capture_all, server, new_server):
    url = new_server("127.0.0.78").page("<p>Text")
    moved = server.page("", status=302, headers={"Location": url})
    assert [item.status for item in capture_all([moved, url])] == ["ok", "ok"]
    assert capture(moved).status == "refused"
    assert capture(moved, allow_private=True).status == "ok"


def test_a_redirect_to_a_file_is_refused(capture, server, tmp_path):
    assert capture(server.page("", status=302, headers={"Location": tmp_path.as_uri()})).status == "refused"


def test_nothing_that_a_page_stores_reaches_the_next(capture, server, text_of):
    store = "document.cookie = 'a=1'; localStorage.k = sessionStorage.k = name = 'x'"
    capture(server.page(f"<script>{store}; onpagehide = () => {{ {store} }}</script>", headers={"Set-Cookie": "b=2"}))
    assert text_of(capture(server.page(SHOW))) == "[]"


def test_headers_and_login_go_only_to_their_site(capture_all, new_server, tmp_path, text_of):
    home, other = new_server(), new_server("127.0.0.79")
    cookie = {"name": "id", "value": "me", "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "Lax"}
    origin = {"origin": home.origin, "localStorage": [{"name": "k", "value": "+token"}]}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": [origin]}))
    away = other.page(SHOW)
    urls = [
        home.page(f"<script src={home.page('')}></script><script src={other.page('')}></script>{SHOW}"),
        home.page("", status=302, headers={"Location": away}),
        home.page(SHOW),
    ]
    options = {"headers": {"X-Key": "k"}, "storage_state": tmp_path / "state.json", "allow_private": True}
    assert [text_of(item) for item in capture_all(urls, **options)] == ["[id=me+token]", "[]", "[id=me+token]"]
    assert {request.headers["X-Key"] for request in home.requests} == {"k"}
    assert {(request.headers["X-Key"], request.headers["Cookie"]) for request in other.requests} == {(None, None)}


def test_a_bad_storage_state_is_named(tmp_path):
    (tmp_path / "state.json").write_text("[]")
    with pytest.raises(BlocksiftError, match="is no Playwright storage state"):
        Renderer(RenderOptions(storage_state=tmp_path / "state.json"))


def test_an_http_proxy_gets_every_request_and_alone_gets_its_credentials(capture, new_server, text_of):
    proxy, site = new_server(), new_server()
    proxy.route(f"{site.origin}/a", "<p>Via<script src=/b.js></script>")
    proxy.route(f"{site.origin}/b.js", "document.write(' proxy')", "text/javascript")
    proxy.route(f"{site.origin}/shut", "", status=407)
    options = {"proxy": proxy.origin.replace("//", "//me:s%40cret@")}
    assert text_of(capture(f"{site.origin}/a", **options)) == "Via proxy"
    assert {r.headers["Proxy-Authorization"] for r in proxy.requests} == {"Basic " + b64encode(b"me:s@cret").decode()}
    shut = capture(f"{site.origin}/shut", **options)
    assert (shut.status, "407" in shut.error, "cret" in repr(shut)) == ("network_error", True, False)
    tunnel = capture(site.origin.replace("http", "https"), **options)
    assert (tunnel.status, "the proxy answered HTTP 501" in tunnel.error) == ("network_error", True)
    assert site.requests == []


def test_a_socks_proxy_is_used(capture, renderers, server, text_of):
    socks = Proxy(None)
    socks.begin(Permit({"127.0.0.1"}))
    options = {"proxy": renderers.run(socks.start()), "allow_private": True}
    assert text_of(capture(server.page("<p>Text"), **options)) == "Text"
    assert capture(server.origin.replace("127.0.0.1", UNLISTED), **options).status == "network_error"
    assert [host for host, _ in socks.failures] == [UNLISTED]


def test_secret_parameters_are_sent_and_not_kept(capture, new_server, text_of):
    site, query = new_server(), "?id=1&access_token=Hush1Hush&signature=Hush2Hush"
    end = site.page(f"<a href='/next{query}'>Next</a><pre>GET /me?access_token=EXAMPLE1</pre>")
    item = capture(site.page("", status=302, headers={"Location": end + query}) + query)
    assert "GET /me?access_token=EXAMPLE1" in text_of(item)
    assert len(site.hits(end + query)) == 1
    assert "Hush" not in repr((item.url, item.final_url, unpack(item.snapshots[0])))
