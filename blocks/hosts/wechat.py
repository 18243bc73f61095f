"""Reads a post of a WeChat official account: whose it is, where its body is, and whether it is still there."""

import html
import re
from datetime import datetime, timedelta, timezone

from blocks.data import Metadata, Status
from blocks.hosts.graft import Line, graft_post
from blocks.hosts.hosted import Hosted, PageRule
from blocks.hosts.sites import WECHAT_HOST, declared_url, site_of, wechat_site
from blocks.metadata.dates import find_date
from blocks.snapshot import Snapshot
from blocks.text import identity, printable

_CHINA = timezone(timedelta(hours=8))
_STRING = r"""("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')"""
# The first string that is not empty in `"" || "value"`, which may be wrapped in a decoding call.
_VALUE = rf"""\s*(?:(?:""|''|[\w.]+)\s*\|\|\s*)*(?:\w+\(\s*)?{_STRING}"""


def _assigned(*names: str) -> str:
    return rf"(?:\b(?:var|let|const)\s+|\bwindow\.)(?:{'|'.join(names)})\s*={_VALUE}"


def _in_page_data(name: str) -> str:
    """A field of the page's own data. The advertisements' data has fields of the same names."""
    return rf"\bwindow\.cgiData(?:New)?\s*=\s*\{{[\s\S]{{0,1500}}?\b{name}:{_VALUE}"


PAGE_RULE: PageRule = {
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
        "text": rf"\bcontent_noencode:(?!\s*(?:\w+\(\s*)?.(?:\\x3c|<)(?!a\b)\w){_VALUE}",
        "pictures": r"\bwindow\.picture_page_info_list\s*=\s*(\[[\s\S]*?\])\s*(?:\.slice|;)",
    },
}

_ARTICLE_KIND = "0"
_ACCOUNT_ID = re.compile(r"[\w+/]{6,}=*", re.ASCII)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_CONTROL_ESCAPES = {"n": "\n", "r": "", "t": " "}
_PICTURE_PART = re.compile(rf"[{{}}]|\bcdn_url:{_VALUE}|{_STRING}")
_ANCHOR = re.compile(r"<a\b([^<>]*)>([^<>]*)</a>")
_HREF = re.compile(r"""\shref=["']([^"']+)""")
_NOTICE_CLASSES = ("weui-msg", "mesg-block", "global_error_msg")
_VERIFICATION = re.compile("环境异常|完成验证|去验证|过于频繁|请在微信客户端打开|Environment abnormal", re.IGNORECASE)
_REMOVAL = re.compile("删除|违规|无法查看|屏蔽|注销|已过期|已迁移|不存在|发送失败|涉嫌|侵权|deleted|violat|expired")
_MAX_NOTICE = 60


def is_wechat(snapshot: Snapshot, url: str) -> bool:
    """Other sites paste in WeChat's markup with an article, but neither its variables nor its <body>."""
    if site_of(url).partition("/")[0] == WECHAT_HOST or _account_id(snapshot):
        return True
    body = next((element.attrs for element in snapshot.elements[:2] if element.tag == "body"), {})
    return body.get("id") == "activity-detail" or "wx_wap_page" in body.get("class", "").split()


def read_post(snapshot: Snapshot, url: str) -> Hosted:
    ids = {
        element.attrs["id"]: at for at, element in reversed([*enumerate(snapshot.elements)]) if "id" in element.attrs
    }
    shown = {name: snapshot.text(ids[name]) for name in ("activity-name", "js_name", "publish_time") if name in ids}
    meta = dict(snapshot.meta)
    name = _variable(snapshot, "nickname", "data_nickname") or shown.get("js_name")
    metadata = Metadata(
        title=_tidy(shown.get("activity-name") or _variable(snapshot, "title") or meta.get("og:title")),
        author=_tidy(meta.get("og:article:author") or meta.get("author")),
        published=_published(_variable(snapshot, "time")) or find_date(shown.get("publish_time", "")),
        site_name=_tidy(name),
    )
    site = _site(snapshot, url, metadata.site_name)
    body = ids.get("js_content")
    if body is None or _variable(snapshot, "kind") not in (None, _ARTICLE_KIND):
        pictures, lines = _pictures(snapshot), _lines(snapshot)
        if pictures or lines:
            snapshot, body = graft_post(snapshot, pictures, lines)
    if body is None and (notice := _notice(snapshot)):
        return Hosted(snapshot, site, None, metadata, *notice)
    return Hosted(snapshot, site, body, metadata)


def _site(snapshot: Snapshot, url: str, name: str | None) -> str:
    if account := _account_id(snapshot):
        return wechat_site(account)
    for site in (site_of(url), site_of(declared_url(snapshot) or "")):
        if site.startswith(wechat_site("")):
            return site
    # Account names are unique. A page that gives not even that must teach no other.
    return wechat_site(name or _variable(snapshot, "data_user") or f"unknown-{identity(snapshot.url) % 2**64:016x}")


def _account_id(snapshot: Snapshot) -> str | None:
    values = (_decode(literal) for name in ("biz", "data_biz") for literal in snapshot.variables.get(name, ()))
    return next((value for value in values if _ACCOUNT_ID.fullmatch(value)), None)


def _variable(snapshot: Snapshot, *names: str) -> str | None:
    values = (_decode(literal) for name in names for literal in snapshot.variables.get(name, ()))
    return next((html.unescape(value) for value in values if value), None)


def _decode(literal: str) -> str:
    """The value of a JavaScript string literal."""

    def character(escape: re.Match[str]) -> str:
        return _CONTROL_ESCAPES.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))

    # Escapes spell a character outside the basic plane as two surrogates.
    paired = _ESCAPE.sub(character, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return printable(paired)


def _tidy(text: str | None) -> str | None:
    return " ".join(printable(text or "").split()) or None


def _published(seconds: str | None) -> str | None:
    if seconds is None or not re.fullmatch("[1-9][0-9]{9}", seconds):
        return None
    return datetime.fromtimestamp(int(seconds), _CHINA).isoformat()


def _pictures(snapshot: Snapshot) -> list[str]:
    """Each picture's own address. Its watermark and cover have one too, a level further in."""
    urls, depth = [], 0
    for part in _PICTURE_PART.finditer("".join(snapshot.variables.get("pictures", ()))):
        depth += {"{": 1, "}": -1}.get(part[0], 0)
        if part[1] and depth == 1:
            urls.append(_decode(part[1]).replace("&amp;", "&"))
    return [url for url in dict.fromkeys(urls) if url]


def _lines(snapshot: Snapshot) -> list[Line]:
    """The text of a picture or short-text post, in which links are the only markup."""
    source = next(filter(None, map(_decode, snapshot.variables.get("text", ()))), "")
    lines = []
    for written in filter(str.strip, source.splitlines()):
        line: Line = []
        done = 0
        for anchor in _ANCHOR.finditer(written):
            href = _HREF.search(anchor[1])
            line += [
                (written[done : anchor.start()], None),
                (anchor[2], href[1].replace("&amp;", "&") if href else None),
            ]
            done = anchor.end()
        lines.append([(html.unescape(text), link) for text, link in [*line, (written[done:], None)] if text])
    return lines


def _notice(snapshot: Snapshot) -> tuple[Status, str] | None:
    """What a page with no post says in its place."""
    boxes = (at for at, element in enumerate(snapshot.elements) if _is_notice(element.attrs.get("class", "")))
    box = next(boxes, None)
    if box is None:
        return None
    text = snapshot.text(box)
    if _VERIFICATION.search(text):
        return "blocked", f"WeChat asks for verification: {text[:_MAX_NOTICE]}"
    return ("gone", f"WeChat's notice: {text[:_MAX_NOTICE]}") if _REMOVAL.search(text) else None


def _is_notice(classes: str) -> bool:
    return any(name in _NOTICE_CLASSES for name in classes.split())
