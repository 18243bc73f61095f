"""Secrets in URLs. WeChat's personal tokens are in test_hosts.py."""

import html
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.hosts.tokens import scrub, scrub_snapshot

PAGE = "https://files.test/doc"
SECRET = "s3cr3tV4lue"
SPELLINGS = [
    lambda url: url,
    html.escape,
    lambda url: f"could not load {url} in time",
    lambda url: json.dumps([url]).replace("/", "\\/").replace("&", "\\u0026"),
    lambda url: f"https://out.test/go?to={quote(url, safe='')}&n=1",
]
CREDENTIALS = [f"{name}={SECRET}" for name in ("access_token", "apiKey", "password", "X-Amz-Signature")]
OTHERS = ["id=7", "q=茶", "list[]=2", "key=shelf9", "page_token=Ab3dEf9h"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(SPELLINGS), st.lists(st.sampled_from(CREDENTIALS + OTHERS)), st.sampled_from(["", "#top"]))
def test_credentials_are_removed_and_nothing_else(spelling, parameters, fragment):
    def link(chosen):
        return spelling(PAGE + "?" * bool(chosen) + "&".join(chosen) + fragment)

    assert scrub(link(parameters)) == link([each for each in parameters if each in OTHERS])


@pytest.mark.parametrize("rest", [f"#access_token={SECRET}", f";jsessionid={SECRET}"])
def test_credentials_outside_the_query(rest):
    assert scrub(PAGE + rest) == PAGE


@pytest.mark.parametrize("name", ["signature", "Signature", "sig", "token", "x-signature", "sign"])
def test_pages_that_differ_only_in_a_signature_stay_apart(name):
    first, second = (scrub(f"{PAGE}?v=1&{name}={SECRET}{number}&w=2") for number in (1, 2))
    assert first != second
    assert first.startswith(f"{PAGE}?v=1&redacted=") and first.endswith("&w=2") and SECRET not in first
    assert scrub(first) == first


@pytest.mark.parametrize("query", ["sig=networking", "sign=leo", "token=2", "signature=max(int)", "design=A1b2C3d4"])
def test_ordinary_values_stay(query):
    assert scrub(f"{PAGE}?{query}") == f"{PAGE}?{query}"


def scrubbed(tag, attrs, text="", url=PAGE, **declared):
    element = [tag, -1, 0, 0, 0, 0, 0, 1, attrs, [text]]
    return scrub_snapshot(json.dumps({"url": url, "base": url, "elements": [element], "styles": [], **declared}))


def test_a_snapshot_loses_the_secrets_of_its_links_and_keeps_its_words():
    link, words = (
        f"https://me:{SECRET}@api.test/?access_token={SECRET}",
        "curl https://api.test/?access_token=YOUR_KEY1",
    )
    declared = {"links": [["canonical", link]], "meta": [["og:url", link]], "json_ld": [json.dumps({"url": link})]}
    result = scrubbed("a", {"href": link}, words, **declared)
    assert SECRET not in result
    assert json.loads(result)["elements"][0][-2:] == [{"href": "https://api.test/"}, [words]]


def test_a_page_that_repeats_its_own_address_does_not_keep_its_secret():
    url = f"{PAGE}?id=12345678&signature={SECRET}"
    result = scrubbed("p", {}, f"You asked for {url}", url)
    assert SECRET not in result
    assert f"You asked for {PAGE}?id=12345678&signature=redacted" in result


def test_an_image_keeps_its_signature_but_no_credential():
    signed = "https://cdn.test/resize?w=600&sig=Ab3dEf9h"
    assert json.loads(scrubbed("img", {"src": f"{signed}&access_token={SECRET}"}))["elements"][0][-2] == {"src": signed}
    assert "Ab3dEf9h" in scrubbed("a", {"href": "/large.jpg?sig=Ab3dEf9h"})
    assert "Ab3dEf9h" not in scrubbed("a", {"href": signed})
