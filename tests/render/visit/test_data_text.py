"""Feeds and data as markup. The service's tests read them through a browser."""

import pytest

from render.sources.feeds import feed_targets
from render.visit.data_text import data_markup

URL = "https://a.test/feed"


def markup(body, kind="text/xml"):
    return data_markup(body, body.decode(errors="replace"), kind, URL)


@pytest.mark.parametrize(
    "feed",
    [
        b"<rss><item><title>Ash</title><description>Only words.</description></item></rss>",
        b'{"version": "https://jsonfeed.org/version/1", "items": [{"title": "Ash", "content_text": "Only words."}]}',
    ],
)
def test_an_entry_without_a_link_is_shown_but_is_no_page(feed):
    assert markup(feed) == "<h2>Ash</h2><div>Only words.</div>" and not list(feed_targets(feed, URL))


def test_no_entry_swallows_the_next_and_a_broken_feed_says_so():
    items = b"<item><description>&lt;plaintext&gt;x</description></item><item><link>/b</link></item><item><tit"
    written = markup(b"<rss>" + items)
    assert "<plaintext" not in written and '<a href="https://a.test/b">' in written and "broken XML" in written


def test_xml_is_read_in_the_encoding_that_it_declares():
    assert "&lt;a&gt;茶" in markup('<?xml version="1.0" encoding="gbk"?><a>茶</a>'.encode("gbk"))
