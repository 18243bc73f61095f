"""Cuts a byline or a declared author into names, and says which words credit them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from blocks.metadata.locales import PageLocale, fold
from blocks.phrases import any_of
from blocks.text import CJK, length, tidy

_BY = rf"{any_of('metadata.by')}(?:\s?:|\s|$|(?-i:(?=[A-Z][a-z])))"
CREDIT = re.compile(rf"(?<![a-z]){any_of('metadata.credit')}|{any_of('metadata.role')}", re.IGNORECASE)
# A bare "by" must open its part of the line, or it would take in "Sort by" and "step-by-step".
_LABEL = re.compile(rf"(?:(?<![a-z])(?P<credit>{any_of('metadata.credit')})|^\W*{_BY})\s*", re.IGNORECASE)
_ANY_LABEL = re.compile(rf"[:：/／]|(?<![a-z])(?:{_BY}|{any_of('metadata.credit')})", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"[^\W\d]+(?: \w+)?\s?[:：]\s*")
_OTHER_CREDIT = re.compile(any_of("metadata.other_credit"), re.IGNORECASE)
_JOB = re.compile(rf"{any_of('metadata.job')}\b", re.IGNORECASE)
ROLE = re.compile(rf"\s?{any_of('metadata.role')}")
# A middle dot with no space around it stands within a foreign name in Chinese, and between two names in Korean.
_BETWEEN_PARTS = re.compile(
    rf"[|｜•»(（)）【】<\n\t]|·(?!(?<=[{CJK}가-힣].)[{CJK}가-힣])|\s[-–—/]\s"
    rf"|\s(?=[{CJK}]{{2,4}}：)|(?<=[{CJK}]{{2}})\s(?=[{CJK}][:：/／])"  # before a label
    r"|(?<![^\s])[@\d][\d:.,]*(?:\s?[ap]m)?(?!\w)"
)
_AFTER_NAMES = re.compile(any_of("metadata.after_names"), re.IGNORECASE)
_NO_NAME = re.compile(
    r"https?:|www\.|[{}\[\]=?!:：+~©。]|^[\d\W]*$"
    rf"|^{any_of('metadata.no_name')}$|\b{any_of('metadata.not_in_name')}\b",
    re.IGNORECASE,
)
_PARTICLE = re.compile(any_of("metadata.name_particle"))
_FULL_STOP = re.compile(r"\.$(?<=\w{3}\.)")
_MAX_NAME_WORDS = 6
_MAX_NAME_LENGTH = 60
_MAX_AUTHORS = 30


class Credited(NamedTuple):
    names: list[str]
    label: str  # "credit", "by", "other" for a label that is not known, or ""
    whole: bool  # its part of the line has no other words
    joined: bool  # by "and", and not by commas alone


def credited_in(line: str, locale: PageLocale) -> Iterator[Credited]:
    """The names in each part of a line that opens with some. A label may be a part of its own, before them."""
    waiting = ""
    for part in filter(None, map(tidy, _BETWEEN_PARTS.split(line))):
        label, waiting = waiting, ""
        if found := _LABEL.search(part):
            label, part = "credit" if found["credit"] else "by", part[found.end() :]
        elif found := _OTHER_CREDIT.match(part) or _OTHER_LABEL.match(part):
            label, part = "refused" if found.re is _OTHER_CREDIT else "other", part[found.end() :].lstrip(" :：")
        if found := ROLE.search(part):
            label, part = "credit", part[: found.start()]
        if not part:
            waiting = label
        elif label != "refused":
            kept = _AFTER_NAMES.split(part, maxsplit=1)[0]
            pieces = _split_names(kept, locale)
            if names := _leading_names(pieces, locale):
                joined = len(_split_names(kept, locale, commas=False)) > 1
                yield Credited(names, label, kept == part and names == pieces, joined)


def has_label(line: str) -> bool:
    """Whether any part of the line may have a label, known or not. This is far cheaper than reading its names."""
    return bool(_ANY_LABEL.search(line))


def declared_names(values: list[str], locale: PageLocale) -> list[str]:
    """A comma between names is left alone: it may stand in "Reed, Ana"."""
    names = []
    for value in values:
        text = _AFTER_NAMES.split(_BETWEEN_PARTS.split(_LABEL.sub("", value, count=1))[0])[0]
        first, *rest = text.split(",")
        text = ",".join([first, *takewhile(lambda piece: not _JOB.search(piece) and _is_short(piece), rest)])
        names += [name for name in _split_names(text, locale, commas=False) if _could_be_a_name(name.split(",")[0])]
    return [*dict.fromkeys(names)][:_MAX_AUTHORS]


def _leading_names(pieces: list[str], locale: PageLocale) -> list[str]:
    """Up to the first piece that is no name, or is a job title."""
    names: list[str] = []
    for piece in pieces:
        follows = not names or (piece.islower() == names[0].islower() and not _JOB.search(piece))
        if not follows or not _looks_like_a_name(piece) or fold(piece) in locale.calendar_words:
            break
        names.append(piece)
    return names


def _split_names(text: str, locale: PageLocale, commas: bool = True) -> list[str]:
    pieces = [piece.strip(" ,;:：，/-–—") for piece in _between_names(locale, commas).split(text)]
    return [_FULL_STOP.sub("", piece) for piece in pieces if piece][:_MAX_AUTHORS]


@lru_cache(maxsize=256)
def _between_names(locale: PageLocale, commas: bool) -> re.Pattern[str]:
    """A one-letter "and" needs a full name after it, or it would cut "Ortega y Gasset"."""
    words = [re.escape(word) + (r"(?=\s\S+\s\S)" if len(word) == 1 else "") for word in sorted(locale.conjunctions)]
    comma = rf"|[，/]|,(?!\s?{any_of('metadata.name_suffix')}\b)" if commas else ""
    # In Japanese, a space parts a family name from a given one.
    space = rf"|(?<=[{CJK}]{{2}})\s+(?=[{CJK}]{{2,3}}(?![{CJK}]))" if locale.languages[:1] == ("zh",) else ""
    return re.compile(rf",?\s(?:&|{'|'.join(words)})\s|[、;]|·(?=[가-힣]){comma}{space}")


def _could_be_a_name(text: str) -> bool:
    return _is_short(text) and not _NO_NAME.search(text)


def _is_short(text: str) -> bool:
    return length(text) <= _MAX_NAME_LENGTH and len(text.split()) <= _MAX_NAME_WORDS


def _looks_like_a_name(text: str) -> bool:
    """Text on the page may be anything, so it must also be one word, or capitalised but for particles such as "van"."""
    words = text.split()
    is_phrase = len(words) > 1 and (
        text[0].islower()
        or words[-1].islower()
        or any(word.isalpha() and word.islower() and not _PARTICLE.fullmatch(word) for word in words)
    )
    return len(text) > 1 and not is_phrase and _could_be_a_name(text)
