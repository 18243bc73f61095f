import html
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.hosts import read_host, scrub, site_of
from blocks.layout import lay_out
from blocks.snapshot import Snapshot, unpack

POST = "https://mp.weixin.qq.com/s"
SHORT = f"{POST}/AbCdEf"
SPELLINGS = {
    "plain": lambda url: url,
    "html": lambda url: f'<a href="{html.escape(url)}">',
    "prose": lambda url: f"原文：{url}，欢迎阅读",
    "json": lambda url: json.dumps({"href": url, "text": f'"{url}"\n'}),
    "escaped json": lambda url: json.dumps([url]).replace("/", "\\/").replace("&", "\\u0026"),
    "script in json": lambda url: json.dumps("'" + url.replace("&", "\\x26amp;") + "'"),
    "redirect": lambda url: f"https://out.test/go?to={quote(url, safe='')}&key=theirs",
    "two redirects": lambda url: "https://a.test/?u=" + quote(f"https://b.test/?to={quote(url, safe='')}&key=theirs"),
}


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://WWW.Example.test:443/a/b", "example.test"),
        ("http://reader:secret@example.test:8080/a", "example.test:8080"),
        ("http://[::1]:81/", "[::1]:81"),
        ("https://例子.测试/文章", "xn--fsqu00a.xn--0zwm56d"),
        ("https://blog.csdn.net/Heron/article/details/1", "blog.csdn.net/heron"),
        ("https://heron.blog.csdn.net/article/details/2", "blog.csdn.net/heron"),
        ("https://m.blog.csdn.net/heron/article/details/3", "blog.csdn.net/heron"),
        ("https://www.cnblogs.com/heron/p/1.html", "cnblogs.com/heron"),
        ("https://medium.com/%40heron/tides-1f2e", "medium.com/@heron"),
        ("https://heron.medium.com/tides-1f2e", "medium.com/@heron"),
        ("https://medium.com/", "medium.com"),
        ("https://campus.test/~heron/notes.html", "campus.test/~heron"),
        (f"{POST}?mid=1&__biz=MzA1%3D%3D#rd", "mp.weixin.qq.com/MzA1=="),
        ("file:///saved/my%20pages/a.html", "file:/saved/my pages"),
        ("http://[broken/", ""),
    ],
)
def test_site_of(url, site):
    assert site_of(url) == site


def test_a_saved_page_takes_the_site_that_it_declares():
    def site(**declared):
        return read_host(Snapshot("file:///saved/a.html", "file:///saved/a.html", [], [], **declared)).site

    assert site(links=[("canonical", "https://www.cnblogs.com/heron/p/1.html")]) == "cnblogs.com/heron"
    assert site(links=[("canonical", "/a")], meta=[("og:url", "https://example.test/a")]) == "example.test"
    assert site() == "file:/saved"


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.permutations(["mid=22", "monkey=1", "key=a1f", "uin=Mj%3D%3D", "exportkey=n_C+h/Q=", "pass_ticket=x%2By"]),
    st.integers(1, 6),
    st.sampled_from(["", "#rd"]),
)
def test_scrub_removes_the_tokens_and_nothing_else(spelling, parameters, count, fragment):
    def link(chosen):
        return SPELLINGS[spelling](POST + "?" * bool(chosen) + "&".join(chosen) + fragment)

    given_ones = parameters[:count]
    assert scrub(link(given_ones)) == link([name for name in given_ones if name.startswith("m")])


def test_scrub_knows_a_relative_link_and_leaves_other_sites_alone():
    assert scrub("/mp/profile_ext?__biz=MzA1&uin=7&key=9") == "/mp/profile_ext?__biz=MzA1"
    others = f"{SHORT} https://maps.test/?key=9 https://mp.weixin.qq.com.test/?uin=7"
    others += " https://qyapi.weixin.qq.com/webhook?key=9"
    assert scrub(others) == others


@pytest.fixture
def read(capture_html):
    def hosted(body, script="", url=SHORT, head=""):
        page = f"<!doctype html><head>{head}</head><body>{body}<script>{script}</script>"
        return read_host(unpack(capture_html(page, url).snapshots[0]))

    return hosted


def body_nodes(hosted):
    layout = lay_out(hosted.snapshot)
    return [node for node in layout.nodes if layout.tree.holds(hosted.body, node.element)]


ARTICLE = """<div id="js_article"><h1 id="activity-name"> 潮汐表怎么读 </h1><a id="js_name">海边笔记</a>
<div id="js_content" style="visibility:hidden;opacity:0"><p>先看<a href="/s?__biz=T3RoZXI=&amp;key=9">日期</a>。</p>
<img data-src="https://mmbiz.qpic.cn/mmbiz_png/tide/640"></div><p>预览时标签不可点</p></div>"""


def test_an_article_is_recognised_at_any_address(read):
    script = """var biz = null; var biz = "" || "SGVyb24="; var ct = "1709648409";
    var nickname = htmlDecode("海边&amp;笔记");"""
    hosted = read(ARTICLE, script, "http://127.0.0.1:8000/copy", '<meta property="og:article:author" content="阿鹭">')
    assert hosted.site == "mp.weixin.qq.com/SGVyb24="
    told = hosted.metadata
    assert (told.title, told.author, told.site_name) == ("潮汐表怎么读", "阿鹭", "海边&笔记")
    assert told.published == "2024-03-05T22:20:09+08:00"
    text, image = body_nodes(hosted)
    assert (text.text, text.runs[1].link) == ("先看日期。", "/s?__biz=T3RoZXI=")
    assert image.image == "https://mmbiz.qpic.cn/mmbiz_png/tide/640"


def test_pasted_markup_does_not_make_a_page_wechats(read):
    hosted = read(ARTICLE, url="https://digest.test/7")
    assert (hosted.site, hosted.body) == ("digest.test", None)


def test_without_its_scripts_a_post_is_known_by_its_address_or_name_or_else_stands_alone(read):
    assert read(ARTICLE, url=f"{POST}?__biz=SGVyb24=&mid=1").site == "mp.weixin.qq.com/SGVyb24="
    assert read(ARTICLE).site == "mp.weixin.qq.com/海边笔记"
    nameless = '<div id="js_content">退潮了。</div>'
    assert read(nameless, url=f"{POST}/one").site != read(nameless, url=f"{POST}/two").site


@pytest.mark.parametrize("shown", ["", '<div id="js_content">海边笔记 关注</div>'])
def test_a_picture_post_comes_from_script_data(read, shown):
    script = r"""window.biz = '' || 'SGVyb24='; window.item_show_type = '8' || ''; window.msg_title = '两张图' || '';
    var advert = {nick_name: '广告'};
    window.picture_page_info_list = [
      {cdn_url: 'https://img.test/1?a=1\x26amp;b=2', note: '}', watermark_info: {cdn_url: 'https://img.test/mark'}},
      {share_cover: {cdn_url: 'https://img.test/cover'}, list: [], cdn_url: 'https://img.test/2'},
    ].slice(0, 20);
    window.cgiDataNew = {nick_name: JsDecode('海边笔记'), content_noencode: JsDecode(
      '1 \x3c 2，it\'s \ud83c\udf0a\x0a\x0a见\x3ca href=\x22https://mp.weixin.qq.com/s?mid=1\x26amp;key=9\x22\x3e上篇\x3c/a\x3e。')};"""
    hosted = read(f'<div id="js_article">{shown}</div>', script)
    nodes = body_nodes(hosted)
    assert [node.image or node.text for node in nodes] == [
        "https://img.test/1?a=1&b=2",
        "https://img.test/2",
        "1 < 2，it's 🌊",
        "见上篇。",
    ]
    assert nodes[-1].runs[1].link == f"{POST}?mid=1"
    assert (hosted.metadata.title, hosted.metadata.site_name) == ("两张图", "海边笔记")
    order = [item for item in hosted.snapshot.walk(0) if isinstance(item, int)]
    assert order == list(range(len(hosted.snapshot.elements)))


@pytest.mark.parametrize(
    ("notice", "status"),
    [
        ('<div class="weui-msg"><h2>该内容已被发布者删除</h2></div>', "gone"),
        ('<div class="weui-msg"><h2>此内容因违规无法查看</h2></div>', "gone"),
        ('<div class="weui-msg"><h2>环境异常</h2><a>去验证</a></div>', "blocked"),
        ('<div id="js_content"><p class="weui-msg">该内容已被发布者删除</p><p>看到这句话怎么办？</p></div>', "ok"),
    ],
)
def test_notices(read, notice, status):
    assert read(notice).status == status


def short_post(text, title=""):
    script = f"var item_show_type = '10'; window.cgiDataNew = {{content_noencode: JsDecode({json.dumps(text)})}};"
    return (
        '<div id="js_article"></div>',
        script.replace("<", r"\x3c"),
        SHORT,
        f'<meta property="og:title" content="{title}">',
    )


def test_a_text_posts_markup_is_not_its_text(read):
    text = '<span>涨潮</span><a class="x" href="/s?mid=1">第一行\n\n<span>第二行</span></a>完<br/>'
    text += "List<int> &amp; <wx-topic>#海</wx-topic>"
    nodes = body_nodes(read(*short_post(text)))
    assert [node.text for node in nodes] == ["涨潮第一行", "第二行完", "List<int> & #海"]
    assert [run.text for node in nodes for run in node.runs if run.link] == ["第一行", "第二行"]


@pytest.mark.parametrize(
    ("text", "declared", "title"),
    [
        ("今天退潮\n\n去赶海", r"今天退潮\n\n去赶海", "今天退潮"),
        ("今天退潮。" + "去赶海" * 30, "今天退潮。" + "去赶海" * 30, "今天退潮。"),
        ("潮" * 90, "", "潮" * 39 + "…"),
        ("今天退潮。", "赶海记。上篇", "赶海记。上篇"),
    ],
)
def test_an_untitled_post_gets_a_short_title(read, text, declared, title):
    assert read(*short_post(text, declared)).metadata.title == title


REPOSTED = """<h2>潮汐</h2><p>一天<b>两次</b>。</p><p style="display: none">暗</p>
<img data-src="https://img.test/1"><ul><li>大潮</li><li>小潮</li></ul>"""


@pytest.mark.parametrize(
    ("template", "script"),
    [
        (f'<script id="content_tpl" type="text/html">{REPOSTED}</script>', ""),
        ("", f"var data = {{content_noencode: JsDecode({json.dumps(REPOSTED)})}};"),
    ],
    ids=["template", "data"],
)
def test_an_old_repost_gives_the_remark_and_the_whole_article(read, template, script):
    card = '<p id="js_share_notice"></p><div id="js_share_content"><div id="js_content">一天...</div>阅读全文</div>'
    other = f'<script type="text/html"><div><# if (x) #>{"广告" * 200}</div></script>'
    script += """var item_show_type = "0"; document.getElementById('js_share_notice').innerHTML = "值得一读";"""
    nodes = body_nodes(read(card + template + other, script))
    assert [node.image or node.text for node in nodes] == [
        "值得一读",
        "潮汐",
        "一天两次。",
        "https://img.test/1",
        "大潮",
        "小潮",
    ]
    assert nodes[1].kind == "heading"


@pytest.mark.parametrize(
    ("script", "is_preview"),
    [
        ("var isPaySubscribe = '1' * 1; var isPaid = '0' * 1;", True),
        ("window.cgiDataNew = {is_pay_subscribe: '1' * 1, user_info: {is_paid: '' * 1}};", True),
        ("var isPaySubscribe = '1' * 1; var isPaid = '1' * 1;", False),
        ("var isPaySubscribe = '0' * 1; var forbid = window.isPaySubscribe ? 1 : 0;", False),
    ],
)
def test_a_paid_posts_preview_is_incomplete(read, script, is_preview):
    hosted = read(ARTICLE, script)
    assert (hosted.status, (hosted.incomplete or "").startswith("paywall: ")) == ("ok", is_preview)
