import pytest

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
