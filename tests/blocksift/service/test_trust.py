"""What a caller cannot do: reach files or private addresses, call from a web page, or see what another fetched."""

import base64

import pytest

from tests.blocksift.service.running import running
from tests.blocksift.sites import CHOSEN, article, run

TOKEN = "a-token-for-this-test"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
CACHED = {"Cache-Control": "private, max-age=600"}


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """No private addresses, a token, and scripts even in the HTML that is sent."""
    arguments = ["--scripts", "on", "--timeout", "120", *CHOSEN]
    with running(tmp_path_factory.mktemp("strict"), *arguments, BLOCKSIFT_TOKEN=TOKEN) as started:
        yield started


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_naming_a_private_address_gives_no_consent(strict, new_server, host):
    site = new_server()
    url = site.page(article("alder")).replace("127.0.0.1", host)
    assert strict.get(url, BEARER).problem == (403, "refused")
    assert site.requests == []


def test_a_url_is_never_a_file(service, tmp_path):
    saved = tmp_path / "saved.html"
    saved.write_text(article("saved"))
    for url in (saved.as_uri(), str(saved), "service.log", "-", f"view-source:{saved.as_uri()}", "data:text/html,a"):
        assert service.get(url).problem == (400, "invalid_url")
    assert service.post(html=article("beech"), url=saved.as_uri()).problem == (400, "invalid_url")


@pytest.mark.parametrize("name", ["service", "strict"])
def test_html_reaches_no_network_and_no_file(name, request, new_server, tmp_path):
    site, saved = new_server(), tmp_path / "saved.html"
    saved.write_text(article("saved"))
    url = site.page(article("live"))
    loads = "".join(
        f"""<link rel=stylesheet href="{each}"><iframe width=800 height=600 src="{each}"></iframe><img src="{each}">
        <script src="{each}"></script><script>fetch("{each}")</script>"""
        for each in (url, saved.as_uri(), saved)
    )
    headers = BEARER | {"Content-Type": "text/html"}
    page = article("cedar", extra=loads, head=f'<link rel="next" href="{url}?page=2">')
    text = request.getfixturevalue(name).call("POST", f"/extract?url={url}", page, headers).json["text"]
    assert "the cedar of" in text and "the saved of" not in text and "the live of" not in text
    assert site.requests == []


@pytest.mark.parametrize("path", ["/extract", "/mcp", "/health"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test:8000"},
        {"Host": "localhost.rebound.test"},
        {"Host": "rebound.test@localhost"},
        {"Origin": "https://site.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_a_web_page_cannot_call_the_service(service, path, headers):
    assert service.call("POST", path, "{}", headers).problem == (403, "forbidden")


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:1"])
def test_a_local_program_can(service, host):
    assert service.call("GET", "/health", headers={"Host": host, "Origin": f"http://{host}"}).json["status"] == "ok"


def test_with_a_token_only_health_is_open(strict):
    for given in ("", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é"):
        for path in ("/extract", "/mcp", "/openapi.json"):
            assert strict.call("POST", path, "{}", {"Authorization": given}).problem == (401, "unauthorized")
    assert strict.call("GET", "/health").code == strict.call("GET", "/openapi.json", headers=BEARER).code == 200


def test_a_token_is_enough_behind_a_reverse_proxy(strict):
    forwarded = {"Host": "reader.example.test", "Origin": "https://reader.example.test"}
    assert strict.call("GET", "/openapi.json", headers=forwarded | BEARER).code == 200
    assert strict.call("GET", "/openapi.json", headers=forwarded).problem == (401, "unauthorized")


def test_another_address_than_loopback_needs_a_token(tmp_path, monkeypatch):
    monkeypatch.setenv("BLOCKSIFT_TOKEN", " ")
    done = run(tmp_path, "serve", "--host", "0.0.0.0", "--port", "0")
    assert done.returncode == 1 and "set BLOCKSIFT_TOKEN" in done.stderr


def greeting(handler, header):
    return f"Signed in as {handler.headers.get(header) or 'nobody'}."


def test_no_caller_gets_anothers_cookies_or_the_pages_cached_with_them(service, new_server):
    site = new_server()
    account = site.route("/account", lambda h: h.reply(article("own", ending=greeting(h, "Cookie")), headers=CACHED))
    login = site.route("/login", "", status=302, headers={"Set-Cookie": "user=ann", "Location": "/account"})
    assert "Signed in as user=ann" in service.get(login).json["text"]
    assert "Signed in as nobody" in service.get(account).json["text"]


@pytest.mark.parametrize("by_redirect", [False, True])
def test_no_caller_gets_anothers_http_login(service, new_server, by_redirect):
    site, login = new_server(), f"Basic {base64.b64encode(b'ann:secret').decode()}"

    def members_only(handler):
        if handler.headers.get("Authorization") == login:
            return handler.reply(article("own"))
        return handler.reply("", status=401, headers={"WWW-Authenticate": 'Basic realm="members"'})

    first = site.page(members_only).replace("//", "//ann:secret@")
    reply = service.get(site.page("", status=302, headers={"Location": first}) if by_redirect else first)
    assert reply.code == 200 and "secret" not in reply.text
    assert service.get(site.page(members_only)).json["error"]["http_status"] == 401


@pytest.mark.parametrize(
    "load",
    [
        "fetch('/me', {headers: {'X-User': user}}).then(reply => reply.text()).then(show)",
        "document.cookie = user; document.write('<script src=/me.js></' + 'script>')",
    ],
    ids=["header", "cookie"],
)
def test_no_caller_gets_what_a_script_fetched_for_another(service, new_server, load):
    site = new_server()
    site.route("/me", lambda h: h.reply(greeting(h, "X-User"), "text/plain", headers=CACHED))
    site.route("/me.js", lambda h: h.reply(f"show('{greeting(h, 'Cookie')}')", "text/javascript", headers=CACHED))
    script = f"const user = location.search.slice(1), show = text => who.textContent = text; {load}"
    url = site.route("/app", article("own", extra=f"<p id=who></p><script>{script}</script>"))
    assert "Signed in as ann" in service.get(f"{url}?ann").json["text"]
    assert "Signed in as nobody" in service.get(url).json["text"]


def test_a_page_finds_nothing_of_the_one_before_it_in_its_tab(service, new_server):
    site = new_server()
    leave = "<script>localStorage.user = sessionStorage.user = name = 'ann'</script>"
    for _ in range(3):
        assert service.get(site.page(article("first", extra=leave))).code == 200
    look = "found.textContent = `Found: ${[localStorage.user, sessionStorage.user, name, document.referrer].join('')}.`"
    second = article(
        "second",
        extra=f"<p id=found></p><script>{look}; if (history.length > 2) found.append(' It can go back.')</script>",
    )
    text = service.get(site.page(second)).json["text"]
    assert "Found: ." in text and "go back" not in text


def test_a_page_that_is_asked_for_again_is_fetched_again(service, new_server):
    site = new_server()
    for name in ("damson", "elder"):
        assert service.get(site.route("/news", article(name), headers=CACHED)).json["title"] == f"On {name}"


def test_no_caller_gets_a_script_that_was_cached_for_another(service, new_server):
    site = new_server()

    def script(handler):
        user = handler.headers["Referer"].partition("?")[2]
        handler.reply(f"who.textContent = 'Signed in as {user}.'", "text/javascript", headers=CACHED)

    site.route("/me.js", script)
    for user in ("ann", "bob", "cyd"):
        url = site.page(article("own", extra="<p id=who></p><script src=/me.js></script>"))
        assert f"Signed in as {user}." in service.get(f"{url}?{user}").json["text"]


def test_no_caller_finds_anothers_storage_bucket(service, new_server):
    site = new_server()
    # The request for /pause gives the promises time.
    script = """navigator.storageBuckets.keys().then(async names => {
        await navigator.storageBuckets.open('ann'); found.textContent = `Buckets found: ${names.length}.` })"""
    site.route("/pause", lambda handler: site.closing.wait(0.5) or handler.reply("", "text/javascript"))
    page = article("own", extra=f"<p id=found></p><script>{script}</script><script src=/pause></script>")
    for _ in range(3):
        assert "Buckets found: 0." in service.get(site.page(page)).json["text"]
