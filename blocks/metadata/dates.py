"""Finds a full date in text. Nothing is guessed: "yesterday", or a day with no year, is no date."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from persiantools.jdatetime import MONTH_NAMES_FA, JalaliDate

from blocks.metadata.locales import PageLocale, fold, page_locale
from blocks.phrases import any_of

ANY_LANGUAGE = page_locale()  # reads numbers, and English

# Placeholders such as 1970-01-01 fall outside, and so do the years of Nepal's calendar, which is 57 ahead.
_FIRST_YEAR, _LAST_YEAR = 1971, 2049
_FOREIGN_SHORT_YEARS = range(40, 71)  # as two digits, today's Hijri and Buddhist years
# Babel has only the Gregorian part of the CLDR. The other calendars are here, with the year before each era's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_BUDDHIST_YEARS, _BUDDHIST_OFFSET, _BUDDHIST_LANGUAGES = range(2500, 2643), 543, {"th", "lo", "km"}
_PERSIAN_YEARS, _PERSIAN_LANGUAGES = range(1350, 1421), {"fa", "ps"}  # a later one is a Hijri year
_PERSIAN_MONTHS = {fold(name): number for number, name in enumerate(MONTH_NAMES_FA) if name}
_ETHIOPIAN_MONTHS = "መስከረም ጥቅምት [ኅህሕ]ዳር ታ[ኅህሕ][ሣሳ][ሥስ] ጥር የካቲት መጋቢት ሚያዝያ|ሚያዚያ ግንቦት ሰኔ [ሐሀሃ]ምሌ ነ[ሐሀሃ]ሴ ጳጉሜን?".split()
_ETHIOPIAN_EPOCH = 2796  # the ordinal of its first day
_NUMERALS = "〇一二三四五六七八九"
_DIGITS = str.maketrans(_NUMERALS + "零○元", "0123456789001")

MAY_HAVE_A_YEAR = re.compile(r"[\d年](?:(?<=年)|\d{3}|[./-]\d\d?[./-]\d)")  # one first class is found fastest
_DIGIT_OR_YEAR = re.compile(r"[\d年]")

# These patterns read folded text.
_YEAR = re.compile(rf"[12](?<!\d.)\d{{3}}(?!\d)|({'|'.join(_ERAS)})\s?(\d{{1,3}}|元)(?=\s?[年./-])")
_AFTER_YEAR = re.compile(r"\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?:\s?[日号號일]|(?=\d\d:\d\d)|(?!\d))")
_NUMBERS = re.compile(r"(?<![\d.])(\d\d?)\s?([-/.])\s?(\d\d?)\s?\2\s?$")
_SHORT = re.compile(r"(?<![\w./-])(?=\d\d\.\d\d\.|\d\d?[/-])(\d\d?)([-/.])(\d\d?)\2(\d\d)(?![\d/-]|\.\d)")
_ETHIOPIAN_MARK = r"ዓ[./]?\s?ም"
_ETHIOPIAN = re.compile(
    rf"(?P<name>{'|'.join(_ETHIOPIAN_MONTHS)})\s(?P<day>\d\d?)(?:\sቀን)?[\s,፣/]{{1,3}}(?P<year>\d{{4}})(?!\d)"
    rf"|(?<!\d)(\d\d?)[/.-](\d\d?)[/.-](\d{{4}})\s?{_ETHIOPIAN_MARK}"
)
_OTHER_CALENDAR = re.compile(rf"\s?(?:ه(?:ـ|\b)(?!\W*ش)|قمری|{_ETHIOPIAN_MARK})")  # Hijri or Ethiopian
_DAY = rf"(?P<day>\d\d?){any_of('metadata.ordinal')}??"
_BEFORE_YEAR_CHARACTERS = 40
_IN_NUMERALS = re.compile(f"([{_NUMERALS}零○]{{4}})年([{_NUMERALS}十]{{1,2}})月([{_NUMERALS}十]{{1,3}})日")

_TIME = re.compile(
    r"(?:T|\s*)(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s?(?:(Z|UTC|GMT)\b|(?=[+-]))"
    r"(?:([+-])(\d\d|(?<=[TC][+-])\d):?(\d\d)?(?![\d:]))?"
)
_MAX_OFFSET_HOURS = 14
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}\S*)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_IN_URL = re.compile(r"[/_-]t?((?:19|20)\d\d)([/_-]?)(\d\d|[a-z]{3,9})[/_-]?(\d\d)(?=[/_.-]|$)")


class Found(NamedTuple):
    iso: str
    start: int
    stop: int


class _Spellings(NamedTuple):
    months: dict[str, int]
    before_year: tuple[re.Pattern[str], re.Pattern[str]]
    after_year: tuple[re.Pattern[str], re.Pattern[str]]


def find_dates(text: str, locale: PageLocale = ANY_LANGUAGE, month_first: bool | None = None) -> Iterator[Found]:
    """Each date in the text. `month_first` overrules the locale on 03/04/2020; dotted dates begin with the day."""
    if not _DIGIT_OR_YEAR.search(text):
        return
    folded = fold(text)
    if "am" in locale.languages:  # Tigrinya gives the same names to the Gregorian months
        yield from _ethiopian_dates(folded)
    for match in _YEAR.finditer(folded):
        if year := _year(match, locale):
            for month, day, start, stop in _readings(text, match, locale, month_first):
                if (when := _calendar_day(year, month, day)) and not _OTHER_CALENDAR.match(folded, stop):
                    yield Found(_with_time(when, text, stop), start, stop)
                    break
    if "年" in text:
        for match in _IN_NUMERALS.finditer(text):
            if when := _calendar_day(match[1].translate(_DIGITS), _numeral(match[2]), _numeral(match[3])):
                yield Found(when.isoformat(), *match.span())


def find_short_dates(text: str, locale: PageLocale) -> Iterator[Found]:
    """Each date such as 05.03.24. It may as well be a version or a score, so only its place can make it a date."""
    if _PERSIAN_LANGUAGES.intersection(locale.languages):  # 02/12/15 may be in any of three calendars
        return
    for match in _SHORT.finditer(fold(text)):
        first, mark, second, third = match.groups()
        year, orders = (
            (first, [(second, third)]) if locale.year_first else (third, _orders(first, mark, second, locale))
        )
        if int(year) in _FOREIGN_SHORT_YEARS or _OTHER_CALENDAR.match(match.string, match.end()):
            continue
        days = (_calendar_day(datetime.strptime(year.zfill(2), "%y").year, *order) for order in orders)
        if when := next(filter(None, days), None):
            yield Found(when.isoformat(), *match.span())


def find_date(text: str, locale: PageLocale = ANY_LANGUAGE) -> str | None:
    """The first date in the text, in ISO 8601. It has a time only if the text gives one with its offset."""
    return next((found.iso for found in find_dates(text, locale)), None)


def declared_date(value: str, locale: PageLocale = ANY_LANGUAGE) -> str | None:
    """The date in a field that is known to hold one, where bare digits are a date too."""
    value = value.strip()
    if match := _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(match[1]), UTC).isoformat()
    if (match := _COMPACT.fullmatch(value)) and (when := _calendar_day(*match.groups())):
        return when.isoformat()
    return find_date(value, locale)


def date_in_url(url: str, locale: PageLocale = ANY_LANGUAGE) -> str | None:
    days = (_calendar_day(m[1], locale.months.get(m[3], m[3]), m[4]) for m in _IN_URL.finditer(url))
    return next((day.isoformat() for day in days if day), None)


def _ethiopian_dates(text: str) -> Iterator[Found]:
    """Its year has twelve months of 30 days and a short thirteenth, and runs seven or eight behind the Gregorian."""
    for match in _ETHIOPIAN.finditer(text):
        named = (at for at, name in enumerate(_ETHIOPIAN_MONTHS, 1) if re.fullmatch(name, match["name"] or ""))
        day, month, year = (
            int(match["day"] or match[4]),
            next(named, 0) or int(match[5]),
            int(match["year"] or match[6]),
        )
        days = 5 + (year % 4 == 3) if month == 13 else 30
        if 1 <= month <= 13 and 1 <= day <= days and _FIRST_YEAR <= year + 7 < _LAST_YEAR:
            when = date.fromordinal(_ETHIOPIAN_EPOCH + 365 * (year - 1) + year // 4 + 30 * (month - 1) + day - 1)
            yield Found(when.isoformat(), *match.span())


def _year(match: re.Match[str], locale: PageLocale) -> int | None:
    """A Gregorian year, or a Persian one, which begins on another day."""
    if match[1]:
        return _ERAS[match[1]] + int(match[2].translate(_DIGITS))
    year = int(match[0])
    if year in _BUDDHIST_YEARS and _BUDDHIST_LANGUAGES.intersection(locale.languages):
        return year - _BUDDHIST_OFFSET
    is_persian = year in _PERSIAN_YEARS and _PERSIAN_LANGUAGES.intersection(locale.languages)
    return year if is_persian or _FIRST_YEAR <= year <= _LAST_YEAR else None


def _readings(
    text: str, year: re.Match[str], locale: PageLocale, month_first: bool | None
) -> Iterator[tuple[int | str, str, int, int]]:
    """(month, day, start, stop) for each way in which the year could be part of a date."""
    folded = year.string
    if match := _AFTER_YEAR.match(folded, year.end()):
        yield match[1], match[2], year.start(), match.end()
    window = max(year.start() - _BEFORE_YEAR_CHARACTERS, 0), year.start()
    if match := _NUMBERS.search(folded, *window):
        for month, day in _orders(match[1], match[2], match[3], locale, month_first):
            yield month, day, match.start(), year.end()
    months, before_year, after_year = _spellings(locale, persian=not year[1] and int(year[0]) in _PERSIAN_YEARS)
    for pattern in before_year:
        if (match := pattern.search(folded, *window)) and _starts_a_word(text, match.start()):
            yield months[match["month"]], match["day"], match.start(), year.end()
    for pattern in after_year:
        if match := pattern.match(folded, year.end()):
            yield months[match["month"]], match["day"], year.start(), match.end()


def _orders(
    first: str, mark: str, second: str, locale: PageLocale, month_first: bool | None = None
) -> list[tuple[str, str]]:
    """(month, day), in the likelier order and then in the other."""
    month_first = mark != "." and (locale.month_first if month_first is None else month_first)
    return [(first, second), (second, first)][:: 1 if month_first else -1]


def _starts_a_word(text: str, position: int) -> bool:
    """Without its stylesheet a page runs words together, as in "PublishedMarch"."""
    return not (position and text[position - 1].isalpha() and text[position].islower())


@lru_cache(maxsize=256)
def _spellings(locale: PageLocale, persian: bool) -> _Spellings:
    """Day, month and year in each order that some language uses."""
    months = _PERSIAN_MONTHS if persian else locale.months
    month = rf"(?P<month>{_either(months)})"
    gap = rf"(?:[\s.,/()'،-]|{_either(locale.date_words)}){{0,7}}"
    day = rf"(?<![\d:]){_DAY}"
    clock = r"(?:\d\d:\d\d:\d\d (?:\w+ )?)?"  # as Unix writes it, before the year
    return _Spellings(
        months,
        (re.compile(rf"{day}{gap}{month}{gap}$"), re.compile(rf"(?<!\d){month}{gap}{day}{gap}{clock}$")),
        (re.compile(rf"{gap}{month}{gap}{day}(?![\d:])"), re.compile(rf"{gap}{day}{gap}{month}(?!\w)")),
    )


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def _numeral(text: str) -> int:
    tens, ten, units = text.translate(_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(units.replace("十", "") or 0) if ten else int(tens)


def _calendar_day(year: int | str, month: int | str, day: int | str) -> date | None:
    try:
        if int(year) in _PERSIAN_YEARS:
            return date.fromordinal(JalaliDate(int(year), int(month), int(day)).to_gregorian().toordinal())
        return date(int(year), int(month), int(day)) if _FIRST_YEAR <= int(year) <= _LAST_YEAR else None
    except ValueError:
        return None


def _with_time(day: date, text: str, position: int) -> str:
    match = _TIME.match(text, position)
    if not match or not (match[4] or match[5]):
        return day.isoformat()
    hour, minute, second, hours_ahead, minutes_ahead = (int(match[group] or 0) for group in (1, 2, 3, 6, 7))
    if hours_ahead > _MAX_OFFSET_HOURS:  # a span of hours, such as 14:00-16:00
        return day.isoformat()
    offset = timedelta(hours=hours_ahead, minutes=minutes_ahead) * (-1 if match[5] == "-" else 1)
    try:
        return datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=timezone(offset)).isoformat()
    except ValueError:
        return day.isoformat()
