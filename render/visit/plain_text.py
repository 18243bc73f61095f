"""Sets a plain-text or Markdown answer as an HTML page, so that it becomes a document like any other."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

import webencodings

from blocks import urls
from blocks.hosts import TEXT_BODY_ID

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# `blocks.hosts` takes all of this element for the body: such a page has no menus, and a list of links may be all of it.
# Its class is the text's media type.
_PAGE = (
    f'<!doctype html><meta charset="utf-8"><main id="{TEXT_BODY_ID}" class="{{}}" style="max-width: 800px">{{}}</main>'
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_MARKDOWN_NAME = re.compile(r"\.(md|mdx|markdown)$|/llms(-full)?\.txt$", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_FRONT_MATTER = re.compile(r"\A---\n(\w[\w-]*:.*?)\n---\n", re.DOTALL)
# Any other tag is shown as it was written: it is a script, or no tag at all, as in Vec<T>.
_OTHER_TAG = re.compile(
    r"<(?!!--|/?(?:a|b|blockquote|br|center|code|dd|del|details|div|dl|dt|em|h[1-6]|hr|i|img|kbd|li|ol|p|picture|pre"
    r"|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|ul)[\s/>])",
    re.IGNORECASE,
)


def decoded(body: bytes, content_type: str) -> str:
    charset = _CHARSET.search(content_type)
    return str(webencodings.decode(body, (charset and webencodings.lookup(charset[1])) or webencodings.UTF8)[0])


def as_html(text: str, media_type: str, url: str) -> str:
    """Markdown is known by its type, by its name, or by a heading on its first line."""
    text = text.replace("\r\n", "\n").lstrip("\ufeff")
    address = urls.parse(url)
    if "markdown" in media_type or (address and _MARKDOWN_NAME.search(address.pathname)) or text.startswith("# "):
        return as_page(_markdown().render(_FRONT_MATTER.sub(r"```yaml\n\1\n```\n", text)), "text/markdown")
    paragraphs = (escape(paragraph) for paragraph in _BLANK_LINES.split(text.strip("\n")))
    return as_page(
        "".join(f'<p style="white-space: pre-wrap">{paragraph}</p>' for paragraph in paragraphs), "text/plain"
    )


def as_page(markup: str, media_type: str) -> str:
    return _PAGE.format(escape(media_type), markup)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and few pages need it

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for rule in ("html_inline", "html_block"):
        parser.add_render_rule(rule, lambda _, tokens, at, *__: _OTHER_TAG.sub("&lt;", tokens[at].content))
    return parser
