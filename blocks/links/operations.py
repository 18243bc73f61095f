"""What an address asks of a site's machinery, such as a form, a history or an old revision."""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from blocks.phrases import any_of
from blocks.urls import CACHED_URLS, unescaped

SCRIPT_EXTENSION = re.compile(r"\.(?:php|aspx?|ashx|jsp|do|action|cgi|s?html?)$")

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REVISION = re.compile(r"\d+|[0-9a-f]{7,}|prev|next|cur")
_NAMESPACE = re.compile(r"[^\W\d_][\w ]*:(?![/\s_])")


class Address(NamedTuple):
    fields: tuple[str, ...] = ()  # the names in its query, sorted
    operation: str = ""  # the word for what it does or shows
    is_command: bool = False  # the word is the value of a field such as `action`
    is_history: bool = False  # the word is one for a history or a diff
    has_revision: bool = False  # a field such as `rev`, with a number
    has_commit: bool = False  # a hash, of the length that version control uses
    prefixed_name: str = ""  # such as `talk:rain`
    is_page_list: bool = False

    @property
    def namespace(self) -> str:
        return self.prefixed_name.partition(":")[0]

    @property
    def shows_change(self) -> bool:
        return self.has_revision or (self.is_history and self.has_commit)

    @property
    def is_machinery(self) -> bool:
        """By more than a word in its path, which an article may have too."""
        return self.is_command or self.shows_change


@lru_cache(maxsize=CACHED_URLS)
def read_address(url: str) -> Address:
    parts = urlsplit(url.lower())
    query = parse_qsl(parts.query.replace(";", "&"), keep_blank_values=True, errors="backslashreplace")
    segments = [SCRIPT_EXTENSION.sub("", segment) for segment in unescaped(parts.path).split("/") if segment]
    names = [*segments, *(value for _, value in query)]
    verbs = [value for name, value in query if _is(name, "verb_fields") and _is(value, "histories", "tasks")]
    words = [segment.lstrip("_+@") for segment in segments]
    operations = [
        *verbs,
        *(word for word in words if _is(word, "histories")),
        *(word for word in words[-1:] if _is(word, "tasks", "views")),
        *("search" for name, _ in query if _is(name, "search_fields")),
    ]
    operation = next(iter(operations), "")
    return Address(
        tuple(sorted({name for name, _ in query})),
        operation,
        is_command=bool(verbs),
        is_history=_is(operation, "histories"),
        has_revision=any(_is(name, "revision_fields") and _REVISION.fullmatch(value) for name, value in query),
        has_commit=any(map(_COMMIT.fullmatch, names)),
        prefixed_name=next(filter(_NAMESPACE.match, names), ""),
        is_page_list=any(_is(name.rpartition(":")[2], "page_lists") for name in names[-1:]),
    )


def _is(word: str, *lists: str) -> bool:
    return bool(_pattern(lists).fullmatch(word))


@cache
def _pattern(lists: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(any_of(*(f"operations.{name}" for name in lists)))
