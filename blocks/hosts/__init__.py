"""What only a shared host can tell us: the account, data kept in its scripts, and its error pages."""

from blocks.files.file_layout import lay_out_file
from blocks.hosts import wechat, wechat_data
from blocks.hosts.hosted import Hosted, PageRule
from blocks.hosts.sites import declared_url, site_of
from blocks.hosts.text_file import TEXT_BODY_ID, read_text_file
from blocks.hosts.tokens import scrub
from blocks.snapshot import Snapshot
from blocks.urls import is_web_url

__all__ = ["PAGE_RULES", "TEXT_BODY_ID", "Hosted", "PageRule", "declared_url", "read_host", "scrub", "site_of"]

PAGE_RULES: list[PageRule] = [wechat_data.POST_RULE, wechat_data.REPOST_RULE]


def read_host(snapshot: Snapshot) -> Hosted:
    """The page's site, and whatever else its host knows better than the page's layout does."""
    url = snapshot.url if is_web_url(snapshot.url) else declared_url(snapshot) or snapshot.url
    if snapshot.file:
        return Hosted(lay_out_file(snapshot, snapshot.file)[0], site_of(url))
    if hosted := read_text_file(snapshot, site_of(url)):
        return hosted
    if wechat.is_wechat(snapshot, url):
        return wechat.read_post(snapshot, url)
    return Hosted(snapshot, site_of(url))
