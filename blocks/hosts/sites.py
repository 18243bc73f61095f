"""Names the site of a URL: a host, or one account on a host that many share."""

import re
from urllib.parse import unquote

from blocks import urls
from blocks.snapshot import Snapshot
from blocks.tree import absolute_link

WECHAT_HOST = "mp.weixin.qq.com"

_FIRST_SEGMENT = re.compile(r"/([^/]+)")
# Home folders and handles name an account on any host.
_HANDLE = re.compile(r"/([~@][\w.-]+)(?:/|$)")
_ACCOUNT_PATHS = {
    **dict.fromkeys(
        (
            "ameblo.jp", "blog.51cto.com", "blog.csdn.net", "blog.goo.ne.jp", "blog.livedoor.jp", "blog.naver.com",
            "blog.udn.com", "cnblogs.com", "codeberg.org", "dev.to", "gist.github.com", "gitee.com", "github.com",
            "gitlab.com", "medium.com", "note.com", "qiita.com", "tumblr.com", "write.as", "yuque.com", "zenn.dev",
        ),
        _FIRST_SEGMENT,
    ),
    "habr.com": re.compile(r"/\w\w/(companies/[^/]+)"),
    "my.oschina.net": re.compile(r"/((?:u/)?[^/]+)"),
    "reddit.com": re.compile(r"/((?:r|user)/[^/]+)"),
    "sites.google.com": re.compile(r"/([^/]+/[^/]+)"),
    "xueqiu.com": re.compile(r"/(\d+)"),
}  # fmt: skip
# These give an account a subdomain as well as a path.
_ACCOUNT_SUBDOMAINS = {"blog.csdn.net": "", "medium.com": "@"}
_WECHAT_ACCOUNT = re.compile(r"[?&;]__biz=([^&]+)")


def declared_url(snapshot: Snapshot) -> str | None:
    """The web address that a page gives as its own."""
    links = [href for rel, href in snapshot.links if "canonical" in rel.split()]
    links += [content for name, content in snapshot.meta if name == "og:url"]
    absolute = (absolute_link(snapshot.base, link) for link in links if link.strip())
    return next((url for url in absolute if url and urls.is_web_url(url)), None)


def site_of(url: str) -> str:
    """The site that a URL alone names. A file's is its folder, and a malformed URL's is empty."""
    parsed = urls.parse(url)
    if not parsed:
        return ""
    path = unquote(parsed.pathname)
    if parsed.protocol == "file:":
        return f"file:{parsed.host and '//' + parsed.host}{path.rpartition('/')[0] or '/'}"
    host = parsed.hostname.rstrip(".").removeprefix("www.") + (f":{parsed.port}" if parsed.port else "")
    if host == WECHAT_HOST and (match := _WECHAT_ACCOUNT.search(parsed.search)):
        return wechat_site(unquote(match[1]))
    label, _, parent = host.partition(".")
    if label in ("m", "old") and parent in _ACCOUNT_PATHS:
        host = parent
    elif parent in _ACCOUNT_SUBDOMAINS:
        return f"{parent}/{_ACCOUNT_SUBDOMAINS[parent]}{label}"
    match = _ACCOUNT_PATHS.get(host, _HANDLE).match(path)
    return f"{host}/{match[1].lower()}" if match and host else host


def wechat_site(account: str) -> str:
    return f"{WECHAT_HOST}/{account}"
