"""Sets a feed, JSON or other data that is text as HTML, for a reader who asks for that address by itself."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape

import lxml.html
import msgspec
from lxml import etree

from blocks import urls
from blocks.text import printable
from render.sources.feeds import BrokenFeedError, FeedEntry, decoded_as_declared, feed_entries, feed_title, is_feed

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


def data_markup(body: bytes, text: str, media_type: str, url: str) -> str:
    """A feed as its entries, and anything else as one block of code. `text` is the decoded `body`."""
    if is_feed(body) and (entries := "".join(_feed_markup(body, url))):
        return (f"<h1>{escape(title)}</h1>" if (title := feed_title(body)) else "") + entries
    language = re.split(r"[/+-]", media_type)[-1]
    if language == "xml" and "\ufffd" in text:
        text = decoded_as_declared(body)
    code = _readable_json(text) if language == "json" else text
    return f'<pre><code class="language-{escape(language)}">{escape(code)}</code></pre>'


def _readable_json(text: str) -> str:
    """Indented, and with `\\u8336` as 茶. Numbers keep their spelling, and what is not valid stays as it is."""
    try:
        indented = msgspec.json.format(text, indent=1)
    except (ValueError, RecursionError):
        return text
    return _JSON_STRING.sub(lambda found: _unescaped(found[0]) if "\\u" in found[0] else found[0], indented)


def _unescaped(string: str) -> str:
    plain = json.dumps(json.loads(string), ensure_ascii=False)
    return plain if printable(plain) == plain else string


def _feed_markup(body: bytes, url: str) -> Iterator[str]:
    try:
        yield from (_entry_markup(entry, entry.address(url)) for entry in feed_entries(body))
    except BrokenFeedError as error:
        yield f"<p>({escape(str(error))})</p>"


def _entry_markup(entry: FeedEntry, url: str) -> str:
    link = f'<a href="{escape(url)}">{escape(entry.title or url)}</a>' if entry.link else escape(entry.title)
    byline = " · ".join(filter(None, (entry.author, entry.date)))
    opening = f"<h2>{link}</h2>" if entry.title else f"<p>{link}</p>"
    return opening + (f"<p>{escape(byline)}</p>" if byline else "") + _enclosed(entry.html, url)


def _enclosed(markup: str, url: str) -> str:
    """Parsed and written again, so that a tag that is left open cannot swallow the entries after it."""
    with suppress(etree.LxmlError, ValueError, AssertionError):  # lxml asserts that there is a body
        holder = lxml.html.fragment_fromstring(markup, create_parent="div")
        etree.strip_elements(holder, "script", "style", "meta", "base", "link", "iframe", with_tail=False)
        for endless in holder.iter("plaintext"):  # the one element that no tag closes
            endless.tag = "pre"
        holder.rewrite_links(lambda link: urls.join(url, link), resolve_base_href=False)
        return str(lxml.html.tostring(holder, encoding="unicode"))
    return f"<p>{escape(markup)}</p>"
