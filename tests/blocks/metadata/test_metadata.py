import json

import pytest

from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.stages import Metadata
from tests.blocks.plain_pages import plain_snapshot

SITE = "https://harbour.test"
PROSE = (
    "<p>The harbour office posts the tables that the crews have used for years, and you can read them from the quay."
    " This is the place from which the boats leave with the morning tide, and to which they are back by the dusk.</p>"
) * 3
CHINESE = "<p>港务处每周一张贴潮汐表，渡船的船员据此安排一周的航班，游客也可以在码头的公告栏里查到。</p>" * 3
H1 = "<h1>Reading the tide tables</h1>"


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


def read(page, path="/tides"):
    snapshot = plain_snapshot(page, SITE + path)
    return read_metadata(snapshot, lay_out(snapshot).nodes)


def cases(*rows):
    return pytest.mark.parametrize(("page", "expected"), rows, ids=map(str, range(len(rows))))


def test_an_empty_page_says_nothing():
    assert read("") == Metadata()


def test_declared_metadata():
    graph = [
        {"@type": "ItemList", "itemListElement": [{"@type": "Article", "author": "Someone Else"}]},
        {"@type": "BlogPosting", "author": [{"@id": "#ana"}, "Li Wei"], "datePublished": "2024-03-05T09:00:00+01:00"},
        {"@type": "Person", "@id": "#ana", "name": "Ana Reed"},
    ]
    head = f'<html lang="en-GB"><link rel="canonical" href="/tides/">{meta("og:site_name", "Quay &amp;amp; Co")}'
    assert read(f"{head}<title>Tides | Quay &amp; Co</title>{linked({'@graph': graph})}{PROSE}") == Metadata(
        "Tides", "Ana Reed; Li Wei", "2024-03-05T09:00:00+01:00", "en", f"{SITE}/tides/", None, "Quay & Co"
    )


@pytest.mark.parametrize(
    "data",
    ["{", "[" * 5000 + '{"a"', "null", '{"@type": [{}], "@id": []}', '{"@type": "Article", "author": [[7], {}]}'],
    ids=range(5),
)  # fmt: skip
def test_broken_json_ld_is_passed_over(data):
    found = read(f"{linked(data)}{H1}{PROSE}")
    assert (found.title, found.author) == ("Reading the tide tables", None)


@cases(
    (f"<title>Reading the tide tables | Guides | Quay</title>{H1}", "Reading the tide tables"),
    ("<title>Harbour - Tides</title>", "Tides"),
    ("<title>潮汐表怎么读_生活频道_海港网</title>", "潮汐表怎么读"),
    ("<title>Tides - a primer - Quay</title><h1>Tides - a primer</h1>", "Tides - a primer"),
    ("<title>Tides of the north | Quay</title><h1>Quay</h1><h2>Tides of the north</h2>", "Tides of the north"),
    ("<title>Quay notes</title><h1><a href='/'>Quay notes</a></h1><h2>Tides</h2>", "Tides"),
    (f"<title>Best tide tables 2024</title>{H1}", "Reading the tide tables"),
    ("<title>The &lt;time&gt; element</title>", "The <time> element"),
    (linked({"@type": "NewsArticle", "headline": "Ferry is back"}) + "<h1>Coast: Ferry is back</h1>", "Ferry is back"),
)
def test_title(page, expected):
    assert read(page + PROSE).title == expected


@cases(
    (f"{H1}<p>By Ana Reed and Li Wei | March 5, 2024</p>", "Ana Reed; Li Wei"),
    (f"{H1}<p>By Ana Reed, Harbour Correspondent</p>", "Ana Reed"),
    (f"{H1}<div>Written by</div><div>Ana Reed</div>", "Ana Reed"),
    (f"{H1}<p><a href='/author/ana/'>Ana Reed</a> 4 min</p>", "Ana Reed"),
    (f"{H1}<p>2024年3月5日 来源：海港网 作者：李维 编辑：王岸</p>", "李维"),
    (f"{meta('author', 'a.reed')}{H1}<p class='byline'>Ana Reed</p>", "Ana Reed"),
    (f"{H1}{PROSE}<p>（作者：李维）</p>", "李维"),
    (f"{meta('article:author', 'https://social.test/ana')}{H1}<p>Sort by Price</p>", None),
    (f"{H1}<p>By noon the water had left the bay entirely.</p>", None),
    (f"{H1}<div class='comment'><span class='author'>Li Wei</span></div>", None),
)
def test_author(page, expected):
    assert read(page + PROSE).author == expected


@cases(
    (f"{meta('article:published_time', '2024-03-05')}{H1}<p>April 9, 2024</p>", "2024-03-05"),
    (f"{meta('article:published_time', '2025-01-20')}{H1}<p>Published March 5, 2024</p>", "2024-03-05"),
    (f"{meta('article:published_time', '0001-01-01')}{H1}<time datetime='2024-03-05'>Tuesday</time>", "2024-03-05"),
    (f"{H1}<p>Updated April 9, 2024 · Posted March 5, 2024</p>", "2024-03-05"),
    (f"{H1}<p>发布时间：2024年3月5日 14:20</p>", "2024-03-05"),
    (f"{H1}{PROSE}<h3>Published</h3><p>5 March 2024</p>", "2024-03-05"),
    (H1 + "".join(f"<p>Posted {day} March 2024</p>{PROSE}" for day in (5, 6, 9)), "2024-03-05"),
    (f"{H1}<p>The pier was opened on March 5, 1998.</p>", None),
    (f"{H1}<p>码头于1998年3月5日建成。</p>", None),
    (f"{H1}<p>3 days ago</p>{PROSE}<p>© 2024</p>", None),
    (f"{H1}{PROSE}<p>Posted 5 March 2024</p><p>Posted 6 March 2024</p>", None),
)
def test_published(page, expected):
    assert read(page + PROSE).published == expected


@cases(
    (f"<html lang='en'>{CHINESE}", "zh"),
    (f"<html lang='zh-CN'>{PROSE}", "en"),
    (f"<html lang='de'>{PROSE}", "en"),
    ("<html lang='zh'><p>港の事務所は毎週月曜日に潮見表を貼り出しています。</p>", "ja"),
    ("<html lang='bg'><p>Пристанището публикува таблиците всеки понеделник.</p>", "bg"),
    ("<html lang='fi_FI'><p>Satama julkaisee taulukot maanantaisin.</p>", "fi"),
    ("<html lang='en'><p>Havnen hænger nye tidevandstabeller op hver mandag, og færgen sejler efter dem.</p>", "da"),
    ("<p>Přístav vyvěšuje tabulky přílivu každé pondělí a posádky si podle nich plánují týden.</p>", "cs"),
    ("<p>Portul afișează în fiecare luni tabelele mareelor, iar echipajele își fac planurile după ele.</p>", "ro"),
    ("<p>Пристанището публикува таблиците всеки понеделник, а екипажите планират седмицата си.</p>", "bg"),
    ("<html lang='nb'><p>Havnen henger opp nye tabeller hver mandag, og fergen går etter dem.</p>", "nb"),
    ("<html lang='en'><p>항만 사무소는 매주 월요일에 조석표를 게시합니다. Node, Docker</p>", "ko"),
    ("<p>用 Docker Compose 部署 PostgreSQL 时，先检查数据目录。</p>", "zh"),
    ("<html lang='de'><p>Home, Shop, Blog, Newsletter, Login</p>", "de"),
    ("<p>Hello</p>", None),
    (PROSE, "en"),
    ("<p>12:40</p>", None),
)
def test_language(page, expected):
    assert read(page).language == expected


@pytest.mark.parametrize(
    ("path", "link", "label", "follows"),
    [
        ("/tides", "/tides?page=2", "Next »", True),
        ("/tides?id=4&page=2", "/tides?page=3&id=4", "3", True),
        ("/tides/", "/tides/2/", "2", True),
        ("/news/871.html", "/news/871_2.html", "下一页", True),
        ("/news/871_2.html", "/news/871_3.html", "3", True),
        ("/tides-part1.html", "/tides-part2.html", "Next page", True),
        ("/thread-871-1-1.html", "/thread-871-2-1.html", "下一页", True),
        ("/viewtopic.php?t=871", "/viewtopic.php?t=871&start=15", "Next", True),
        ("/tides", "/tides?page=3", "Next", False),
        ("/tides", "/tides-2", "Next", False),
        ("/tides", "/currents?page=2", "Next", False),
        ("/tides", "https://other.test/tides?page=2", "Next", False),
        ("/tides", "/tides?comment-page=2", "Next", False),
        ("/posts/7", "/posts/8", "Next", False),
        ("/?p=7", "/?p=8", "Next", False),
        ("/manual/intro_1.html", "/manual/intro_2.html", "下一页", False),
        ("/", "/page/2/", "Next", False),
        ("/tag/tides/", "/tag/tides/page/2/", "Next", False),
    ],
)
def test_next_page_is_only_the_next_part(path, link, label, follows):
    assert read(f'{H1}{PROSE}<a href="{link}">{label}</a>', path).next_page == (SITE + link if follows else None)


def test_a_listing_has_no_next_part():
    teasers = "".join(f"<h2><a href='/{n}'>Notes from the quay, {n}</a></h2>{PROSE}" for n in range(5))
    link = '<link rel="next" href="?page=2">'
    assert read(link + teasers).next_page is None
    assert read(link + H1 + PROSE).next_page == f"{SITE}/tides?page=2"
