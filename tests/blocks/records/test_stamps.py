import pytest

from blocks.metadata.locales import page_locale
from blocks.records.stamps import locate_date, order_of_dates, to_iso

LOCALE = page_locale("de")


@pytest.mark.parametrize(
    ("line", "shown", "iso"),
    [
        ("by anna » Sun Jul 28, 2013 1:34 pm", "Jul 28, 2013 1:34 pm", "2013-07-28T13:34:00"),
        ("#2 erstellt: 21. Apr 2020, 00:53", "21. Apr 2020, 00:53", "2020-04-21T00:53:00"),
        ("March 1, 2021 at 12:05 a.m.", "March 1, 2021 at 12:05 a.m.", "2021-03-01T00:05:00"),
        ("海风 发表于 2019-6-29 14:58:09 | 2楼", "2019-6-29 14:58:09", "2019-06-29T14:58:09"),
        ("29/07/2004, 19h46 #1", "29/07/2004, 19h46", "2004-07-29T19:46:00"),
        ("by anna: 11:43pm On Apr 23, 2020", "11:43pm On Apr 23, 2020", "2020-04-23T23:43:00"),
        ("2024/05/11(土) 10:20:05.30 ID:aB3", "2024/05/11(土) 10:20:05.30", "2024-05-11T10:20:05"),
        ("3 May 2024 25:61", "3 May 2024 25:61", "2024-05-03"),
        ("answered Jan 5 '13 at 5:16", "Jan 5 '13 at 5:16", None),
        ("anna 15/05/19", "15/05/19", None),
        ("anna · 3 hours ago · edited", "3 hours ago", None),
        ("Yesterday at 4:25 AM", "Yesterday at 4:25 AM", None),
        ("阿芳 3天前", "3天前", None),
        ("vor 2 Stunden", "vor 2 Stunden", None),
        ("rui · há um mês", "há um mês", None),
        ("luz · hace 20 segundos", "hace 20 segundos", None),
        ("2024年5月11日 午後3:05", "2024年5月11日 午後3:05", "2024-05-11T15:05:00"),
    ],
)
def test_a_date_is_iso_only_if_it_is_whole(line, shown, iso):
    assert line[slice(*locate_date(line, LOCALE))] == shown
    assert to_iso(shown, LOCALE) == iso


@pytest.mark.parametrize(
    ("language", "shown"), [("ko", "3일 전"), ("fi", "2 päivää sitten"), ("ar", "قبل ٥ أيام"), ("hr", "5. ožujka")]
)
def test_an_age_or_a_day_without_a_year_in_the_language_of_the_page(language, shown):
    line = f"anna · {shown}"
    assert line[slice(*locate_date(line, page_locale(language)))] == shown


@pytest.mark.parametrize("line", ["Posts: 1455", "Version 4.1.0", "4th Gen", "10.0.0.12", "Today we sail", "£12.50"])
def test_other_numbers_are_no_dates(line):
    assert locate_date(line, LOCALE) is None


def test_one_date_of_a_thread_settles_the_order_of_day_and_month():
    assert order_of_dates(["10-04-2017", "10-31-2017"], month_first=False)
    assert not order_of_dates(["10/04/2017", "31/10/2017"], month_first=True)
    assert order_of_dates(["10/04/2017"], month_first=True)
