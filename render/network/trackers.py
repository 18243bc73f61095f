"""Well-known hosts that serve only advertising or analytics. Pages load faster without them, and lose no text.

Hosts that may also bring content are left out on purpose: consent managers, comment services, embedded players,
recommendation boxes, and testing tools that hide a page until they have run.
"""

from collections.abc import Collection

from blocks.urls import registrable_domain

_ADVERTISING = """
    2mdn.net 3lift.com adform.net adnxs.com adsafeprotected.com adservice.google.com adsrvr.org ads-twitter.com
    ads.linkedin.com amazon-adsystem.com bat.bing.com bidswitch.net casalemedia.com criteo.com criteo.net
    crwdcntrl.net doubleclick.net doubleverify.com googleadservices.com googlesyndication.com googletagservices.com
    id5-sync.com indexww.com moatads.com openx.net pubmatic.com rlcdn.com rubiconproject.com sharethrough.com
    smartadserver.com teads.tv
    cpro.baidu.com cpro.baidustatic.com dup.baidustatic.com gdt.qq.com pos.baidu.com tanx.com
"""
_ANALYTICS = """
    analytics.google.com analytics.tiktok.com chartbeat.com chartbeat.net clarity.ms cloudflareinsights.com
    google-analytics.com googletagmanager.com hotjar.com imrworldwide.com mc.yandex.com mc.yandex.ru nr-data.net
    quantserve.com scorecardresearch.com snap.licdn.com statcounter.com stats.wp.com
    51.la cnzz.com hm.baidu.com hmcdn.baidu.com mmstat.com pingjs.qq.com push.zhanzhang.baidu.com zz.bdstatic.com
"""
_DOMAINS = frozenset((_ADVERTISING + _ANALYTICS).split())


def is_third_party_tracker(host: str, page_hosts: Collection[str]) -> bool:
    """Whether a host is listed, or below a listed domain, and the page has not been on that host's site."""
    labels = host.split(".")
    if not any(".".join(labels[start:]) in _DOMAINS for start in range(len(labels) - 1)):
        return False
    return registrable_domain(host) not in map(registrable_domain, page_hosts)
