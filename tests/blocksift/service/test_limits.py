"""The service under load, and when callers, sites, the browser or the operator cut things short."""

import asyncio
import gzip
import json
import signal
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import pairwise

import psutil
import pytest
import uvicorn
from mcp import Client

from blocksift.service import limits
from blocksift.service.payloads import MAX_URLS
from blocksift.service.queue import MAX_HOST_PAGES, MAX_PAGES
from tests.blocksift.service.running import OPEN, held_page, running
from tests.blocksift.service.test_mcp import stdio
from tests.blocksift.sites import PATIENCE_S, alive, article, descendants, until


def test_a_large_body_is_refused_whether_or_not_it_declares_its_size(service):
    declared = service.call("POST", "/extract", headers={"Content-Length": str(limits.MAX_BODY_BYTES + 1)})
    streamed = service.call("POST", "/extract", iter([b" " * limits.MAX_BODY_BYTES, b" "]))
    assert declared.problem == streamed.problem == (413, "request_too_large")
    assert service.post(urls=["no url"] * (MAX_URLS + 1)).code == 400


@pytest.mark.parametrize("declared", [{"Content-Encoding": "gzip"}, {}], ids=["declared", "undeclared"])
def test_a_gzipped_body_is_read_and_bounded(service, declared):
    def send(body, **headers):
        return service.call("POST", "/extract", body, declared | headers)

    page = article("alder")
    assert send(gzip.compress(page.encode()), **{"Content-Type": "text/html"}).json["title"] == "On alder"
    assert send(gzip.compress(json.dumps({"html": page}).encode())).json["title"] == "On alder"
    assert send(gzip.compress(page.encode())[:-20]).problem == (400, "invalid_request")
    assert send(gzip.compress(bytes(limits.MAX_BODY_BYTES + 1))).problem == (413, "request_too_large")
    assert send(b"abc", **{"Content-Encoding": "br"}).problem == (415, "unsupported_encoding")


@pytest.mark.parametrize("pack", [zlib.compress, lambda data: gzip.compress(gzip.compress(data))])
def test_a_body_that_is_packed_otherwise_is_no_document(service, pack):
    answer = service.call("POST", "/extract", pack(article("alder").encode()), {"Content-Type": "text/html"})
    assert answer.problem[1] == "not_html"


def test_a_request_for_many_slow_pages_holds_up_no_other(service, new_server):
    sites = [new_server() for _ in range(5)]
    slow = [held_page(site, "") for site in sites]
    with service.begin("/extract", {"urls": [url for url, _ in slow] * (MAX_URLS // len(slow))}):
        until(lambda: any(site.hits(url) for site, (url, _) in zip(sites, slow, strict=True)))
        assert service.get(new_server().page(article("alder"))).code == 200
        assert service.pages() == MAX_URLS
    until(lambda: service.pages() == 0)
    for _, release in slow:
        release.set()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("way", ["http", "stdio"])
def test_a_cancelled_mcp_call_frees_its_tab(service, new_server, way, mode):
    site, freed = new_server(), []
    url = site.page(lambda handler: freed.append(handler.rfile.read()))  # returns when the browser hangs up

    async def cancel():
        async with Client(f"{service.origin}/mcp" if way == "http" else stdio(*OPEN), mode=mode) as client:
            call = asyncio.create_task(client.call_tool("read_page", {"url": url}))
            await asyncio.to_thread(until, lambda: site.hits(url))
            call.cancel()
            await asyncio.to_thread(until, lambda: freed and service.pages() == 0)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, cancel()).result()


def test_an_mcp_call_is_cancelled_only_by_its_own_session(service, new_server):
    site = new_server()
    url, release = held_page(site, article("alder"))

    def send(session, method, **fields):
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        body = json.dumps({"jsonrpc": "2.0", "method": method, **fields})
        return service.call("POST", "/mcp", body, headers | {"Mcp-Session-Id": session})

    with ThreadPoolExecutor(1) as caller:
        reply = caller.submit(send, "ann", "tools/call", id=1, params={"name": "read_page", "arguments": {"url": url}})
        until(lambda: site.hits(url))
        assert send("bob", "notifications/cancelled", params={"requestId": 1}).code == 202
        release.set()
        assert "On alder" in reply.result().text


def test_a_slow_page_times_out(service, new_server):
    url, release = held_page(new_server(), "")
    assert service.get(url, timeout=1).problem == (504, "timeout")
    release.set()


def test_a_slow_host_fills_only_its_share_and_a_full_queue_refuses(service, new_server):
    slow = [held_page(new_server(), "") for _ in range(MAX_PAGES // MAX_HOST_PAGES)]
    quick = new_server().page(article("alder"))
    with ExitStack() as callers:

        def fill(url):
            before = service.pages()
            for _ in range(2):
                callers.enter_context(service.begin("/extract", {"urls": [url] * (MAX_HOST_PAGES // 2)}))
            until(lambda: service.pages() == before + MAX_HOST_PAGES)

        fill(slow[0][0])
        refused = service.get(slow[0][0])
        assert refused.problem == (429, "busy") and refused.headers["Retry-After"]
        assert service.get(quick).code == 200
        for url, _ in slow[1:]:
            fill(url)
        assert service.get(quick).problem == (429, "busy")
    until(lambda: service.pages() == 0)
    assert service.get(quick).code == 200
    for _, release in slow:
        release.set()


@pytest.mark.parametrize("path", ["/extract", "/mcp"])
def test_a_dropped_connection_frees_its_tab(service, new_server, path):
    site, freed = new_server(), []
    url = site.page(lambda handler: freed.append(handler.rfile.read()))  # returns when the browser hangs up
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "read_page", "arguments": {"url": url}},
    }
    accept = "Accept: application/json, text/event-stream\r\n"
    with service.begin(path, call if path == "/mcp" else {"url": url}, accept):
        until(lambda: site.hits(url))
    until(lambda: freed and service.pages() == 0)


def test_selectors_that_never_finish_do_not_keep_the_workers(service):
    page = article("beech", extra="<div>A line" * 150)
    for _ in range(2):
        endless = "div" + ":has(div" * 12 + " b" + ")" * 12
        assert service.post(html=page, keep=endless, timeout=4).problem == (504, "timeout")
    assert service.post(html=article("cedar")).code == 200


def test_slow_selectors_hold_up_no_other_request(service, new_server):
    site, endless = new_server(), "div" + ":has(div" * 12 + " b" + ")" * 12
    deep = site.page(article("deep", extra="<div>A line" * 150))
    with (
        service.begin("/extract", {"urls": [deep] * 5, "drop": endless}),
        service.begin("/v2/scrape", {"url": deep, "excludeTags": [endless]}),
    ):
        until(lambda: len(site.hits(deep)) == 6)
        assert service.post(html=article("plain")).code == service.post(html=article("kept"), keep="p").code == 200
        assert service.pages() == 6
    until(lambda: service.pages() == 0)


def test_robots_and_pace_hold_across_callers(service, new_server):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nDisallow: /barred\nCrawl-delay: 1", "text/plain")
    urls = [site.page(article("damson")) for _ in range(3)]
    with ThreadPoolExecutor(4) as callers:
        *allowed, barred = callers.map(service.get, [*urls, site.route("/barred", article("barred"))])
    assert [reply.code for reply in allowed] == [200] * 3 and barred.problem == (403, "robots")
    assert len(site.hits("/robots.txt")) == 1 and not site.hits("/barred")
    starts = sorted(site.hits(url)[0].time for url in urls)
    assert all(later - earlier > 0.5 for earlier, later in pairwise(starts))


def test_a_dead_browser_is_replaced_and_its_page_still_answered(service, new_server):
    site = new_server()
    url, release = held_page(site, article("elder"))
    with ThreadPoolExecutor(1) as caller:
        reply = caller.submit(service.get, url)
        until(lambda: site.hits(url))
        browser = [process for process in alive(descendants(service.process.pid)) if "chrom" in process.name()]
        for process in browser:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: len(site.hits(url)) > 1)
        release.set()
        assert browser and reply.result().json["title"] == "On elder"


def test_sigterm_finishes_what_is_in_progress_and_leaves_nothing(new_server, tmp_path):
    site = new_server()
    url, release = held_page(site, article("fir"))
    with running(tmp_path, *OPEN) as service, ThreadPoolExecutor(1) as caller:
        reply = caller.submit(service.get, url)
        until(lambda: site.hits(url))
        family = descendants(service.process.pid)
        service.process.send_signal(signal.SIGTERM)

        def refuses():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", service.port)) != 0

        until(refuses)
        release.set()
        assert reply.result().json["title"] == "On fir"
        assert service.process.wait(PATIENCE_S) == 0
        until(lambda: not alive(family))


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"", None),
        (b"POST / HTTP/1.1\r\nHost: loc", None),
        (b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nabc", "request_timeout"),
        (b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nabcdefghi", "busy"),
    ],
)
def test_a_stalled_request_is_dropped_and_all_bodies_share_one_budget(monkeypatch, sent, status):
    monkeypatch.setattr(limits, "TRANSFER_S", 0.5)
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 8)
    config = uvicorn.Config(limits.RequestLimits(None), http=limits.TimedProtocol, lifespan="off", log_config=None)

    async def answer():
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            socket.create_connection(listener.getsockname()) as call,
        ):
            call.sendall(sent)
            server = uvicorn.Server(config)
            serving = asyncio.create_task(server.serve([listener]))
            call.settimeout(PATIENCE_S)
            received = await asyncio.to_thread(call.makefile("rb").read)
            server.should_exit = True
            await serving
            return received

    with ThreadPoolExecutor(1) as thread:
        body = thread.submit(asyncio.run, answer()).result().partition(b"\r\n\r\n")[2]
    assert (json.loads(body)["error"]["status"] if body else None) == status
