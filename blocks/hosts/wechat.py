"""Reads a post of a WeChat official account: whose it is, where its body is, and whether it is still there."""

import re
from datetime import datetime, timedelta, timezone

from msgspec.structs import replace

from blocks import incomplete
from blocks.hosts.graft import graft_post
from blocks.hosts.hosted import Hosted
from blocks.hosts.sites import WECHAT_HOST, declared_url, site_of, wechat_site
from blocks.hosts.wechat_data import is_set, repost, short_post, strings, variable
from blocks.metadata.dates import find_date
from blocks.phrases import any_of
from blocks.snapshot import Snapshot
from blocks.stages import Metadata, Status
from blocks.text import identity, tidy

_CHINA = timezone(timedelta(hours=8))
_ARTICLE_KIND = "0"
_ACCOUNT_ID = re.compile(r"[\w+/]{6,}=*", re.ASCII)
_NOTICE_CLASSES = ("weui-msg", "mesg-block", "global_error_msg")
_VERIFICATION = re.compile(any_of("walls.wechat_verification"), re.IGNORECASE)
_REMOVAL = re.compile(any_of("walls.wechat_removal"))
_MAX_NOTICE = 60
_MAX_TITLE = 64  # the most that WeChat lets an author type
_MAX_MADE_TITLE = 40
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[^\d][.!?]) ")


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
    name = variable(snapshot, "nickname", "data_nickname") or shown.get("js_name")
    metadata = Metadata(
        title=tidy(shown.get("activity-name") or variable(snapshot, "title") or meta.get("og:title", "")) or None,
        author=tidy(meta.get("og:article:author") or meta.get("author", "")) or None,
        published=_published(variable(snapshot, "time")) or find_date(shown.get("publish_time", "")),
        site_name=tidy(name or "") or None,
    )
    site = _site(snapshot, url, metadata.site_name)
    body = ids.get("js_content")
    if markup := repost(snapshot):
        snapshot, body = graft_post(snapshot, markup)
    elif (body is None or variable(snapshot, "kind") not in (None, _ARTICLE_KIND)) and (markup := short_post(snapshot)):
        snapshot, body = graft_post(snapshot, markup)
        metadata = replace(metadata, title=_short_title(metadata.title, _first_line(snapshot, body)))
    if body is None and (notice := _notice(snapshot)):
        return Hosted(snapshot, site, None, metadata, *notice)
    is_preview = is_set(snapshot, "for_sale") and not is_set(snapshot, "bought")
    missing = incomplete.reason("paywall", "this is the free preview of a paid post") if is_preview else None
    return Hosted(snapshot, site, body, metadata, incomplete=missing)


def _site(snapshot: Snapshot, url: str, name: str | None) -> str:
    if account := _account_id(snapshot):
        return wechat_site(account)
    for site in (site_of(url), site_of(declared_url(snapshot) or "")):
        if site.startswith(wechat_site("")):
            return site
    # Account names are unique. A page that gives not even that must teach no other.
    return wechat_site(name or variable(snapshot, "data_user") or f"unknown-{identity(snapshot.url) % 2**64:016x}")


def _account_id(snapshot: Snapshot) -> str | None:
    return next((value for value in strings(snapshot, "biz", "data_biz") if _ACCOUNT_ID.fullmatch(value)), None)


def _short_title(title: str | None, opening: str) -> str | None:
    """A post without a title gives its whole text as one, or nothing. Its first sentence then stands for it."""
    if title and len(title) <= _MAX_TITLE and "\\n" not in title:
        return title
    line = tidy(opening or (title or "").partition("\\n")[0])
    sentence = _SENTENCE_END.split(line)[0]
    return sentence[: _MAX_MADE_TITLE - 1].rstrip() + "…" if len(sentence) > _MAX_MADE_TITLE else sentence or None


def _first_line(snapshot: Snapshot, post: int) -> str:
    lines = (snapshot.text(child) for child in snapshot.elements[post].children if isinstance(child, int))
    return next(filter(None, lines), "")


def _published(seconds: str | None) -> str | None:
    if seconds is None or not re.fullmatch("[1-9][0-9]{9}", seconds):
        return None
    return datetime.fromtimestamp(int(seconds), _CHINA).isoformat()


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
