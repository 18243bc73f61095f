"""With a login, a press sends nothing but GET and HEAD."""

import json
import time
from base64 import b64encode
from hashlib import sha1

import pytest

from render.browser import chromium
from render.browser.switches import switches
from tests.render.visit.test_arrival import OTHER, page

REST = " ".join(OTHER)
SHOW = "(text) => { out.innerHTML = `<p>${text}</p>`; b.remove() }"
POST = "fetch(`${origin}/spend`, { method: 'POST' })"
HELD_BACK = 'login: "Read the full article" tried to send more than a GET, which is not allowed with a login'


@pytest.fixture(scope="module")
def login(tmp_path_factory):
    path = tmp_path_factory.mktemp("login") / "state.json"
    path.write_text(json.dumps({"cookies": [{"name": "id", "value": "secret", "domain": "127.0.0.73", "path": "/"}]}))
    return {"storage_state": path, "allow_private": True}


@pytest.fixture
def site(new_server):
    site = new_server("127.0.0.73")
    site.route("/spend", REST, headers={"Access-Control-Allow-Origin": "*"})
    site.route("/rest", REST)
    return site


def article(site, on_press, before=""):
    script = f"const show = {SHOW}; {before}; b.onclick = () => {{ {on_press} }}"
    return site.page(page(script, after="<div id=out><hr></div><button id=b>Read the full article</button>"))


def worker(source):
    return f"new Worker(URL.createObjectURL(new Blob([{json.dumps(source)}])))"


WRITES = {
    "fetch": (f"{POST}.then((r) => r.text()).then(show)", ""),
    "error shown": (f"{POST}.then(show, () => show('That did not work. '.repeat(9)))", ""),
    "answer unread": (POST, ""),
    "request object": ("fetch(new Request('/spend', { method: 'DELETE' })).then(show)", ""),
    "options": ("fetch('/spend', { method: 'OPTIONS' }).then(show)", ""),
    "keepalive": ("fetch('/spend', { method: 'POST', keepalive: true })", ""),
    "xhr": ("const x = new XMLHttpRequest(); x.open('post', '/spend'); x.onload = show; x.send()", ""),
    "blocking xhr": ("const x = new XMLHttpRequest(); x.open('POST', '/spend', false); x.send()", ""),
    "delayed": (f"setTimeout(() => {POST}, 2000)", ""),
    "form into a frame": (
        "t.HTMLFormElement.prototype.submit.call(document.forms[0])",  # the page's own `submit` is hooked
        "out.innerHTML = '<iframe name=t></iframe><form action=/spend method=post target=t>'",
    ),
}


@pytest.mark.parametrize("way", WRITES)
def test_a_write_is_not_sent_and_the_document_says_so(capture, site, login, way):
    site.RequestHandlerClass = type("Any", (site.RequestHandlerClass,), {"do_DELETE": note, "do_OPTIONS": note})
    item = capture(article(site, *WRITES[way]), **login)
    assert not site.hits("/spend")
    assert item.incomplete == HELD_BACK


def note(handler):
    handler.do_GET()


def signal(site):
    """A page that awaits /wait goes on only once /signal has been asked for, by a worker or a frame."""

    def wait(handler):
        until(lambda: len(site.hits("/signal")) >= len(site.hits("/wait")))
        handler.reply("")

    site.route("/wait", wait)
    return "fetch('/wait').then(() => {})"


@pytest.mark.parametrize("sender", ["worker", "new worker", "frame", "frame's worker", "nested frame"])
def test_no_worker_or_frame_writes_for_a_press(capture, site, new_server, login, sender):
    other, wait = new_server("127.0.0.74"), signal(site)
    tell = f"fetch('{site.origin}/signal', {{ mode: 'no-cors' }})"
    write = f"fetch('{site.origin}/spend', {{ method: 'POST' }}).finally(() => {tell})"
    listener = f"onmessage = () => {write}; {tell}"

    def framed(host, script):
        url = host.page(f"<body><script>{script}</script>")
        element = f"Object.assign(document.createElement('iframe'), {{ src: '{url}' }})"
        return f"document.body.appendChild({element}).contentWindow"

    def passing_to(receiver):
        return f"const to = {receiver}; onmessage = () => to.postMessage(1, to.window ? '*' : [])"

    receiver = {
        "worker": worker(listener),
        "new worker": worker(tell),
        "frame": framed(other, listener),
        "frame's worker": framed(other, passing_to(worker(listener))),
        "nested frame": framed(other, passing_to(framed(site, listener))),
    }[sender]
    press = worker(write) if sender == "new worker" else "to.postMessage(1, to.window ? '*' : [])"
    item = capture(article(site, f"{press}; {wait}", f"const to = {receiver}; {wait}"), **login)
    assert (len(site.hits("/signal")), site.hits("/spend"), item.incomplete) == (2, [], HELD_BACK)


def websocket(site, messages):
    def accept(handler):
        digest = sha1(f"{handler.headers['Sec-WebSocket-Key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        fields = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": b64encode(digest).decode()}
        handler.reply("", None, 101, {**fields, "Content-Length": None})
        while len(head := handler.rfile.read(6)) == 6:
            data = handler.rfile.read(head[1] & 127)
            messages.append(bytes(byte ^ head[2 + at % 4] for at, byte in enumerate(data)))

    return site.route("/socket", accept).replace("http", "ws")


@pytest.mark.parametrize("in_worker", [False, True], ids=["page", "worker"])
@pytest.mark.parametrize("logged_in", [True, False])
def test_a_websocket_carries_no_message_after_a_press(capture, site, login, in_worker, logged_in):
    messages, wait = [], signal(site)
    url = websocket(site, messages)
    talk = f"""const socket = new WebSocket('{url}');
        const say = (text) => {{ socket.send(text); fetch('{site.origin}/signal') }};
        socket.onopen = () => say('hello'); onmessage = () => say('spend')"""
    before = f"const to = {worker(talk)}" if in_worker else f"const to = window; {talk}"
    options = login if logged_in else {}
    item = capture(article(site, f"to.postMessage(1); {wait}", f"{before}; {wait}"), **options)
    assert (b"hello" in messages, b"spend" in messages) == (True, not logged_in)
    assert item.incomplete == (HELD_BACK if logged_in else None)


def test_a_write_that_is_put_off_does_not_go_out_during_the_next_page(capture, site, login):
    """The worker writes as soon as its request is answered, which is when the next page is asked for."""
    site.route("/later", lambda handler: (until(lambda: site.hits("/next")), handler.reply("")))
    site.route("/next", lambda handler: (time.sleep(0.5), handler.reply(page(""))))
    late = f"fetch('{site.origin}/later').finally(() => fetch('{site.origin}/spend', {{ method: 'POST' }}))"
    capture(article(site, f"{worker(late)}; fetchLater('/spend', {{ method: 'POST' }})"), **login)
    assert capture(f"{site.origin}/next", **login).status == "ok" and not site.hits("/spend")


def until(condition):
    deadline = time.monotonic() + 4
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)


@pytest.mark.parametrize("report", ["", "navigator.sendBeacon('/spend')", POST], ids=["alone", "beacon", "analytics"])
def test_a_press_that_only_reads_gives_a_whole_document(capture, site, login, text_of, report):
    item = capture(article(site, f"{report}; fetch('/rest').then((r) => r.text()).then(show)"), **login)
    assert (REST in text_of(item), item.incomplete, site.hits("/spend")) == (True, None, [])
    assert site.hits("/rest")[0].headers["Cookie"] == "id=secret"


def test_a_get_that_needs_a_preflight_is_sent(capture, site, new_server, login, text_of):
    api = new_server("127.0.0.73")
    api.RequestHandlerClass = type("Any", (api.RequestHandlerClass,), {"do_OPTIONS": note})
    url = api.route("/rest", REST, headers={"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"})
    press = f"fetch('{url}', {{ headers: {{ 'X-Page': 2 }} }}).then((r) => r.text()).then(show)"
    item = capture(article(site, press), **login)
    assert (REST in text_of(item), item.incomplete) == (True, None)


def test_what_a_page_posts_by_itself_is_sent_even_after_another_page_was_pressed(capture, site, login, text_of):
    capture(article(site, POST), **login)
    item = capture(article(site, "", f"{POST}.then((r) => r.text()).then(show)"), **login)
    assert (REST in text_of(item), item.incomplete, len(site.hits("/spend"))) == (True, None, 1)


@pytest.mark.parametrize(
    ("password", "headers", "is_login"),
    [
        ("", {}, False),
        ("", {"Accept-Language": "de"}, False),
        ("", {"Authorization": "Bearer secret"}, True),
        ("", {"Cookie": "id=secret"}, True),
        ("", {"X-Api-Key": "secret"}, True),
        ("user:secret@", {}, True),
    ],
)
def test_headers_and_passwords_are_logins_too(capture, site, text_of, password, headers, is_login):
    url = article(site, *WRITES["fetch"]).replace("//", f"//{password}")
    item = capture(url, headers=headers)
    assert (bool(site.hits("/spend")), REST in text_of(item)) == (not is_login, not is_login)
    assert item.incomplete == (HELD_BACK if is_login else None)


def test_nothing_is_written_over_tls(capture, renderers, tls_server, login, tmp_path, monkeypatch):
    monkeypatch.setattr(chromium, "switches", lambda *how: [*switches(*how), "--ignore-certificate-errors"])
    site, messages = tls_server, []
    wait = signal(site)
    talk = f"""const socket = new WebSocket('{websocket(site, messages).replace("ws", "wss")}');
        socket.onopen = () => {{ socket.send('hello'); fetch('/signal') }}; {wait}"""
    url = article(site, f"socket.send('spend'); {POST}", talk).replace("http", "https")
    (tmp_path / "state").write_text(login["storage_state"].read_text().replace("127.0.0.73", "127.0.0.1"))
    item = capture(url, storage_state=tmp_path / "state")
    renderers.close(keep="")
    assert (messages, site.hits("/spend"), item.incomplete) == ([b"hello"], [], HELD_BACK)
