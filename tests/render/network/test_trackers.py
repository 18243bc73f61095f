import pytest

from render.network import trackers
from render.network.trackers import is_third_party_tracker


@pytest.mark.parametrize(
    ("host", "page_hosts", "blocked"),
    [
        ("stats.g.doubleclick.net", ["news.test"], True),
        ("hm.baidu.com", ["news.com.cn"], True),
        ("hm.baidu.com", ["baike.baidu.com"], False),
        ("api.map.baidu.com", ["news.test"], False),
        ("notdoubleclick.net", ["news.test"], False),
        ("doubleclick.net.news.test", ["other.test"], False),
        ("static.hotjar.com", ["www.hotjar.com"], False),
        ("ad.doubleclick.net", ["news.test", "ad.doubleclick.net"], False),
    ],
)
def test_a_tracker_is_blocked_except_on_its_own_site(host, page_hosts, blocked):
    assert is_third_party_tracker(host, page_hosts) == blocked


def test_a_tracker_is_not_asked_unless_the_page_goes_there(capture, new_server, monkeypatch, text_of):
    monkeypatch.setattr(trackers, "_DOMAINS", {"ads.localhost"})
    site, tracker = new_server(), new_server()

    def at_tracker(body, **response):
        return tracker.page(body, **response).replace("127.0.0.1", "cdn.ads.localhost")

    page = f"""<p>Text <script src={at_tracker("document.write('advert')", content_type="text/javascript")}></script>"""
    elsewhere = capture(site.page(page), allow_private=True)
    assert (text_of(elsewhere), elsewhere.incomplete, tracker.requests) == ("Text", None, [])
    moved = site.page("", status=302, headers={"Location": at_tracker(page)})
    assert text_of(capture(moved, allow_private=True)) == "Text advert"
