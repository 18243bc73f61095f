"""Finds a full date in text. Nothing is guessed: "yesterday", or a day with no year, is no date."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

# Placeholders such as 0001-01-01 and 1970-01-01 fall outside.
_FIRST_YEAR, _LAST_YEAR = 1971, 2099
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio gen januari stycznia ledna ocak ianuarie "
    "января январь янв січня ιανουαρίου जनवरी يناير",
    "february feb februar février févr fév febrero fevereiro fev febbraio februari lutego února şubat februarie "
    "февраля февраль фев лютого φεβρουαρίου फरवरी فبراير",
    "march mar märz mär mrz mars marzo março maart marts maret marca března mart martie "
    "марта март мар березня μαρτίου मार्च مارس",
    "april apr avril avr abril abr aprile kwietnia dubna nisan aprilie апреля апрель апр квітня απριλίου अप्रैल أبريل",
    "may mai mayo maio maggio mag mei maj maja května mayıs мая май травня μαΐου मई مايو",
    "june jun juni juin junio junho giugno giu czerwca června haziran iunie июня июнь июн червня ιουνίου जून يونيو",
    "july jul juli juillet juil julio julho luglio lug lipca července temmuz iulie "
    "июля июль июл липня ιουλίου जुलाई يوليو",
    "august aug août agosto ago augustus augusti agustus sierpnia srpna ağustos "
    "августа август авг серпня αυγούστου अगस्त أغسطس",
    "september sep sept septembre septiembre setembro set settembre września září eylül septembrie "
    "сентября сентябрь сен вересня σεπτεμβρίου सितंबर سبتمبر",
    "october oct oktober okt octobre octubre outubro out ottobre ott października října ekim octombrie "
    "октября октябрь окт жовтня οκτωβρίου अक्टूबर أكتوبر",
    "november nov novembre noviembre novembro listopada listopadu kasım noiembrie "
    "ноября ноябрь ноя листопада νοεμβρίου नवंबर نوفمبر",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre desember des grudnia prosince aralık "
    "decembrie декабря декабрь дек грудня δεκεμβρίου दिसंबर ديسمبر",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WORD = r"[^\s\d.,/|()\[\]:·•-]{2,13}"
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|º)?"
_SEPARATOR = r"[\s.,/-]{1,3}"
_YEAR = re.compile(r"(?<!\d)(?:19|20|１９|２０)\d\d(?!\d)")
_AFTER_YEAR = re.compile(r"\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?:\s?[日号號일]|(?=\d\d:\d\d)|(?!\d))")
_NAME_AFTER_YEAR = re.compile(rf"{_SEPARATOR}({_WORD}){_SEPARATOR}{_DAY}(?![\d:])")
_DAY_AND_NAME = re.compile(rf"(?<![\d:]){_DAY}[\s./-]{{0,2}}(?:(?:of|de)\s)?({_WORD}){_SEPARATOR}(?:del?\s)?$")
_NAME_AND_DAY = re.compile(rf"({_WORD})[\s./-]{{1,2}}{_DAY}{_SEPARATOR}(?:\d\d:\d\d:\d\d (?:\w+ )?)?$")
_NUMBERS = re.compile(r"(?<![\d.])(\d\d?)\s?([-/.])\s?(\d\d?)\s?\2\s?$")
_BEFORE_YEAR_CHARACTERS = 36
_TIME = re.compile(
    r"(?:T|\s*)(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s?(?:(Z|UTC|GMT)\b|(?=[+-]))(?:([+-])(\d\d):?(\d\d)?(?![\d:]))?"
)
_MAX_OFFSET_HOURS = 14
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}\S*)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_IN_URL = re.compile(r"[/_-]t?((?:19|20)\d\d)([/_-]?)(\d\d|[a-z]{3,9})[/_-]?(\d\d)(?=[/_.-]|$)")
_NUMERALS = "〇一二三四五六七八九"
_IN_NUMERALS = re.compile(f"([{_NUMERALS}零○]{{4}})年([{_NUMERALS}十]{{1,2}})月([{_NUMERALS}十]{{1,3}})日")
_DIGITS = str.maketrans(_NUMERALS + "零○", "012345678900")


class Found(NamedTuple):
    iso: str
    start: int
    stop: int


def find_dates(text: str, month_first: bool = False) -> Iterator[Found]:
    """Each date in the text. `month_first` says how to read 03/04/2020; dotted dates always begin with the day."""
    for year in _YEAR.finditer(text):
        for month, day, start, stop in _readings(text, year, month_first):
            if when := _calendar_day(year[0], month, day):
                yield Found(_with_time(when, text, stop), start, stop)
                break
    if "年" in text:
        for match in _IN_NUMERALS.finditer(text):
            if when := _calendar_day(match[1].translate(_DIGITS), _numeral(match[2]), _numeral(match[3])):
                yield Found(when.isoformat(), *match.span())


def reads_month_first(language: str | None, tag: str) -> bool:
    """Whether 03/04/2020 is in March on a page in this language, whose `lang` attribute is `tag`."""
    return language == "en" and tag.lower().replace("_", "-").partition("-")[2] in ("", "us")


def find_date(text: str, month_first: bool = False) -> str | None:
    """The first date in the text, in ISO 8601. It has a time only if the text gives one with its offset."""
    return next((found.iso for found in find_dates(text, month_first)), None)


def declared_date(value: str, month_first: bool = False) -> str | None:
    """The date in a field that is known to hold one, where bare digits are a date too."""
    value = value.strip()
    if match := _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(match[1]), UTC).isoformat()
    if (match := _COMPACT.fullmatch(value)) and (when := _calendar_day(*match.groups())):
        return when.isoformat()
    return find_date(value, month_first)


def date_in_url(url: str) -> str | None:
    days = (_calendar_day(match[1], MONTHS.get(match[3], match[3]), match[4]) for match in _IN_URL.finditer(url))
    return next((day.isoformat() for day in days if day), None)


def _readings(text: str, year: re.Match[str], month_first: bool) -> Iterator[tuple[int | str, str, int, int]]:
    """(month, day, start, stop) for each way in which the year could be part of a date."""
    if match := _AFTER_YEAR.match(text, year.end()):
        yield match[1], match[2], year.start(), match.end()
    window = max(year.start() - _BEFORE_YEAR_CHARACTERS, 0), year.start()
    if match := _NUMBERS.search(text, *window):
        orders = [(match[3], match[1]), (match[1], match[3])]
        for month, day in orders[:: -1 if month_first and match[2] != "." else 1]:
            yield month, day, match.start(), year.end()
    if match := _NAME_AND_DAY.search(text, *window):
        yield _month(match[1]), match[2], match.start(), year.end()
    if match := _DAY_AND_NAME.search(text, *window):
        yield _month(match[2]), match[1], match.start(), year.end()
    if match := _NAME_AFTER_YEAR.match(text, year.end()):
        yield _month(match[1]), match[2], year.start(), match.end()


def _month(word: str) -> int:
    if match := re.fullmatch(f"([{_NUMERALS}十]+)月", word):
        return _numeral(match[1])
    # Without its stylesheet a page runs words together, as in "PublishedMarch".
    return MONTHS.get(word.lower()) or MONTHS.get(re.sub("^.+(?=[A-Z][a-z])", "", word).lower(), 0)


def _numeral(text: str) -> int:
    tens, ten, units = text.translate(_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(units.replace("十", "") or 0) if ten else int(tens)


def _calendar_day(year: str, month: int | str, day: int | str) -> date | None:
    try:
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
