from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.metadata.dates import date_in_url, declared_date, find_date


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05", "2024/3/5 14:20", "2024.03.05", "2024-03-0514:20",
        "发布时间：2024年3月5日 14:20", "2024 年 03 月 05 日",
        "２０２４年３月５日", "二〇二四年三月五日", "三月 5, 2024", "2024년 3월 5일",
        "March 5th, 2024", "Tue, 5 Mar 2024",
        "PublishedMarch 5, 2024", "5. März 2024", "5 de marzo de 2024", "5 марта 2024 г.", "05.03.2024", "05/03/2024",
        "Tue Mar 5 10:00:00 CET 2024", "2024-Mar-05",
    ],
)  # fmt: skip
def test_spellings(text):
    assert find_date(text) == "2024-03-05"


@pytest.mark.parametrize(
    "text",
    ["yesterday", "3天前", "March 5", "3月5日", "March 2024", "© 2019-2024", "2024-02-30", "1970-01-01", "v1.2.20240"],
)
def test_nothing_is_guessed(text):
    assert find_date(text) is None


@pytest.mark.parametrize(
    ("value", "iso"),
    [
        ("2024-03-05T14:20:09.120Z", "2024-03-05T14:20:09+00:00"),
        ("2024-03-05 14:20 +0800", "2024-03-05T14:20:00+08:00"),
        ("Tue, 05 Mar 2024 14:20:09 -0330", "2024-03-05T14:20:09-03:30"),
        ("2024-03-05T14:20:09", "2024-03-05"),
        ("2024-03-05T25:00:00Z", "2024-03-05"),
        ("2024-03-05 14:20-15:30", "2024-03-05"),
        ("20240305", "2024-03-05"),
        ("1709648409", "2024-03-05T14:20:09+00:00"),
    ],
)
def test_a_time_is_kept_only_with_its_offset(value, iso):
    assert declared_date(value) == iso


def test_order_of_day_and_month():
    assert find_date("03/05/2024", month_first=True) == "2024-03-05"
    assert find_date("25/03/2024", month_first=True) == "2024-03-25"
    assert find_date("03.05.2024", month_first=True) == "2024-05-03"


def test_dates_in_urls():
    for path in ("2024/03/05/tides", "2024/mar/05/tides", "202403/t20240305_17.html", "2024-03-05-tides"):
        assert date_in_url(f"https://example.test/{path}") == "2024-03-05"
    assert date_in_url("https://example.test/item/920240305") is None


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1971, 1, 1), date(2099, 12, 31)), st.sampled_from(["%Y年%m月%d日", "%B %d, %Y", "%d.%m.%Y"]))
def test_any_day_reads_back(day, spelling):
    assert find_date(f"Ana Reed | {day.strftime(spelling)} | 4 min") == day.isoformat()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"-/.: T+年月日十二〇²٣", "2024", "13", "5", "May", "二〇二四年"])).map("".join))
def test_any_text_gives_a_real_date_or_none(text):
    found = declared_date(text)
    assert found is None or 1971 <= date.fromisoformat(found[:10]).year <= 2099
