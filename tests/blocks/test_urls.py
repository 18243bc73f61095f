import pytest

from blocks import urls


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("../b c?q=茶#x", "https://example.com/b%20c?q=%E8%8C%B6#x"),
        ("\\\\other.org\\p", "https://other.org/p"),
        (" \n//例え.jp:443", "https://xn--r8jz45g.jp/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://[bad/", None),
        ("/\ud800", None),
    ],
)
def test_links_resolve_as_in_the_browser(link, expected):
    assert urls.join("https://example.com/a/page", link) == expected


def test_an_absolute_link_needs_no_base():
    assert urls.join("no base", "http://a.org") == urls.join("", "http://a.org") == "http://a.org/"
    assert urls.join("no base", "/path") is None


@pytest.mark.parametrize(
    ("url", "endpoint", "origin"),
    [
        ("HTTPS://u:p@Example.COM:443/x", ("example.com", 443), "https://example.com"),
        ("http://example.com.:81", ("example.com", 81), "http://example.com.:81"),
        ("http://[0:0::1]/", ("::1", 80), "http://[::1]"),
        ("http://a.org\\@b.org/", ("a.org", 80), "http://a.org"),
        ("file:///tmp/a", ("", 0), ""),
        ("http://a.org:99999/", ("", 0), ""),
    ],
)
def test_endpoint_and_origin(url, endpoint, origin):
    assert (urls.endpoint(url), urls.host(url), urls.origin(url)) == (endpoint, endpoint[0], origin)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:p@ss@Example.com/茶?a@b", "https://Example.com/茶?a@b"),
        ("ftp://me:pw@host/x", "ftp://host/x"),
        ("//me:pw@host:bad/x", "//host:bad/x"),
        ("https://medium.com/@writer", "https://medium.com/@writer"),
        ("mailto:me@example.com", "mailto:me@example.com"),
    ],
)
def test_only_the_login_is_removed(url, expected):
    assert urls.without_login(url) == expected


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("www.news.com.cn", "img.news.com.cn:8080", True),
        ("news.com.cn", "shop.com.cn", False),
        ("ann.github.io", "bob.github.io", False),
        ("a.site.test", "b.site.test", True),
        ("one.test", "two.test", False),
        ("a.例え.公司.cn", "b.例え.公司.cn", True),
        ("甲.公司.cn", "乙.公司.cn", False),
        ("10.0.0.1", "11.0.0.1", False),
        ("[::1]", "[::2]", False),
        ("localhost:1", "localhost:2", True),
        ("", "", False),
    ],
)
def test_same_site(first, second, same):
    assert urls.same_site(f"https://{first}", f"http://{second}") is same
