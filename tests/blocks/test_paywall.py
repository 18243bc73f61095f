import pytest

from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.walls.paywall import teaser
from tests.blocks.plain_pages import plain_snapshot

LINE = "The harbour office posts its tide tables each Monday, and the ferry crews plan their week around them."
LINE_ZH = "港务处每周一张贴潮汐表，渡轮的船员们照着它安排一周的航次。"
BODY, BODY_ZH = f"<p>{LINE}</p>", f"<p>{LINE_ZH}</p>"
OFFER = "<p>Full access for $4 a month.</p><p>Already a subscriber? <a href=/in>Sign in</a></p>"
FREE = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": %s}</script>'

TEASERS = [
    f"{BODY}<h2>Subscribe now to continue reading</h2>",
    f"{BODY * 20}<h2>This post is for paid subscribers</h2>",
    f"{BODY * 2}<p>To read the full story, please log in.</p>",
    f"{BODY}<p>You’ve reached your limit of free articles.</p>",
    BODY * 2 + OFFER,
    BODY * 2 + FREE % '"False"',
    f"{BODY_ZH}<p>订阅后继续阅读</p>",
    f"{BODY_ZH}<p>本文为付费内容，剩余 80% 未读</p>",
    f"{BODY_ZH}<button>开通会员，解锁全文</button><p>开通会员，解锁全文</p>",
]
WHOLE = [
    BODY,
    BODY * 20 + OFFER,
    BODY * 20 + FREE % "false",
    BODY * 2 + OFFER + FREE % "true",
    f"{BODY}<p>Subscribe to our newsletter. Already a subscriber? Thank you.</p>",
    f"{BODY}<a href=/next>Continue reading</a>",
    f"{BODY}<p>Subscribe to continue reading</p>{BODY * 10}",
    f"{BODY}<p>Readers dislike the words “subscribe to continue reading”.</p>",
    f"{BODY}<blockquote>Subscribe to continue reading</blockquote>",
    f"{BODY_ZH}<p>欢迎订阅我们的周报。</p>",
]


@pytest.mark.parametrize("page", [pytest.param(page, id=str(n)) for n, page in enumerate(TEASERS + WHOLE)])
@pytest.mark.parametrize("offer_score", [0, 1], ids=["offer dropped", "offer kept"])
def test_a_teaser_is_told_from_a_whole_article(page, offer_score):
    assert is_teaser(plain_snapshot(f"<h1>Tides</h1>{page}"), offer_score) == (page in TEASERS)


@pytest.mark.parametrize("offer_score", [0, 1])
def test_an_offer_in_another_column_ends_no_article(capture_html, offer_score):
    page = f"<h1>Tides</h1><div style='display:flex'><main style='width:600px'>{BODY}</main><aside>{OFFER}</aside>"
    assert not is_teaser(unpack(capture_html(page).snapshots[0]), offer_score)


def is_teaser(snapshot, offer_score):
    nodes = lay_out(snapshot).nodes
    scores = [1 if node.text in (LINE, LINE_ZH) else 0 if node.level == 1 else offer_score for node in nodes]
    return (teaser(snapshot, nodes, scores) or "").startswith("paywall: ")
