from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.metadata.dates import date_in_url, declared_date, find_date, find_short_dates
from blocks.metadata.locales import page_locale


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05", "2024/3/5 14:20", "2024.03.05", "2024-03-0514:20",
        "发布时间：2024年3月5日 14:20", "2024 年 03 月 05 日",
        "２０２４年３月５日", "二〇二四年三月五日", "2024년 3월 5일",
        "March 5th, 2024", "Tue, 5 Mar 2024",
        "PublishedMarch 5, 2024", "5th of March, 2024", "05.03.2024", "05/03/2024",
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
    american, british = page_locale("en"), page_locale("en", "en-GB")
    assert find_date("03/05/2024", american) == find_date("05/03/2024", british) == "2024-03-05"
    assert find_date("25/03/2024", american) == "2024-03-25"
    assert find_date("03.05.2024", american) == "2024-05-03"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "5. Mrz 2024"), ("de", "March 5, 2024"), ("es", "5 de marzo del 2024"), ("el", "5 ΜΑΡΤΙΟΥ 2024"),
        ("ru", "5-го марта 2024 г."), ("zh", "三月 5, 2024"), ("ja", "3月 5, 2024"), ("ko", "3월 5, 2024"),
        ("ar", "٥ آذار ٢٠٢٤"), ("ar", "٢٠٢٤/٠٣/٠٥"), ("hi", "५ मार्च २०२४"), ("vi", "ngày 5 tháng 3 năm 2024"),
        ("th", "5 มี.ค. 2567"), ("th", "๕ มีนาคม พ.ศ. ๒๕๖๗"), ("ja", "令和6年3月5日"), ("zh", "民國113年3月5日"),
        ("fa", "۱۵ اسفند ۱۴۰۲"), ("fa", "۱۴۰۲/۱۲/۱۵"), ("xx", "5 March 2024"),
    ],
)  # fmt: skip
def test_names_digits_and_calendars(language, text):
    assert find_date(text, page_locale(language)) == "2024-03-05"


@pytest.mark.parametrize(
    "language",
    "ar bg bn ca cs da el es et eu fi fr he hi hr hu id it lt lv nl pl pt ro ru sr sv sw ta th tr uk vi".split(),
)
def test_every_month_as_the_language_writes_it(language):
    for day in (date(2023, month, 1 + 2 * month) for month in range(1, 13)):
        for width in ("full", "long", "medium"):
            assert find_date(format_date(day, width, language), page_locale(language)) == day.isoformat()


def test_a_word_is_a_month_only_in_its_own_language():
    assert find_date("5. listopada 2024.", page_locale("hr")) == "2024-10-05"
    assert find_date("5 listopada 2024", page_locale("pl")) == "2024-11-05"
    assert find_date("12 set 2019", page_locale("en", "it")) == "2019-09-12"
    assert find_date("Lego 12 set 2019", page_locale("en")) is None
    assert find_date("Ottomar 5, 2024") is find_date("5/3/2567") is find_date("1402/12/15") is None


@pytest.mark.parametrize(("language", "text"), [("de", "05.03.24"), ("en", "3/5/24"), ("ko", "24.03.05")])
def test_a_year_of_two_digits(language, text):
    assert [found.iso for found in find_short_dates(f"{text} | v1.2.10", page_locale(language))] == ["2024-03-05"]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ar", "15 رمضان 1445"), ("ar", "1445/09/15"), ("ar", "15/09/45"), ("ar", "15/09/38 هـ"), ("en", "15/09/45 AH"),
        ("fa", "۱۴۴۵/۰۹/۱۵"), ("fa", "۱۴۰۹/۰۹/۱۵ ه.ق"), ("fa", "۰۲/۱۲/۱۵"), ("he", "15 אדר 5784"), ("he", "15/06/5784"),
        ("he", 'ט"ו באדר תשפ"ד'), ("th", "05/03/67"), ("ne", "२०८०/११/२२"),
    ],
)  # fmt: skip
def test_a_date_in_a_calendar_that_is_not_read_is_no_date(language, text):
    locale = page_locale(language)
    assert (declared_date(text, locale), [*find_short_dates(text, locale)]) == (None, [])


def test_ethiopian_dates():
    amharic = page_locale("am")
    for text in ("የካቲት 26 ቀን 2016 ዓ.ም", "የካቲት 26, 2016", "26/06/2016 ዓ.ም", "ማርች 5, 2024"):
        assert find_date(text, amharic) == "2024-03-05"
    assert find_date("ጳጉሜ 6 ቀን 2015", amharic) == "2023-09-11"
    assert find_date("ጳጉሜ 6 ቀን 2016", amharic) is find_date("26/06/2016 ዓ.ም") is None


def test_the_date_beside_a_hijri_one_is_read():
    assert find_date("15/09/1445هـ الموافق 25/03/2024م", page_locale("ar")) == "2024-03-25"
    assert find_date("۱۴۰۲/۱۲/۱۵ هـ.ش", page_locale("fa")) == "2024-03-05"


def test_an_english_month_outranks_a_made_up_abbreviation():
    assert find_date("Mar 5, 2024", page_locale("fi")) == "2024-03-05"  # November is "marraskuu"


def test_an_offset_of_one_digit():
    assert find_date("2024-03-05 10:00 GMT+8") == "2024-03-05T10:00:00+08:00"
    assert find_date("2024-03-05 10:00 UTC-3:30") == "2024-03-05T10:00:00-03:30"
    assert find_date("2024-03-05 7:00-9:00") == "2024-03-05"


def test_dates_in_urls():
    for path in ("2024/03/05/tides", "2024/mar/05/tides", "202403/t20240305_17.html", "2024-03-05-tides"):
        assert date_in_url(f"https://example.test/{path}") == "2024-03-05"
    assert date_in_url("https://example.test/item/920240305") is None


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1971, 1, 1), date(2049, 12, 31)), st.sampled_from(["%Y年%m月%d日", "%B %d, %Y", "%d.%m.%Y"]))
def test_any_day_reads_back(day, spelling):
    assert find_date(f"Ana Reed | {day.strftime(spelling)} | 4 min") == day.isoformat()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"-/.: T+年月日十二〇²٣", "2024", "13", "5", "May", "二〇二四年"])).map("".join))
def test_any_text_gives_a_real_date_or_none(text):
    found = declared_date(text)
    assert found is None or 1971 <= date.fromisoformat(found[:10]).year <= 2049
