"""`read_page`, called by the MCP SDK's own client."""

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

from blocksift.service import readings
from blocksift.service.readings import PagedText, RecentPages, TextPart
from tests.blocksift.service.running import OPEN, held_page
from tests.blocksift.sites import COMMAND, PATIENCE_S, alive, article, descendants, paragraphs, until

TREES = ["alder", "beech", "cedar", "damson", "elder", "fir"]
LONG = article(
    "trees", extra="".join(f"<h2>About {tree}</h2><p>{'</p><p>'.join(paragraphs(tree))}</p>" for tree in TREES)
)


def talk(server, conversation, **options):
    """Runs `conversation(read)`, on a thread because the main one may be inside Playwright's loop."""

    async def run():
        async with asyncio.timeout(PATIENCE_S), Client(server, **options) as client:

            async def read(url, fails=False, **arguments):
                result = await client.call_tool("read_page", {"url": url, **arguments})
                assert result.is_error == fails, result.content
                return result.content[0].text

            assert [tool.name for tool in (await client.list_tools()).tools] == ["read_page"]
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
