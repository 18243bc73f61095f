import pytest

from blocks.metadata.continuation import continues, part_key
from blocks.stages import Metadata


@pytest.mark.parametrize(
    "later",
    [
        "The long river",
        "The Long River (2)",
        "The long river - Page 2",
        "The long river, page 2 of 3",
        "The long river: Part Two",
        "The long river [2/3]",
        "The long river (continued)",
        "The long river – Seite 2",
        "The long river - 2",
        "The long river - Page 2 - Harbour Notes",
        "Page 2 | The long river",
        "Re: The long river",
    ],
)
def test_a_title_agrees_whatever_its_page_number(later):
    assert continues(Metadata("The long river"), Metadata(later, site_name="Harbour Notes"), thread=False)


@pytest.mark.parametrize(
    "mark", ["(2)", "（二）", "_2", " 第2页", "_第 2 页", "【2】", "（续）", "-第2/3页", " 第2页 共3页"]
)
def test_a_chinese_title_agrees_whatever_its_page_number(mark):
    assert continues(Metadata("长江源头考察记"), Metadata(f"长江源头考察记{mark}"), thread=False)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("About us", "Our prices"),
        ("About us", "About us and our prices"),
        ("Day 1", "Day 2"),
        ("Annual report (2023)", "Annual report (2024)"),
        ("Apartment 1", "Apartment 2"),
        ("关于我们", "收费标准"),
        ("旅行日记第1天", "旅行日记第2天"),
        ("第一章 出发", "第二章 出发"),
        ("About us", None),
    ],
)
def test_other_titles_are_other_articles(first, later):
    assert not continues(Metadata(first), Metadata(later), thread=True)


@pytest.mark.parametrize(
    ("published", "thread", "expected"),
    [
        ("2024-03-01T09:00:00+08:00", False, True),
        (None, False, True),
        ("2024-03-02", False, False),
        ("2024-03-02", True, True),
    ],
)
def test_only_a_thread_may_change_its_date(published, thread, expected):
    first = Metadata("日记", published="2024-03-01")
    assert continues(first, Metadata("日记", published=published), thread=thread) is expected


def test_only_spellings_of_one_address_share_a_key():
    same = ["https://a.test/s?id=7", "http://a.test/s/?page=1&id=7#top", "https://a.test/s?id=7&utm_source=x"]
    others = [
        "https://a.test/s?id=1",
        "https://a.test/s?id=7&page=2",
        "https://a.test/s?id=7#/b",
        "https://b.test/s?id=7",
    ]
    assert len(set(map(part_key, same))) == 1
    assert len(set(map(part_key, same + others))) == 1 + len(others)
