import base64

import pytest

from tests.blocksift.service.firecrawl.sample_site import ended, post, start
from tests.blocksift.service.running import running
from tests.blocksift.sites import article, paragraphs
from tests.made_files import lines, pdf

ASIDE = '<p>Price: <b class="price">12 coins</b> <i class="note">or less</i> today.</p><p class="ad">Buy nails.</p>'


def scraped(service, url, **options):
    reply = post(service, "scrape", url=url, **options)
    assert reply.code == 200 and reply.json["success"], reply.text
    return reply.json["data"]


def test_every_format(service, server):
    head = '<meta name="description" content="关于胶水"><script>document.documentElement.id = "ran"</script>'
    url = server.page(article("glue", head=head, extra='<div style="height: 3000px"></div>'))
    data = scraped(service, url, formats=["markdown", {"type": "html"}, "rawHtml", "links", "screenshot"])
    assert data["markdown"].startswith("# On glue\n") and paragraphs("glue")[0] in data["markdown"]
    assert paragraphs("glue")[0] in data["html"] and "Copyright" not in data["html"]
    assert 'id="ran"' in data["rawHtml"] and "<footer>Copyright" in data["rawHtml"]
    assert f"{server.origin}/about" in data["links"]
    wanted = {"title": "On glue", "description": "关于胶水", "sourceURL": url, "statusCode": 200, "language": "en"}
    assert wanted.items() <= data["metadata"].items()
    whole = scraped(service, url, formats=[{"type": "screenshot", "fullPage": True}])
    assert set(whole) == {"screenshot", "metadata"}
    small = scraped(service, url, formats=[{"type": "screenshot", "viewport": {"width": 400, "height": 300}}])
    assert 300 == _height(small["screenshot"]) < _height(data["screenshot"]) < 3000 < _height(whole["screenshot"])


def _height(picture):
    jpeg = base64.b64decode(picture.removeprefix("data:image/jpeg;base64,"))
    return int.from_bytes(jpeg[jpeg.index(b"\xff\xc0") + 5 :][:2])


def test_tags_reach_words_within_a_paragraph(service, server):
    url = server.page(article("nails", extra=ASIDE))
    assert scraped(service, url, includeTags=[".price"])["markdown"].strip("*\n") == "12 coins"
    rest = scraped(service, url, excludeTags=[".note", ".ad"])["markdown"]
    assert "12 coins" in rest and "today" in rest and "or less" not in rest and "Buy nails" not in rest
    both = scraped(service, url, includeTags=["html"], excludeTags=[".story"])["markdown"]
    assert "12 coins" not in both
    nothing = scraped(service, url, includeTags=["#absent"])
    assert nothing["markdown"] == "" and "includeTags" in nothing["warning"]


def test_wait_for_and_timeout_are_in_milliseconds(service, server):
    late = "<script>requestAnimationFrame(function wait(now) { now < 1200 ? requestAnimationFrame(wait) : "
    late += "document.querySelector('.story').append('Late' + 'comer.') })</script>"
    assert "Latecomer." in scraped(service, server.page(article("late", extra=late)), waitFor=2000)["markdown"]
    reply = post(service, "scrape", url=server.page(lambda handler: server.closing.wait(5)), timeout=500)
    assert (reply.code, reply.json["code"]) == (408, "TIMEOUT")


def test_data(service, server):
    assert "12345" in scraped(service, server.page('{"total": 12345}', content_type="application/json"))["markdown"]


def test_a_file(service, server):
    url = server.page(pdf(lines(["The ledger of the mill, kept by hand."], 700)), content_type="application/pdf")
    data = scraped(service, url, formats=["markdown", "rawHtml"], onlyMainContent=False, excludeTags=["nav"])
    assert "ledger of the mill" in data["markdown"] and "ledger of the mill" in data["rawHtml"]
    assert data["metadata"]["contentType"] == "application/pdf"
    assert "parsers" in post(service, "scrape", url=url, parsers=[]).json["error"]


def test_options_that_change_nothing_are_accepted(service, server):
    idle = {"maxAge": 1, "blockAds": True, "mobile": False, "headers": {}, "actions": [], "proxy": "basic"}
    url = server.page(article("idle"))
    assert scraped(service, url, **idle, location=None, parsePDF=True, timeout="90000", origin="n8n") == scraped(
        service, url
    )


@pytest.mark.parametrize(
    ("path", "fields", "named"),
    [
        ("scrape", {"actions": [{"type": "click", "selector": "a"}]}, "actions"),
        ("scrape", {"formats": [{"type": "json", "prompt": "the price"}]}, "json"),
        ("scrape", {"formats": ["summary"]}, "summary"),
        ("scrape", {"formats": [{"type": "screenshot", "viewport": {"width": 9999, "height": 1}}]}, "viewport"),
        ("scrape", {"proxy": "stealth"}, "stealth"),
        ("scrape", {"removeBase64Images": False}, "removeBase64Images"),
        ("scrape", {"mobile": True}, "mobile"),
        ("scrape", {"headers": {"Cookie": "a=b"}}, "headers"),
        ("scrape", {"parsers": [{"type": "pdf", "mode": "ocr"}]}, "ocr"),
        ("scrape", {"onlyMainContnet": False}, "onlyMainContnet"),
        ("scrape", {"includeTags": ["p["]}, "p["),
        ("scrape", {"waitFor": 5000, "timeout": 5000}, "waitFor"),
        ("crawl", {"scrapeOptions": {"location": {"country": "DE"}}}, "location"),
        ("crawl", {"webhook": "http://localhost/hook"}, "webhook"),
        ("crawl", {"allowExternalLinks": True}, "allowExternalLinks"),
        ("crawl", {"zeroDataRetention": True}, "zeroDataRetention"),
        ("crawl", {"includePaths": ["*.html"]}, "includePaths"),
        ("crawl", {"limit": 10_001}, "limit"),
        ("map", {"location": {"country": "DE"}}, "location"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(service, server, path, fields, named):
    url = server.page(article("refused"))
    reply = post(service, path, url=url, **fields)
    assert (reply.code, reply.json["success"]) == (400, False) and named in reply.json["error"]
    assert not server.hits(url)


def test_errors_have_one_shape(service, server):
    replies = {
        (500, "GONE"): post(service, "scrape", url=f"{server.origin}/nowhere"),
        (400, "INVALID_REQUEST"): service.call("POST", "/v2/scrape", "[" * 100_000),
        (404, "NOT_FOUND"): post(service, "extract"),
        (405, "METHOD_NOT_ALLOWED"): service.call("GET", "/v2/scrape"),
        (403, "FORBIDDEN"): service.call("GET", "/v2/team/credit-usage", headers={"Origin": "https://example.com"}),
        (415, "UNSUPPORTED_ENCODING"): service.call("POST", "/v2/scrape", "{}", {"Content-Encoding": "br"}),
    }
    for (code, name), reply in replies.items():
        assert (reply.code, reply.json["success"], reply.json["code"]) == (code, False, name)
        assert isinstance(reply.json["error"], str)


def test_a_caller_reaches_no_file_and_no_private_address(tmp_path, new_server):
    site, secret = new_server(), tmp_path / "secret.html"
    secret.write_text(article("secret"))
    url = site.page(article("private"))
    with running(tmp_path, BLOCKSIFT_TOKEN="key") as guarded:
        assert post(guarded, "scrape", url=url).json["code"] == "UNAUTHORIZED"
        call = guarded.call
        guarded.call = lambda method, path, body=None, _=None: call(method, path, body, {"Authorization": "Bearer key"})
        for path in ("scrape", "map", "crawl"):
            for local in (str(secret), secret.as_uri()):
                assert post(guarded, path, url=local).json["code"] == "INVALID_URL"
        assert [post(guarded, path, url=url).json["code"] for path in ("scrape", "map")] == ["REFUSED"] * 2
        assert post(guarded, "batch/scrape", urls=[secret.as_uri()]).json["code"] == "INVALID_URL"
        for job in (start(guarded, "crawl", url=url), start(guarded, "batch/scrape", urls=[url])):
            assert ended(guarded, job)["data"] == []
            assert [error["code"] for error in guarded.call("GET", f"{job}/errors").json["errors"]] == ["REFUSED"]
            assert call("GET", job).code == 401
    assert not site.requests
