"""Paged articles, crawled live."""

import random

import pytest
from msgspec.structs import replace

import blocksift
from blocks.stages import Choices
from blocksift.pipeline import further_parts
from blocksift.pipeline.page import analyse, sift
from blocksift.pipeline.paging import find_holders, join_parts
from tests.blocksift.sites import paragraphs, run

OPTIONS = {"keep": ".story", "drop": "nav, footer, h1, .pagination"}
CHINESE = "考察队在{}的清晨出发，沿河谷走了一天，傍晚才在冰川脚下扎营。大家把样本逐一编号，又核对了记录。"


def lines(name):
    return paragraphs(name) if name.isascii() else [CHINESE.format(f"{name}{day}日") for day in range(1, 5)]


def part(title, body, following=None, date="2024-03-01", opening=""):
    label = "Next page" if title.isascii() else "下一页"
    link = f'<div class="pagination"><a href="{following}">{label}</a></div>' if following else ""
    return f"""<!doctype html><title>{title}</title><meta property="article:published_time" content="{date}">
        <nav><a href="/">Home</a> <a href="/about">About</a></nav>
        <article><h1>{title}</h1>{opening}<div class="story">{"".join(f"<p>{line}</p>" for line in body)}</div>{link}
        </article><footer>Copyright 2024</footer>"""


@pytest.fixture
def paged(new_server):
    site = new_server()

    def serve(path, *parts, ends=True):
        """Each part is a title, the name of a body and perhaps a date. Returns the parts' URLs."""
        return [
            site.route(
                f"/{path}?page={number}",
                part(title, lines(name), None if ends and number == len(parts) else f"?page={number + 1}", *date),
            )
            for number, (title, name, *date) in enumerate(parts, 1)
        ]

    serve.site = site
    return serve


def text(*names):
    return "\n".join(line for name in names for line in lines(name))


def documents(crawl):
    return dict(crawl.sql("SELECT url, text FROM documents").to_numpy())


def test_only_the_parts_of_one_article_are_joined(paged, tmp_path):
    expected = {
        paged("river", ("The river", "ash"), ("The river - Page 2", "birch"))[0]: text("ash", "birch"),
        paged("jiang", ("长江源头考察记", "三月"), ("长江源头考察记（2）", "四月"))[0]: text("三月", "四月"),
        paged("cms", ("About us", "cedar"), ("Our prices", "elm"))[0]: text("cedar"),
        paged("gongsi", ("关于我们", "五月"), ("收费标准", "六月"))[0]: text("五月"),
        paged("diary", ("My diary", "fir"), ("My diary", "hazel", "2024-03-02"))[0]: text("fir"),
        paged("riji", ("考察日记", "七月"), ("考察日记", "八月", "2024-03-02"))[0]: text("七月"),
        paged("thread/7", ("Which oar?", "larch"), ("Which oar? - Page 2", "maple", "2024-04-09"))[0]: text(
            "larch", "maple"
        ),
        paged("same", ("The same", "oak"), ("The same", "oak"), ends=False)[0]: text("oak"),
    }
    crawl = blocksift.crawl(list(expected), tmp_path / "db", impurity="off", **OPTIONS)
    assert documents(crawl) == expected
    assert crawl.summary.incomplete == 0


def test_a_part_is_fetched_once_for_all_the_listed_pages_that_lead_to_it(paged, tmp_path):
    names = ["ash", "birch", "cedar", "elm", "fir"]
    urls = paged("road", *(("The road", name) for name in names))
    assert documents(blocksift.crawl(urls, tmp_path / "db", **OPTIONS)) == {urls[0]: text(*names)}
    assert [len(paged.site.hits(url)) for url in urls] == [1, 2, 2, 2, 2]


def test_a_failed_part_and_the_bound_are_reported_and_a_retry_mends_the_first(paged, tmp_path, monkeypatch):
    monkeypatch.setattr(further_parts, "MAX_PARTS", 2)
    broken = paged("broken", ("The bridge", "ash"), ends=False)[0]
    endless = paged("endless", *(("The road", name) for name in ("birch", "cedar", "elm")))[0]
    exact = paged("exact", ("The lane", "fir"), ("The lane", "hazel"))[0]
    crawl = blocksift.crawl([broken, endless, exact], tmp_path / "db", **OPTIONS)
    assert crawl.sql("SELECT coalesce(incomplete, '') AS why FROM documents ORDER BY url").why.tolist() == [
        "part: part 2 could not be read (gone)",
        "bound: only the first 2 parts were read",
        "",
    ]
    assert "2 documents may be incomplete; --retry-failed tries 1 of" in run(tmp_path, "crawl", "--db", "db").stderr

    paged("broken", ("The bridge", "ash"), ("The bridge", "larch"))
    crawl = blocksift.crawl([broken, endless, exact], tmp_path / "db", retry_failed=True)
    assert (crawl.summary.fetched, crawl.summary.incomplete, crawl.summary.may_mend) == (1, 1, 0)
    assert documents(crawl) == {
        broken: text("ash", "larch"),
        endless: text("birch", "cedar"),
        exact: text("fir", "hazel"),
    }


@pytest.mark.parametrize("runs", [[[1, 0, 2]], [[2], [1], [0]], [[0], [2, 1]]])
def test_listing_every_part_gives_one_document_in_any_order(paged, tmp_path, runs):
    urls = paged("story", ("The river", "ash"), ("The river (2)", "birch"), ("The river (3)", "cedar"))
    for listed in runs:
        sources = [urls[at] for at in listed]
        crawl = blocksift.crawl(sources, tmp_path / "db", tmp_path / "dataset", impurity="literal", **OPTIONS)
    assert documents(crawl) == {urls[0]: text("ash", "birch", "cedar")}
    assert list(crawl.pages().status) == ["ok", "joined", "joined"]
    assert set(crawl.pages().error[1:]) == {f"a part of {urls[0]}"}
    assert blocksift.crawl(urls, tmp_path / "db", retry_failed=True).summary.fetched == 0


def test_a_part_gets_its_document_back_when_the_first_no_longer_leads_to_it(paged, tmp_path):
    urls = paged("story", ("The river", "ash"), ("The river", "birch"))
    assert blocksift.crawl(urls, tmp_path / "db", **OPTIONS).summary.statuses == {"ok": 1, "joined": 1}
    paged("story", ("The river", "ash"))
    crawl = blocksift.crawl(urls[0], tmp_path / "db", refresh=True)
    assert documents(crawl) == {urls[0]: text("ash"), urls[1]: text("birch")}


def test_a_part_that_has_changed_since_the_article_was_read_keeps_its_document(paged, tmp_path):
    urls = paged("story", ("The river", "ash"), ("The river", "birch"))
    blocksift.crawl(urls[0], tmp_path / "db", **OPTIONS)
    paged("story", ("The river", "ash"), ("The river", "cedar"))
    crawl = blocksift.crawl(urls[1], tmp_path / "db")
    assert documents(crawl) == {urls[0]: text("ash", "birch"), urls[1]: text("cedar")}


def test_extract_joins_the_parts_but_for_those_that_are_listed_too(paged):
    urls = paged("story", ("长江源头考察记", "三月"), ("长江源头考察记_2", "四月"), ("长江源头考察记_3", "五月"))
    with blocksift.Extractor(**OPTIONS) as extractor:
        assert extractor.extract(urls[0]).text == text("三月", "四月", "五月")
        found = {result.url: result.text for result in extractor.extract_many([urls[2], urls[0]])}
    assert found == {urls[0]: text("三月", "四月"), urls[2]: text("五月")}


@pytest.mark.parametrize(
    ("title", "names", "refrain"),
    [
        (
            "The river",
            ("ash", "birch"),
            "And still the river rose, and nobody in the village could remember it higher.",
        ),
        ("长江源头考察记", ("三月", "四月"), "河水还在上涨，村里没有一个人记得它曾经涨得这样高，大家都不敢睡觉。"),
    ],
)
def test_a_sentence_that_a_later_part_repeats_stays(capture_html, title, names, refrain):
    bodies = [[refrain, *lines(name)[:2], refrain, *lines(name)[2:], refrain] for name in names]
    first, second = (capture_html(part(title, body)) for body in bodies)
    document = sift(replace(first, snapshots=first.snapshots + second.snapshots), Choices()).document
    assert document.text.splitlines() == bodies[0] + bodies[1]


def test_a_summary_that_is_set_above_every_part_is_kept_once(capture_html):
    summary = "In short, the river rose for three days, and the bridge held, though nobody had thought that it would."
    opening = f'<div style="font-size: 24px; border: 1px solid; margin: 40px 0; color: gray"><p>{summary}</p></div>'
    first, second = (capture_html(part("The river", lines(name), opening=opening)) for name in ("ash", "birch"))
    document = sift(replace(first, snapshots=first.snapshots + second.snapshots), Choices()).document
    assert document.text == f"{summary}\n{text('ash', 'birch')}"


def test_what_a_part_lacks_the_whole_lacks(capture_html):
    first, second = (capture_html(part("The river", lines(name))) for name in ("ash", "birch"))
    teaser = replace(analyse(second), incomplete="paywall: a teaser")
    assert join_parts([analyse(first), teaser]).incomplete == "paywall: a teaser"
    assert join_parts([analyse(first), replace(teaser, status="blocked")]).incomplete.startswith("part: part 2")
    assert further_parts._extended(first, replace(second, incomplete="wait: a script")).incomplete == "wait: a script"


@pytest.mark.parametrize("seed", range(50))
def test_no_part_is_lost_and_a_whole_list_gives_each_part_once(seed):
    chance = random.Random(seed)
    urls = [f"https://a.test/story?page={number}" for number in range(1, chance.randint(3, 30))]
    bound = chance.randint(2, 12)
    for listed in (urls, chance.sample(urls, chance.randint(1, len(urls)))):
        pages = {url: urls[urls.index(url) :][:bound] for url in chance.sample(listed, len(listed))}
        holders = find_holders(pages)
        shown = [url for page, parts in pages.items() if page not in holders for url in parts]
        assert set(shown) == {url for parts in pages.values() for url in parts}
        assert listed is not urls or len(shown) == len(urls)
        assert all(url in pages[holder] and holder not in holders for url, holder in holders.items())
        assert holders == find_holders(dict(sorted(pages.items())))
