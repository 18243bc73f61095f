"""robots.txt, the user agent, pacing and back-off."""

import asyncio
import threading
from collections import defaultdict
from itertools import pairwise

import pytest

from blocks.stages import Capture
from render.network.pace import Paces
from render.network.robots import parse
from render.options import RenderOptions
from render.scheduler import Scheduler
from render.sources.targets import url_target
from render.target import Target

ROBOTS = "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: BlockSift\nDisallow: /*.html$\nAllow: /open*.html$\n"


def test_robots_rules(capture_all, new_server):
    site = new_server()
    site.route("/robots.txt", "", status=301, headers={"Location": site.page(ROBOTS, content_type="text/plain")})
    urls = [site.route(path, "<p>Text") for path in ("/shut.html", "/open.html", "/other")]
    urls.append(site.page("", status=302, headers={"Location": "/shut.html"}))
    items = capture_all(urls)
    assert [item.status for item in items] == ["robots", "ok", "ok", "robots"]
    assert "--ignore-robots" in items[0].error
    assert (len(site.hits("/robots.txt")), site.hits("/shut.html")) == (1, [])
    assert all("blocksift/" in request.headers["User-Agent"] for request in site.requests)


@pytest.mark.parametrize(("code", "status"), [(403, "ok"), (500, "robots")])
def test_an_unavailable_robots_file_allows_and_a_failing_one_bars(capture, new_server, code, status):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nDisallow: /", status=code)
    assert capture(site.page("<p>Text")).status == status


@pytest.mark.parametrize(
    ("agent", "is_us"),
    [
        *[(name, True) for name in ("BlockSift", "blocksift/2.1", "blocksift # the extractor", "*", "blocksift*")],
        *[(name, False) for name in ("b", "block", "sift", "blocksift-news", "blocksifter", "myblocksift", "", "*bot")],
    ],
)
def test_agent_names_match_whole(agent, is_us):
    rules = parse(f"User-agent: {agent}\rUser-agent: other\r\nDisallow: /\n".encode())
    assert rules.can_fetch("https://example.test/page", "blocksift") != is_us


def test_a_rule_may_name_a_later_parameter():
    rules = parse(b"User-agent: *\nDisallow: /*&sort=\n")
    allowed = [rules.can_fetch(f"https://example.test/shop?{query}", "blocksift") for query in ("a=1", "a=1&sort=new")]
    assert allowed == [True, False]


def test_too_many_requests_at_robots_pauses_the_host_and_allows_nothing(capture_all, new_server):
    site, codes = new_server(), iter([429, 200])
    rules = "User-agent: *\nDisallow: /shut"
    site.route("/robots.txt", lambda handler: handler.reply(rules, status=next(codes), headers={"Retry-After": 1}))
    items = capture_all([site.route(path, "<p>Text") for path in ("/open", "/shut")])
    assert [item.status for item in items] == ["ok", "robots"]
    assert site.requests[1].time - site.requests[0].time >= 1


def test_a_long_pause_at_robots_fails_the_pages_unasked(capture, new_server):
    site = new_server()
    site.route("/robots.txt", "", status=429, headers={"Retry-After": 86400})
    assert capture(site.page("<p>Text")).status == "http_error"
    assert [request.path for request in site.requests] == ["/robots.txt"]


def test_robots_can_be_ignored(capture, new_server):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nDisallow: /")
    assert capture(site.page("<p>Text"), ignore_robots=True).status == "ok"
    assert site.hits("/robots.txt") == []


def test_crawl_delay(capture_all, new_server):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nCrawl-delay: 0.7")
    urls = [site.page("<p>Text") for _ in range(3)]
    capture_all(urls)
    starts = sorted(site.hits(url)[0].time for url in urls)
    assert min(later - earlier for earlier, later in pairwise(starts)) > 0.35


def test_default_pace_is_a_second_except_on_loopback():
    def wait_after_a_start(url, **options):
        pace = Paces(RenderOptions(**options)).of(url)
        assert pace.try_start()
        return pace.wait_s

    assert 0 < wait_after_a_start("https://example.test/") <= 1
    assert wait_after_a_start("http://127.0.0.1/") <= 0
    assert wait_after_a_start("http://127.0.0.1/", delay_s=60) > 1


def test_two_pages_at_once_on_a_host(capture_all, new_server):
    site, pair, seats, crowded = new_server(), threading.Barrier(2, timeout=20), threading.Semaphore(2), []

    def answer(handler):
        crowded.append(not seats.acquire(blocking=False))
        pair.wait()
        seats.release()
        handler.reply("<p>Text")

    assert {item.status for item in capture_all([site.page(answer) for _ in range(6)])} == {"ok"}
    assert crowded == [False] * 6


@pytest.mark.parametrize("code", [429, 503])
def test_a_host_that_asks_for_a_pause_gets_it_while_others_go_on(capture_all, new_server, code):
    busy, other = new_server(), new_server()
    codes = iter([code, 200])
    url = busy.page(lambda handler: handler.reply("<p>Text", status=next(codes), headers={"Retry-After": 2}))
    items = capture_all([url, other.page("<p>Text")])
    first, second = busy.hits(url)
    assert [item.status for item in items] == ["ok", "ok"]
    assert second.time - first.time >= 2
    assert other.requests[-1].time < second.time


@pytest.mark.parametrize("body", ["", "Too many requests"])
def test_a_refusal_of_no_stated_type_is_tried_again(capture, new_server, body):
    replies = iter([(body, None, 429), ("<p>Text",)])
    assert capture(new_server().page(lambda handler: handler.reply(*next(replies)))).status == "ok"


def test_a_pause_of_a_day_fails_the_hosts_pages_without_asking_again(capture, new_server):
    site = new_server()
    urls = [site.page("", status=503, headers={"Retry-After": 86400}) for _ in range(2)]
    assert [capture(url).status for url in urls] == ["http_error"] * 2
    assert [len(site.hits(url)) for url in urls] == [1, 0]


def test_a_slow_reader_holds_the_crawl_back_and_can_still_ask_for_a_page(renderers, new_server):
    site, renderer = new_server(), renderers.get()

    async def read_one():
        stream = renderer.captures([url_target(site.page("<p>Text")) for _ in range(500)])
        await anext(stream)
        extras = [await renderer.capture(url_target(site.page("<p>More"))) for _ in range(10)]
        await stream.aclose()
        return {item.status for item in extras}

    assert renderers.run(read_one()) == {"ok"}
    assert len(site.requests) < 80


@pytest.mark.parametrize("form", [list, iter])
def test_every_target_of_a_long_list_is_visited_once(renderers, form):
    urls = [f"http://host{number % 3000}.test/{number}" for number in range(12_000)]
    targets = [Target(url, url if number % 4 else None) for number, url in enumerate(urls)]

    async def visit(target, batch):
        await asyncio.sleep(0)
        return Capture(target.url, "ok", None)

    async def run():
        return [item.url async for item in Scheduler(visit, lambda *_: None, 4, 2, 2).run(form(targets))]

    assert sorted(renderers.run(run())) == sorted(urls)


def test_saved_pages_of_one_site_share_a_lane_and_a_single_site_still_uses_all(renderers):
    def lanes_by_host(hosts):
        found = defaultdict(set)

        async def visit(target, batch):
            found[target.url.split("/")[2]].add(asyncio.current_task())
            await asyncio.sleep(0)
            return Capture(target.url, "ok", None)

        async def run():
            targets = [Target(f"http://{host}/{number}") for number, host in enumerate(hosts)]
            return [item async for item in Scheduler(visit, lambda *_: None, 4, 3, 2).run(targets)]

        assert len(renderers.run(run())) == len(hosts)
        return [len(lanes) for lanes in found.values()]

    assert lanes_by_host([f"site{number // 5}.test" for number in range(50)])[:7] == [1] * 7
    assert lanes_by_host(["site.test"] * 9) == [3]
