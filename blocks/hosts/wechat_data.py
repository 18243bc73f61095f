"""What a WeChat page keeps in its scripts: the patterns that find it, and the post that it describes."""

import html
import re

from blocks.hosts.hosted import PageRule
from blocks.snapshot import Snapshot
from blocks.text import printable

_STRING = r"""("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')"""
# The first string that is not empty in `"" || "value"`, which may be wrapped in a decoding call.
_VALUE = rf"""\s*(?:(?:""|''|[\w.]+)\s*\|\|\s*)*(?:\w+\(\s*)?{_STRING}"""


def _assigned(*names: str) -> str:
    return rf"(?:\b(?:var|let|const)\s+|\bwindow\.)(?:{'|'.join(names)})\s*={_VALUE}"


def _in_page_data(name: str) -> str:
    """A field of the page's own data. The advertisements' data has fields of the same names."""
    return rf"\bwindow\.cgiData(?:New)?\s*=\s*\{{[\s\S]{{0,1500}}?\b{name}:{_VALUE}"


def _flag(*names: str) -> str:
    return rf"""\b(?:{"|".join(names)})\s*[=:]\s*['"]?(\d)"""


POST_RULE: PageRule = {
    "when": "#js_content, #js_article, body.wx_wap_page, .weui-msg",
    "reveal": "#js_content",
    "variables": {
        "biz": _assigned("biz"),
        "data_biz": rf"\bbiz(?:uin)?:{_VALUE}",
        "data_user": _in_page_data("user_name"),
        "nickname": _assigned("nickname"),
        "data_nickname": _in_page_data("nick_name"),
        "title": _assigned("msg_title"),
        "time": _assigned("ct", "create_time"),
        "kind": _assigned("item_show_type"),
        # An article keeps a copy of its markup under the same name, which would only swell the snapshot.
        "text": rf"\bcontent_noencode:(?!\s*(?:\w+\(\s*)?.(?:\\x3c|<)(?!a\b|span\b|wx)\w){_VALUE}",
        "pictures": r"\bwindow\.picture_page_info_list\s*=\s*(\[[\s\S]*?\])\s*(?:\.slice|;)",
        "for_sale": _flag("isPaySubscribe", "is_pay_subscribe"),
        "bought": _flag("isPaid", "is_paid"),
    },
}
# A repost in the older layout shows a card with 140 characters of the article. All of it is in a template.
REPOST_RULE: PageRule = {
    "when": "#js_share_content #js_content",
    "reveal": "",
    "variables": {
        "repost_note": rf"""(?:\bguide_words:|\(['"]js_share_notice['"]\)\.innerHTML\s*=){_VALUE}""",
        "repost_data": rf"\bcontent_noencode:{_VALUE}",
        "repost_template": r"^\s*(<[a-z](?![\s\S]*<#)[\s\S]*)",  # the page's other templates hold code, in <# #>
    },
}

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_CONTROL_ESCAPES = {"n": "\n", "r": "", "t": " "}
_PICTURE_PART = re.compile(rf"[{{}}]|\bcdn_url:{_VALUE}|{_STRING}")
_LINE_BREAK = re.compile(r"<br\s*/?>|</?(?:p|div|section)(?:\s[^<>]*)?>|\r\n?")
_ANCHOR = re.compile(r"(<a\s[^<>]*>).*?(?:</a>|\Z)", re.DOTALL)
# In a post of plain text, any other `<` was typed by its author.
_TYPED_BRACKET = re.compile(r"<(?!/?(?:a|b|em|i|img|span|strong|(?:mp|wx)[\w-]+)(?:\s[^<>]*)?/?>)")


def strings(snapshot: Snapshot, *names: str) -> list[str]:
    """The values of these variables that are not empty, in order."""
    values = (_decode(literal) for name in names for literal in snapshot.variables.get(name, ()))
    return [value for value in values if value]


def variable(snapshot: Snapshot, *names: str) -> str | None:
    return next(map(html.unescape, strings(snapshot, *names)), None)


def is_set(snapshot: Snapshot, flag: str) -> bool:
    return snapshot.variables.get(flag, [])[:1] == ["1"]


def short_post(snapshot: Snapshot) -> str:
    """The markup of a picture or short-text post."""
    pictures = "".join(f'<img src="{html.escape(url)}">' for url in _pictures(snapshot))
    return pictures + _paragraphs(next(iter(strings(snapshot, "text")), ""))


def repost(snapshot: Snapshot) -> str:
    """The markup of a repost in the older layout: the account's remark, and then the article."""
    template = max(snapshot.variables.get("repost_template", ()), key=len, default="")
    article = next(iter(strings(snapshot, "repost_data")), printable(template))
    return article and _paragraphs(next(iter(strings(snapshot, "repost_note")), "")) + article


def _decode(literal: str) -> str:
    """The value of a JavaScript string literal."""

    def character(escape: re.Match[str]) -> str:
        return _CONTROL_ESCAPES.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))

    # Escapes spell a character outside the basic plane as two surrogates.
    paired = _ESCAPE.sub(character, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return printable(paired)


def _pictures(snapshot: Snapshot) -> list[str]:
    """Each picture's own address. Its watermark and cover have one too, a level further in."""
    urls, depth = [], 0
    for part in _PICTURE_PART.finditer("".join(snapshot.variables.get("pictures", ()))):
        depth += {"{": 1, "}": -1}.get(part[0], 0)
        if part[1] and depth == 1:
            urls.append(_decode(part[1]).replace("&amp;", "&"))
    return [url for url in dict.fromkeys(urls) if url]


def _paragraphs(text: str) -> str:
    """A paragraph for each line of a text with inline markup. A link that spans lines is repeated on each."""
    text = _TYPED_BRACKET.sub("&lt;", _LINE_BREAK.sub("\n", text))
    text = _ANCHOR.sub(lambda link: link[0].replace("\n", "</a>\n" + link[1].replace("\n", " ")), text)
    return "".join(f"<p>{line}</p>" for line in text.split("\n") if line.strip())
