"""The pace follows the host's answers."""

import random
from itertools import pairwise

import pytest

from render.network import pace
from render.network.throttle import Throttle


def after_quick_answers(throttle, count=20):
    for _ in range(count):
        throttle.note_answer(200, 0.03)
    return throttle


def test_it_begins_at_one_a_second_and_rises_by_steps_to_four():
    first, second, later, last = (after_quick_answers(Throttle(), count).delay_s for count in (0, 1, 3, 100))
    assert 1 == first > second > later > last == 0.25


@pytest.mark.parametrize(
    ("code", "took_s", "delay_s"),
    [(200, 3, 1), (200, 0.6, 0.6), (429, 0, 1), (500, 0, 1), (502, 0, 1), (403, 0, 1), (404, 0, 0.25), (304, 0, 0.25)],
)
def test_one_answer_is_enough_to_fall_back(code, took_s, delay_s):
    throttle = after_quick_answers(Throttle())
    throttle.note_answer(code, took_s)
    assert throttle.delay_s == delay_s


@pytest.mark.parametrize(("code", "delays_s"), [(429, [0.5, 1]), (503, [0.5, 1]), (500, [0.25, 0.25])])
def test_a_pace_that_met_the_hosts_limit_is_not_reached_again(code, delays_s):
    throttle = after_quick_answers(Throttle())
    for delay_s in delays_s:
        throttle.note_answer(code, 0.03)
        assert after_quick_answers(throttle).delay_s == delay_s


@pytest.mark.parametrize(("slowest_s", "quickest_s"), [(1, 0.25), (0, 0), (0.1, 0.1), (5, 5)])
def test_no_answers_take_it_past_its_bounds(slowest_s, quickest_s):
    throttle, chance = Throttle(slowest_s, quickest_s), random.Random(0)
    for _ in range(500):
        throttle.note_answer(chance.choices([200, 500, 429], [100, 3, 1])[0], chance.expovariate(4))
        assert quickest_s <= throttle.delay_s <= slowest_s


@pytest.mark.parametrize("fault", ["error", "silence"])
def test_a_crawl_speeds_up_and_falls_back(capture_all, new_server, monkeypatch, fault):
    throttles, delays_s = [], []

    def answer(handler):
        delays_s.append(throttles[0].delay_s)
        if len(delays_s) != 4:
            handler.reply("<p>Text")
        elif fault == "error":
            handler.reply("", status=501)
        else:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n")
            handler.close_connection = True

    monkeypatch.setattr(pace, "is_loopback", lambda host: False)
    monkeypatch.setattr(pace, "Throttle", lambda: throttles.append(Throttle(0.6, 0.01)) or throttles[-1])
    site = new_server()
    capture_all([site.page(answer) for _ in range(5)], per_host=1)
    assert delays_s[0] == delays_s[4] == 0.6 > min(delays_s)
    starts = [request.time for request in site.requests[1:]]
    assert [later - earlier for earlier, later in pairwise(starts)][3] > 0.3


def test_crawl_delay_holds_for_the_sitemaps_before_any_page(renderers, new_server):
    site, renderer = new_server(), renderers.get()
    named = [site.page("<urlset/>") for _ in range(2)]
    site.route("/robots.txt", "User-agent: *\nCrawl-delay: 0.7" + "".join(f"\nSitemap: {url}" for url in named))
    for url in renderers.run(renderer.sitemaps(site.origin, True, [])):
        renderers.run(renderer.download(url, True))
    assert site.hits(named[1])[0].time - site.hits(named[0])[0].time > 0.35
