"""What /extract takes and gives."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import jsonschema
import pytest

from blocksift.cli.commands import cli
from blocksift.service.error_body import HTTP_CODES
from blocksift.service.firecrawl.endpoints import FirecrawlApi
from blocksift.service.responses import accepted_format
from tests.blocksift.service.running import held_page
from tests.blocksift.sites import article, paragraphs, run

MANUAL = Path(__file__).parents[3] / "docs" / "service.md"
CHINESE = "茶叶怕四样东西：潮气、光线、高温和异味。存茶的罐子要干净，盖子要严实。"


def test_a_url_gives_json_or_markdown(service, server):
    url = server.page(article("alder", extra=f"<p>{CHINESE}</p>"))
    document = service.get(url).json
    assert (document["url"], document["title"]) == (url, "On alder")
    assert paragraphs("alder")[0] in document["text"] and "Copyright" not in document["text"]
    for reply in (service.get(url, {"Accept": "text/markdown"}), service.get(url, format="markdown")):
        assert reply.headers["Content-Type"] == "text/markdown; charset=utf-8"
        assert reply.text.startswith("# On alder\n\n") and CHINESE in reply.text
    assert "sandbox" in service.get(url, format="html").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("accept", "form"),
    [
        ("", "json"),
        ("text/html,application/xml;q=0.9,*/*;q=0.8", "json"),
        ("text/markdown, application/json", "markdown"),
        ("application/json;q=0.5, Text/Markdown;q=0.9", "markdown"),
        ("text/markdown;q=0", "json"),
    ],
)
def test_the_accept_header_is_weighed(accept, form):
    assert accepted_format(accept) == form


def test_html_is_taken_in_json_or_as_the_body(service):
    page = article("beech", extra=f'<p>{CHINESE} <a href="more">More of this</a></p>')
    assert "(https://example.test/a/more)" in service.post(html=page, url="https://example.test/a/b").json["markdown"]
    for body, kind in [(page, "text/html; charset=gbk"), (f"<meta charset=gbk>{page}", "text/html")]:
        assert CHINESE in service.call("POST", "/extract?format=text", body.encode("gbk"), {"Content-Type": kind}).text


def test_several_urls_are_answered_in_order_each_with_its_own_result(service, server):
    urls = [server.page(article("cedar")), f"{server.origin}/absent", "no url", server.page(article("damson"))]
    cedar, absent, invalid, damson = service.post(urls=urls).json["results"]
    assert (cedar["title"], damson["title"], invalid["error"]["status"]) == ("On cedar", "On damson", "invalid_url")
    assert absent == {"error": {"status": "gone", "message": "HTTP 404", "url": urls[1], "http_status": 404}}


def test_selectors_apply_to_their_own_request_only(service, server):
    url = server.page(article("elder", extra="<p class=note>A note that one caller does not want.</p>"))
    assert "A note" not in service.post(url=url, drop=".note").json["text"]
    assert "A note" not in service.get(url, drop=[".other", ".note"]).json["text"]
    assert "A note" in service.get(url).json["text"]


def test_chunks_hold_the_text(service):
    document = service.post(html=article("fir"), chunk_size=400).json
    assert len(document["chunks"]) > 1
    assert " ".join(chunk["text"] for chunk in document["chunks"]).split() == document["text"].split()


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        ({"status": 410}, (502, "gone")),
        ({"status": 400}, (502, "http_error")),
        ({"content_type": "application/pdf"}, (422, "not_html")),
        ({"status": 204}, (422, "empty")),
    ],
)
def test_a_failed_page_is_a_structured_error_in_any_format(service, server, response, problem):
    assert service.get(server.page("", **response), format="markdown").problem == problem


def test_an_article_whose_next_part_never_comes_is_incomplete_and_not_lost(service, new_server):
    site = new_server()
    _, release = held_page(site, "")
    site.routes["/story?page=2"] = site.routes["/page-0"]
    url = site.route("/story", article("gum", head='<link rel="next" href="/story?page=2">'))
    reply = service.get(url, format="markdown", timeout=15)
    release.set()
    assert paragraphs("gum")[0] in reply.text
    assert reply.headers["Blocksift-Incomplete"] == "part: part 2 could not be read (timeout)"


@pytest.mark.parametrize(
    ("body", "word"),
    [
        ("", "give url"),
        ("{", "truncated"),
        ("[]", "object"),
        (b'{"html": "\xff"}', "UTF-8"),
        ('{"html": ' + "[" * 100_000, "nested"),
        ('{"url": 1}', "$.url"),
        ('{"urls": []}', "$.urls"),
        ('{"urls": ["a"], "html": "b"}', "without"),
        ('{"urls": ["a"], "format": "text"}', "only as JSON"),
        ('{"html": "a", "allow_private": true}', "unknown field"),
        ('{"html": "a", "keep": "p["}', "CSS selector"),
        ('{"html": "a", "timeout": 0}', "$.timeout"),
        ('{"html": "a", "chunk_size": 1}', "$.chunk_size"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_bad_request_is_told_why(service, body, word):
    reply = service.call("POST", "/extract", body)
    assert reply.problem == (400, "invalid_request") and word in reply.json["error"]["message"]


def test_other_mistakes_have_the_same_form(service):
    assert service.get("a", timeout="nan").problem == (400, "invalid_request")
    assert service.call("GET", f"/extract?{urlencode({'link': 'a'})}").problem == (400, "invalid_request")
    assert service.call("GET", "/").problem == (404, "not_found")
    assert service.call("DELETE", "/extract").problem == (405, "method_not_allowed")


def test_the_openapi_description_fits_the_answers(service, server):
    described = service.call("GET", "/openapi.json").json
    responses = described["paths"]["/extract"]["post"]["responses"]
    url = server.page(article("hazel"))
    for reply in (service.post(url=url, chunk_size=500), service.post(urls=[url, "no url"]), service.post()):
        schema = responses[str(reply.code)]["content"]["application/json"]["schema"]
        jsonschema.validate(reply.json, schema | {"components": described["components"]})


def test_the_openapi_description_has_firecrawls_routes(service, tmp_path):
    described = service.call("GET", "/openapi.json").json
    routes = FirecrawlApi(None, tmp_path).routes()
    assert all({verb.lower() for verb in each.methods} & described["paths"][each.path].keys() for each in routes)
    schema = described["paths"]["/v2/crawl"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    request = {"url": "https://example.com", "scrapeOptions": {"formats": ["html"]}}
    jsonschema.validate(request, schema | {"components": described["components"]})


def test_the_manuals_calls_work_and_it_names_every_status(service, server, tmp_path):
    manual = MANUAL.read_text()
    assert [status for status in HTTP_CODES if f"`{status}`" not in manual] == []
    (tmp_path / "saved.html").write_text(article("saved"))
    script = "".join(re.findall(r"^```bash\n(.*?)^```", manual, re.M | re.S))
    script = script.replace("https://example.com/article", server.page(article("ivy")))
    script = script.replace("https://example.com", server.origin).replace("localhost:8000", service.origin)
    done = run(tmp_path, script, command=["bash", "-euc"])
    assert done.stdout.startswith("# On ivy") and '"chunks"' in done.stdout and "On saved" in done.stdout


@pytest.mark.parametrize("command", ["serve", "mcp"])
def test_without_the_extra_the_command_says_what_to_install(command, tmp_path):
    script = "import sys; sys.modules['mcp'] = None; from blocksift.cli import main; main()"
    done = run(tmp_path, command, command=[sys.executable, "-c", script], stdin=subprocess.DEVNULL)
    assert done.returncode == 1 and done.stderr.endswith("pip install '.[serve]'\n")
    assert not {"headers", "storage_state"} & {parameter.name for parameter in cli.commands[command].params}


def test_help_does_not_import_the_service(tmp_path):
    done = run(tmp_path, "serve", "--help", command=[sys.executable, "-X", "importtime", "-m", "blocksift"])
    assert "--port" in done.stdout and not re.search(r"starlette|blocksift\.service|\| +mcp", done.stderr)


def test_a_click_applies_to_its_own_request_only(service, server):
    older = (
        "<span class=older onclick=\"this.outerHTML = '<p>An older entry tells of the winter storms.'\">Earlier</span>"
    )
    url = server.page(article("hazel", extra=older))
    assert "winter storms" in service.get(url, click=".older", wait_for="h1").json["text"]
    assert "winter storms" not in service.get(url).json["text"]
    assert service.post(url=url, click="p >").problem == (400, "invalid_request")
