import asyncio
import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

from blocks.errors import BlocksiftError
from render.sources import feeds
from render.sources.targets import read_sources
from render.target import MAX_PAGE_BYTES, PageError, Resource

SITE = "https://example.com"
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
RSS = f"""<?xml version="1.0" encoding="gbk"?><?xml-stylesheet href="feed.xsl"?>
<rss xmlns:atom="http://www.w3.org/2005/Atom"><channel><link>{SITE}/</link><image><url>{SITE}/logo.png</url></image>
<item><title>茶&nbsp;事</title><atom:link href="{SITE}/other"/><link><![CDATA[{SITE}/a?x=1&y=2]]></link></item>
<item><guid>{SITE}/茶</guid></item><item><guid isPermaLink="false">17</guid></item></channel></rss>""".encode("gbk")
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{SITE}/"><link href="/"/>
<entry><link rel="replies" href="/comments"/><link href="a?x=1&amp;y=2"/></entry>
<entry><link rel="alternate" href="{SITE}/茶"/></entry></feed>""".encode()


def sitemap(*urls, root="urlset", entry="url"):
    return f"<{root} {NAMESPACE}>{''.join(f'<{entry}><loc> {url} </loc></{entry}>' for url in urls)}</{root}>".encode()


def sitemap_index(*urls):
    return sitemap(*urls, root="sitemapindex", entry="sitemap")


SITEMAP = sitemap(f"{SITE}/a?x=1&y=2", f"{SITE}/茶")


def expand(sources, files):
    """The targets, and each download that was asked for."""
    asked = []

    async def download(url, listed):
        asked.append((url, listed))
        if url not in files:
            raise PageError("gone", "HTTP 404")
        return Resource("application/octet-stream", files[url])

    with ThreadPoolExecutor() as thread:  # Playwright's fixtures may have a loop running in this one
        return thread.submit(asyncio.run, feeds.expand(read_sources(sources, pytest.fail), download)).result(), asked


@pytest.mark.parametrize(
    "body", [SITEMAP, gzip.compress(SITEMAP), b"\xef\xbb\xbf\n" + SITEMAP, RSS, ATOM], ids=range(5)
)
def test_a_feed_gives_its_pages_by_url_or_as_a_file(tmp_path, body):
    (tmp_path / "saved").write_bytes(body)
    for source, listed in [(f"{SITE}/feed/", True), (tmp_path / "saved", False)]:
        targets, _ = expand([source], {f"{SITE}/feed/": body})
        assert [(target.url, target.listed) for target in targets] == [
            (f"{SITE}/a?x=1&y=2", listed),
            (f"{SITE}/茶", listed),
        ]


def test_an_index_is_followed_once_and_trusted_on_its_own_host_only():
    index, near, far = f"{SITE}/sitemap.xml", f"{SITE}/1", "https://cdn.example.com/2"
    files = {
        index: sitemap_index(near, far, index, f"{SITE}/missing"),
        near: sitemap(f"{SITE}/a", "http://127.0.0.2/b", "file:///etc/hostname"),
        far: sitemap("https://cdn.example.com/c", f"{SITE}/a"),
    }
    targets, asked = expand([index], files)
    assert asked == [(index, True), (near, True), (far, False), (f"{SITE}/missing", True)]
    assert {target.url: (target.listed, bool(target.invalid)) for target in targets} == {
        f"{SITE}/a": (True, False),
        "http://127.0.0.2/b": (False, False),
        "file:///etc/hostname": (True, True),
        "https://cdn.example.com/c": (False, False),
        f"{SITE}/missing": (True, False),
    }


def test_only_a_source_named_like_a_feed_is_probed_and_content_decides(tmp_path):
    (tmp_path / "urls.txt").write_text(f"{SITE}/sitemap.xml")
    article = f"{SITE}/why-rss-matters"
    targets, asked = expand([tmp_path / "urls.txt", f"{SITE}/feedback", article], {article: b"<html><p>Because."})
    assert asked == [(article, True)]
    assert [target.url for target in targets] == [f"{SITE}/sitemap.xml", f"{SITE}/feedback", article]


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    doctype = f'<!DOCTYPE urlset [<!ENTITY a "SECRET"><!ENTITY b SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    targets, _ = expand([f"{SITE}/rss"], {f"{SITE}/rss": doctype.encode() + sitemap(f"{SITE}/&a;&b;")})
    assert [target.url for target in targets] == [f"{SITE}/&a;&b;"]


def test_a_broken_feed_gives_what_it_has_and_a_row_that_says_so():
    targets, _ = expand([f"{SITE}/rss"], {f"{SITE}/rss": SITEMAP[:-9]})
    assert [target.url for target in targets] == [f"{SITE}/a?x=1&y=2", f"{SITE}/茶", f"{SITE}/rss"]
    assert "broken XML" in targets[-1].invalid


def test_a_compressed_bomb_is_not_read():
    targets, _ = expand([f"{SITE}/rss"], {f"{SITE}/rss": gzip.compress(SITEMAP + b" " * MAX_PAGE_BYTES, 1)})
    assert [target.url for target in targets] == [f"{SITE}/rss"]


def test_too_many_sitemaps_are_refused_before_they_are_fetched():
    index = sitemap_index(*(f"{SITE}/{number}" for number in range(feeds.MAX_SITEMAPS)))
    with pytest.raises(BlocksiftError, match="limit of 10,000 sitemaps"):
        expand([f"{SITE}/sitemap.xml"], {f"{SITE}/sitemap.xml": index})
