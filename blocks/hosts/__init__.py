"""What only a shared host can tell us: the account, data kept in its scripts, and its error pages."""

from blocks.hosts import wechat
from blocks.hosts.hosted import Hosted, PageRule
from blocks.hosts.sites import declared_url, is_web_url, site_of
from blocks.hosts.tokens import scrub
from blocks.snapshot import Snapshot

__all__ = ["PAGE_RULES", "Hosted", "PageRule", "declared_url", "read_host", "scrub", "site_of"]

PAGE_RULES: list[PageRule] = [wechat.PAGE_RULE]


def read_host(snapshot: Snapshot) -> Hosted:
    """The page's site, and whatever else its host knows better than the page's layout does."""
    url = snapshot.url if is_web_url(snapshot.url) else declared_url(snapshot) or snapshot.url
    if wechat.is_wechat(snapshot, url):
        return wechat.read_post(snapshot, url)
    return Hosted(snapshot, site_of(url))
