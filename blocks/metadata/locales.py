"""How a page's language writes dates and lists, from the Unicode CLDR. A language's data is loaded when first used."""

import re
import unicodedata
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property, lru_cache
from itertools import product

from babel import Locale, UnknownLocaleError, localedata
from babel.dates import TIMEDELTA_UNITS, format_timedelta, tokenize_pattern

from blocks.phrases import entries

_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])(?:[-_][a-z]{4})?(?:[-_]([a-z]{2})\b)?")
_LETTERS = re.compile(r"[^\s\d.,()/\u200f،-]+")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f]")
_MIN_ABBREVIATION = 3
_PLURAL_SAMPLES = (1, 2, 3, 5, 11, 21)  # between them they take every plural form


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        bare = _ACCENTS.sub("", unicodedata.normalize("NFD", character.casefold()))
        self[code] = str(int(character)) if character.isdecimal() else bare if len(bare) == 1 else character
        return self[code]


_FOLDING = _Folding(str.maketrans(dict(zip("ı’يك\xa0\u202f\u200e\u200f／．－", "i'یک    /.-", strict=True))))


def fold(text: str) -> str:
    """The text in lower case, without accents and with ASCII digits. Every character keeps its position."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


class PageLocale:
    """The first language is that of the page's text. Its template may be in one of the others."""

    def __init__(self, languages: tuple[str, ...], region: str | None) -> None:
        self.languages, self._region = languages, region

    @cached_property
    def _locales(self) -> list[Locale]:
        return [locale for language in dict.fromkeys((*self.languages, "en")) if (locale := _load(language))]

    @cached_property
    def month_first(self) -> bool:
        """Whether 03/04/2020 is in March."""
        if not self.languages:
            return False
        locale = _load(f"{self.languages[0]}_{self._region}") if self._region else None
        pattern: str = (locale or self._locales[0]).datetime_skeletons["Md"].pattern
        return pattern.index("M") < pattern.index("d")

    @cached_property
    def year_first(self) -> bool:
        """Whether 21/03/04 is in 2021."""
        return bool(self._locales[0].date_formats["long"].pattern.startswith("y"))

    @cached_property
    def months(self) -> dict[str, int]:
        """The number of each folded name and abbreviation. Where two languages share a name, the first one has it."""
        names = [_month_names(locale.language) for locale in self._locales]
        return dict(ChainMap(*names, *map(_made_up_abbreviations, names)))

    @cached_property
    def date_words(self) -> set[str]:
        """The folded words that stand between the fields of a date, such as "de" and "г"."""
        patterns = (form.pattern for locale in self._locales for form in locale.date_formats.values())
        literals = [str(text) for pattern in patterns for kind, text in tokenize_pattern(pattern) if kind == "chars"]
        return {*_LETTERS.findall(fold(" ".join(literals))), *map(fold, entries("metadata.in_date"))}

    @cached_property
    def calendar_words(self) -> set[str]:
        """The folded names of the months and the days of the week."""
        days = (locale.days["format"][width] for locale in self._locales for width in ("abbreviated", "wide"))
        return {*self.months, *(fold(name).rstrip(".") for names in days for name in names.values())}

    @cached_property
    def conjunctions(self) -> set[str]:
        """The words for "and"."""
        patterns = (locale.list_patterns["standard"]["2"] for locale in self._locales)
        return {word for pattern in patterns if (word := pattern.format("", "").strip())}

    @cached_property
    def age(self) -> re.Pattern[str]:
        """Finds "3 days ago" in folded text."""
        forms = set()
        for locale, (unit, seconds), count, width in product(
            self._locales, TIMEDELTA_UNITS, _PLURAL_SAMPLES, ("long", "short")
        ):
            ago = timedelta(seconds=-count * seconds)
            said = format_timedelta(ago, unit, threshold=99, add_direction=True, format=width, locale=locale)  # type: ignore[arg-type]
            before, number, after = map(re.escape, fold(said).partition(str(count)))
            if number and "-" not in before:
                forms.add(rf"{before}\d+{after}")
        return re.compile(rf"\b(?:{'|'.join(sorted(forms, key=len, reverse=True))})(?!\w)")


def page_locale(language: str | None = None, tag: str = "") -> PageLocale:
    """For a page whose text is in `language` and whose `lang` attribute is `tag`."""
    match = _TAG.match(tag.lower())
    declared, region = match.groups() if match else (None, None)
    languages = tuple(dict.fromkeys(filter(None, (language, declared))))
    return _shared(languages, region.upper() if region else None)


_shared = lru_cache(maxsize=256)(PageLocale)


def _load(identifier: str) -> Locale | None:
    with suppress(UnknownLocaleError, ValueError):
        return Locale.parse(identifier)
    return None


@lru_cache(maxsize=256)
def _month_names(language: str) -> dict[str, int]:
    return {
        fold(name).rstrip("."): number
        for locale in _varieties(language)
        for context, width in product(("format", "stand-alone"), ("abbreviated", "wide"))
        for number, name in locale.months[context][width].items()
        if not name.rstrip(".").isdigit()
    }


def _made_up_abbreviations(names: dict[str, int]) -> dict[str, int]:
    """Those by which only one month can be meant: "Sept", "Mrz"."""
    meanings: dict[str, set[int]] = {}
    for name, number in names.items():
        if name.isalpha():
            for short in (re.sub(r"\B[aeiou]", "", name), *(name[:size] for size in range(len(name)))):
                meanings.setdefault(short, set()).add(number)
    clear = {short: min(found) for short, found in meanings.items() if len(found) == 1}
    return {short: number for short, number in clear.items() if len(short) >= _MIN_ABBREVIATION}


def _varieties(language: str) -> Iterator[Locale]:
    """A page seldom says which it is in: Syria and Egypt name the months differently. English ones all agree."""
    if language != "en":
        yield from (
            Locale.parse(name) for name in sorted(localedata.locale_identifiers()) if name.startswith(f"{language}_")
        )
    yield Locale.parse(language)
