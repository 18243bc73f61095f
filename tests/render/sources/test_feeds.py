import asyncio
import gzip
import json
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
    """The targets, and each download that was asked for. A string among the files is a redirect."""
    asked = []

    async def download(url, listed):
        asked.append((url, listed))
        if url not in files:
            raise PageError("gone", "HTTP 404")
        final_url = files[url] if isinstance(files[url], str) else url
        return Resource("application/octet-stream", files[final_url], final_url)

    with ThreadPoolExecutor() as thread:  # Playwright's fixtures may have a loop running in this one
        return thread.submit(asyncio.run, feeds.expand(read_sources(sources, pytest.fail), download)).result(), asked


LATE_VERSION = {
    "items": [{"url": f"{SITE}/a?x=1&y=2", "content_text": "Tea. " * feeds.FEED_HEAD_BYTES}, {"url": f"{SITE}/茶"}],
    "version": "https://jsonfeed.org/version/1",
}
FEEDS = {
    "sitemap": SITEMAP,
    "gzipped": gzip.compress(SITEMAP),
    "marked": b"\xef\xbb\xbf\n" + SITEMAP,
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + SITEMAP.decode()).encode("utf-16"),
    "rss": RSS,
    "gbk called gb2312": RSS.decode("gbk").replace("gbk", "gb2312").replace("事", "镕堃").encode("gbk"),
    "a bad byte": RSS.replace(b"&nbsp;", b"\xff"),
    "atom": ATOM,
    "atom with a pdf": ATOM.replace(b"<entry>", b'<entry><link rel="alternate" type="application/pdf" href="/a.pdf"/>'),
    "atom with a base on each level": f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://other.test/">
        <entry xml:base="{SITE}/博客/2020/"><link xml:base="../" href="../a?x=1&amp;y=2"/></entry>
        <entry><link xml:base="{SITE}/" href="茶"/></entry></feed>""".encode(),
    "json that gives its version last": gzip.compress(json.dumps(LATE_VERSION).encode()),
    "json": json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "items": [{"url": f"{SITE}/a?x=1&y=2"}, {"id": f"{SITE}/茶"}]}
    ).encode(),
}


@pytest.mark.parametrize("body", FEEDS.values(), ids=FEEDS)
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
    with pytest.raises(PageError, match="too_large"):
        targets[0].open()


def test_too_many_sitemaps_are_refused_before_they_are_fetched():
    index = sitemap_index(*(f"{SITE}/{number}" for number in range(feeds.MAX_SITEMAPS)))
    with pytest.raises(BlocksiftError, match="limit of 10,000 sitemaps"):
        expand([f"{SITE}/sitemap.xml"], {f"{SITE}/sitemap.xml": index})


def test_links_resolve_against_the_address_after_redirects_which_gains_no_trust():
    files = {f"{SITE}/feed": "https://other.test/blog/feed", "https://other.test/blog/feed": sitemap("茶", f"{SITE}/a")}
    targets, _ = expand([f"{SITE}/feed"], files)
    assert [(each.url, each.listed) for each in targets] == [("https://other.test/blog/茶", False), (f"{SITE}/a", True)]


def test_a_text_sitemap_alone_or_in_an_index():
    text = f"\ufeff{SITE}/a\r\n\r\n{SITE}/茶\r\nstray words\r\n".encode()
    files = {
        f"{SITE}/sitemap.txt": text,
        f"{SITE}/sitemap.xml": sitemap_index("/1.gz"),
        f"{SITE}/1.gz": gzip.compress(text),
    }
    for source in ("sitemap.txt", "sitemap.xml"):
        first, second, stray = expand([f"{SITE}/{source}"], files)[0]
        assert (first.url, second.url) == (f"{SITE}/a", f"{SITE}/茶")
        assert "line 4: not a URL" in stray.invalid


def test_a_sitemap_longer_than_one_piece_of_parsing_loses_no_page():
    pages = [f"{SITE}/文章/{number}" for number in range(5000)]
    assert [target.url for target in expand([f"{SITE}/rss"], {f"{SITE}/rss": sitemap(*pages)})[0]] == pages
