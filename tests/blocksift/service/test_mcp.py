"""`read_page` and `map_site`, called by the MCP SDK's own client."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters
from msgspec.structs import replace

from blocks.links.link import Link
from blocksift import Post
from blocksift.service import readings
from blocksift.service.readings import PagedText, RecentPages, TextPart, reading_of
from tests import made_files
from tests.blocksift.service.running import OPEN, held_page
from tests.blocksift.sites import COMMAND, PATIENCE_S, alive, article, descendants, paragraphs, until
from tests.store.samples import outcome

TREES = ["alder", "beech", "cedar", "damson", "elder", "fir"]
LONG = article(
    "trees", extra="".join(f"<h2>About {tree}</h2><p>{'</p><p>'.join(paragraphs(tree))}</p>" for tree in TREES)
)


def talk(server, conversation, **options):
    """Runs `conversation(read)`, on a thread because the main one may be inside Playwright's loop."""

    async def run():
        async with asyncio.timeout(PATIENCE_S), Client(server, **options) as client:

            async def read(url, fails=False, tool="read_page", **arguments):
                result = await client.call_tool(tool, {"url": url, **arguments})
                assert result.is_error == fails, result.content
                return result.content[0].text

            assert [tool.name for tool in (await client.list_tools()).tools] == ["read_page", "map_site"]
            await conversation(read)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, run()).result()


def stdio(*arguments):
    return StdioServerParameters(
        command=sys.executable, args=["-m", "blocksift", "mcp", *arguments], env=dict(os.environ)
    )


def parts_of(text):
    count, reading = re.search(r'Part \d+ of (\d+), reading="(.+?)"', text).groups()
    return int(count), reading


@pytest.mark.browser
def test_over_stdio_a_long_page_comes_in_parts_with_an_outline_from_one_fetch(server):
    url = server.page(LONG)

    async def conversation(read):
        texts = [await read(url, part_size=2000)]
        count, _ = parts_of(texts[0])
        texts += [await read(url, part=number) for number in range(2, count + 1)]
        assert count > 2 and "\n# On trees\n" in texts[0] and "part=2" in texts[0] and "goes on" not in texts[-1]
        for tree in TREES:
            number = int(re.search(rf"- About {tree} \(part (\d+)\)", texts[0])[1])
            assert f"## About {tree}" in texts[number - 1]
            assert ["".join(texts).count(paragraph) for paragraph in paragraphs(tree)] == [1] * 4
        assert f"has {count} parts" in await read(url, fails=True, part=count + 1)

    talk(stdio(*OPEN), conversation)
    assert len(server.hits(url)) == 1


@pytest.mark.browser
def test_over_stdio_too_the_caller_is_not_trusted(new_server, tmp_path):
    site = new_server()

    async def conversation(read):
        assert "refused" in await read(site.page(LONG), fails=True)
        assert "invalid_url" in await read((tmp_path / "saved.html").as_uri(), fails=True)
        assert "refused" in await read(site.origin, fails=True, tool="map_site")
        assert "invalid_url" in await read(tmp_path.as_uri(), fails=True, tool="map_site")

    talk(stdio("--timeout", "120"), conversation)
    assert site.requests == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_a_page_is_kept_only_for_the_caller_that_has_its_id(service, new_server, mode):
    site = new_server()
    url = site.route("/long", LONG)

    async def conversation(read):
        _, reading = parts_of(await read(url, part_size=2000))
        site.route("/long", LONG.replace("The ", "Another "))
        assert "Another" not in await read(url, part=2, reading=reading) and len(site.hits(url)) == 1
        for guess in ({}, {"reading": "a guess"}):
            text = await read(url, part=2, part_size=2000, **guess)
            assert "Another" in text and "fetched again" in text and reading not in text

    talk(f"{service.origin}/mcp", conversation, mode=mode)


def test_it_says_when_text_is_missing_and_why_a_page_failed(service, new_server):
    site = new_server()
    site.route("/story?page=2", "", status=404)
    url = site.route("/story", article("gum", head='<link rel="next" href="/story?page=2">'))

    async def conversation(read):
        text = await read(url)
        assert "incomplete (part: part 2 could not be read (gone))" in text and "reading=" not in text
        assert "gone: HTTP 404" in await read(f"{site.origin}/absent", fails=True)

    talk(f"{service.origin}/mcp", conversation)


def answers(service, *calls):
    texts = []

    async def conversation(read):
        texts.extend([await read(url, **arguments) for url, arguments in calls])

    talk(f"{service.origin}/mcp", conversation)
    return texts


def test_it_gives_the_author_and_date_and_on_request_the_links(service, new_server):
    site = new_server()
    head = '<meta name="author" content="Tree Desk"><meta property="article:published_time" content="2024-05-03">'
    menu = '<nav><a href="https://else.test/">Else</a> <a href="/guide?utm_source=x">A [good] guide</a></nav>'
    url = site.page(article("ash", head=head) + menu)
    plain, linked, bare = answers(service, (url, {}), (url, {"links": True}), (site.page(menu), {"links": True}))
    assert "Author: Tree Desk\nDate: 2024-05-03" in plain and "/guide" not in plain
    for text in (linked, bare):
        assert text.index(f"[A \\[good\\] guide]({site.origin}/guide)") < text.rindex("[Else](https://else.test/)")


def test_comments_and_links_follow_the_body_in_parts_of_the_asked_size():
    posts = [Post("marlin", "2024-05-03", "", "茶" * 2500), Post("tern", None, "", "Linseed lasts.", parent=0)]
    document = replace(outcome("https://a.test/", "The body.").document, posts=posts, comments=["a", "b"])
    links = [Link(f"https://a.test/{number}", f"Page {number}") for number in range(100)]
    parts = [part.markdown for part in reading_of(document.url, document, links, 1000).parts]
    whole = "\n".join(parts)
    assert whole.startswith("The body.\n\n## Comments\n\n**marlin** · 2024-05-03\n") and max(map(len, parts)) <= 1000
    assert whole.count("茶") == 2500 and "**tern** → marlin\n\nLinseed lasts.\n\n## Links" in whole
    assert all(f"- [{link.text}]({link.target})" in whole for link in links)
    assert "Comments" not in reading_of("", replace(document, comments=[]), None, 1000).parts[0].markdown


FEEDS = {
    "application/rss+xml": """<?xml version="1.0" encoding="gb2312"?><rss><channel><title>茶 &amp; news</title>
        <item><title>Oolong</title><link>/oolong</link><author>Desk</author><pubDate>2024-05-03</pubDate>
        <description><![CDATA[</main><table><tr><td>A <a href="more">roasted</a> leaf.]]></description></item>
        <item><title>Last</title><link>/last</link></item></channel></rss>""".encode("gbk"),
    "text/xml": """<feed xmlns="http://www.w3.org/2005/Atom"><title type="text"><![CDATA[茶 & news]]></title>
        <entry><title>Oolong</title><link href="/oolong"/><author><name>Desk</name><uri>u</uri></author>
        <updated>2024-05-03</updated><content type="xhtml"><div>A <a href="more">roasted</a> leaf.</div></content>
        </entry><entry><title>Last</title><link href="/last"/></entry></feed>""",
    "application/feed+json": json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "title": "茶 & news",
            "items": [
                {"url": "/oolong", "title": "Oolong", "authors": [{"name": "Desk"}], "date_published": "2024-05-03"}
                | {"content_html": 'A <a href="more">roasted</a> leaf.'},
                {"url": "/last", "title": "Last"},
            ],
        }
    ),
}


@pytest.mark.parametrize("kind", FEEDS)
def test_it_reads_a_feed_with_one_request(service, server, kind):
    url, origin = server.page(FEEDS[kind], content_type=kind), server.origin
    (text,) = answers(service, (url, {}))
    assert "\n# 茶 & news\n" in text and f"## [Oolong]({origin}/oolong)\n\nDesk · 2024-05-03\n" in text
    assert f"A [roasted]({origin}/more) leaf." in text and text.endswith(f"## [Last]({origin}/last)")
    assert len(server.hits(url)) == 1


def test_it_reads_json_and_files_but_no_picture(service, server):
    data = server.page('{"name":"\\u8336 <b>","price":1.10,"half":"\\ud800"}', content_type="application/json")
    whole = server.page('{"name":"\\u8336 <b>","price":1.10}', content_type="application/json")
    table = server.page("tea,price\n茶,1", content_type="text/csv", headers={"Content-Disposition": "attachment"})
    file = server.page(
        made_files.docx(made_files.paragraph("Steep it for a minute.")), content_type="application/octet-stream"
    )
    picture = server.page(b"\x89PNG\r\n\x1a\n" + bytes(99), content_type="image/png")
    texts = answers(service, (data, {}), (whole, {}), (table, {}), (file, {}), (picture, {"fails": True}))
    assert "\\ud800" in texts[0] and texts[1].endswith('```json\n{\n "name": "茶 <b>",\n "price": 1.10\n}\n```')
    assert "\n# " not in texts[1]
    assert "tea,price\n茶,1" in texts[2] and "Steep it for a minute." in texts[3] and "not_html" in texts[4]
    assert service.get(data).problem == (422, "not_html")


def test_map_site_lists_pages_and_says_what_it_left_out(service, new_server):
    site = new_server()
    site.route("/", '<title>Teas</title><a href="/green">绿茶的泡法</a> <a href="/black">Black tea</a>')
    for path in ("/green", "/black"):
        site.route(path, "<p>Tea.")
    asked = ({"limit": 1}, {"search": "绿茶"}, {"search": "coffee"})
    cut, found, none = answers(service, *((site.origin, {"tool": "map_site", **each}) for each in asked))
    assert cut.startswith("Found 3 pages. These are the first 1:") and cut.endswith(f"- [Teas]({site.origin}/)")
    assert found.endswith(f"first.\n\n- [绿茶的泡法]({site.origin}/green)") and none.startswith("Found 0 pages")


@pytest.mark.browser
def test_sigterm_answers_the_call_in_progress_over_stdio(new_server):
    site = new_server()
    url, release = held_page(site, article("hazel"))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "read_page", "arguments": {"url": url}}},
    ]
    with subprocess.Popen(
        [*COMMAND, "mcp", *OPEN], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
        until(lambda: site.hits(url))
        family = descendants(process.pid)
        process.send_signal(signal.SIGTERM)
        release.set()
        assert process.wait(PATIENCE_S) == 0 and "# On hazel" in process.stdout.read()
    until(lambda: not alive(family))


def test_kept_pages_are_bounded_in_size_and_age(monkeypatch):
    monkeypatch.setattr(readings, "MAX_KEPT_CHARACTERS", 25)
    kept = RecentPages()
    first, second, third = (PagedText(url, url, None, None, [TextPart("0123456789", [])]) for url in "abc")
    for reading in (first, second, first, third):
        kept.keep(reading)
    assert [kept.find(each.url, each.id) for each in (first, second, third)] == [first, None, third]
    assert kept.find("another", first.id) is None
    monkeypatch.setattr(readings, "KEEP_S", 0)
    assert kept.latest("a") is None
