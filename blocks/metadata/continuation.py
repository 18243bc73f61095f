"""Tells whether a page continues an article, or is another article that a "next" link merely leads to."""

import re
import unicodedata

from blocks.metadata.next_page import PAGE_PARAMETER, THREAD_URL
from blocks.phrases import any_of
from blocks.stages import Analysis, Metadata
from blocks.text import comparable
from blocks.urls import page_key

_NUMBER = rf"(?:\d{{1,3}}|{any_of('paging.numeral')})"
_OF_TOTAL = rf"(?:\s*(?:/|{any_of('paging.of')})\s*\d{{1,3}})?"
_CONTINUED = any_of("paging.continued")
# A bare number at the end of a title is no page number: "Day 2" and "Day 3" are two articles.
_PAGE_MARK = re.compile(
    rf"(?<![a-z]){any_of('paging.part')}\s*(?:\d{{1,3}}|{any_of('paging.spelled_number')})(?![a-z\d])"
    f"{_OF_TOTAL}|{any_of('paging.part_mark')}"
    rf"|[(\[【]\s*(?:{_NUMBER}{_OF_TOTAL}|{_CONTINUED})\s*[)\]】]"
    rf"|(?:_|\s[-–—|]\s)(?:\d{{1,2}}{_OF_TOTAL}|{_CONTINUED})$"
    rf"|^{any_of('paging.reply')}\s*:"
)
_FIRST_PAGE = re.compile(rf"(?<=[?&])(?:{PAGE_PARAMETER.pattern})=1(?![^&#])", re.IGNORECASE)
_DAY = len("2024-03-01")


def continues(first: Metadata, later: Metadata, *, thread: bool) -> bool:
    """The parts of an article have one title and one date. A thread's later pages show the dates of later posts."""
    if not _spellings(first) & _spellings(later):
        return False
    return thread or not (first.published and later.published) or first.published[:_DAY] == later.published[:_DAY]


def is_thread(analysis: Analysis) -> bool:
    forum = analysis.records.thread or analysis.scores.page_type == "forum"
    return forum or bool(THREAD_URL.search(analysis.parts[0].url))


def part_key(url: str) -> str:
    """The `page_key`, with `page=1` taken for the first part. Following cannot assume that: some sites count from 0."""
    return page_key(_FIRST_PAGE.sub("", url))


def _spellings(metadata: Metadata) -> set[str]:
    """The letters of the title without its page number, with and without the name of the site."""
    whole = comparable(_PAGE_MARK.sub("", _folded(metadata.title)))
    return {whole, whole.removesuffix(comparable(_folded(metadata.site_name))) or whole}


def _folded(text: str | None) -> str:
    return unicodedata.normalize("NFKC", text or "").casefold()
