"""Recognises links that may do something, such as logging out, deleting or approving.

With a login, opening one acts in the user's name, so a doubtful link counts. Without one, a link can do only what any
visitor may, and a manual has pages about all of these verbs: only markup and tokens count.
"""

import re
from functools import cache
from urllib.parse import parse_qsl, unquote, urlsplit

from blocks.links.link import Link
from blocks.links.operations import SCRIPT_EXTENSION
from blocks.phrases import any_of
from blocks.text import CJK, length

MAX_LABEL_LENGTH = 48  # a longer text is a headline
MAX_PHRASE_WORDS = 3

_FORM_TOKEN = re.compile(r"redacted|(?:wp)?nonce|formhash|sesskey|(?:[cx]srf|authenticity) ?(?:token)?")
_COMMAND_PARAMETER = re.compile(r"ac|act|action|cmd|command|do|func|method|op|operation|task")
_SEARCH_PARAMETER = re.compile(r"q|s|query|search|keywords?|tags?")
_RECORD_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATED_PATH = re.compile(rf"/{_YEAR.pattern}(?:/\d\d?){{1,2}}/[^/]+/?$")
_ONE_WORD = re.compile(r"[^\W\d_]+")
_SEPARATOR = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_UNSPACED = re.compile(f"[{CJK}]")


def is_action(link: Link, logged_in: bool = True) -> bool:
    path, query = _path_and_query(link.target)
    if link.acts or any(_FORM_TOKEN.fullmatch(name) for name, _ in query):
        return True
    if not logged_in:
        return False
    segments = [SCRIPT_EXTENSION.sub("", segment) for segment in path.split("/") if segment]
    label, words = _words(link.text), list(map(_words, segments))
    return (
        link.is_control
        or (length(label) <= MAX_LABEL_LENGTH and _is_command(label))
        or any(_is_command(phrase) for phrase in words if phrase.count(" ") < MAX_PHRASE_WORDS)
        or any(_is_command_field(name, value) for name, value in query)
        or (_is_done_to_a_record(segments) and not _DATED_PATH.search(path))
        or (_names_a_record(segments, query) and any(map(_listed("maybe_commands").fullmatch, [label, *words[-2:]])))
    )


def _is_command(phrase: str) -> bool:
    """Whether it starts with a command's verb, or is short and ends in one, as in German or Japanese."""
    starts, ends = _verb_patterns(spaced=not _UNSPACED.search(phrase))
    return bool(starts.match(phrase) or (phrase.count(" ") < MAX_PHRASE_WORDS and ends.search(phrase)))


def _is_command_field(name: str, value: str) -> bool:
    """`action=` holds a verb in any language. Other fields may hold a route, as in `route=checkout/cart/add`."""
    if _COMMAND_PARAMETER.fullmatch(name) and value:
        return not any(map(_listed("views").fullmatch, value.split())) or _is_command(value)
    return _is_command(name) or (
        len(value) <= MAX_LABEL_LENGTH and not _SEARCH_PARAMETER.fullmatch(name) and _is_command(value)
    )


def _is_done_to_a_record(segments: list[str]) -> bool:
    """One word after a record's id is a verb in any language, as in `/tilaukset/12/hyvaksy`."""
    *_, record, last = "", "", *segments
    return bool(
        _RECORD_ID.fullmatch(record) and _ONE_WORD.fullmatch(last) and not _listed("views").fullmatch(last.lower())
    )


def _names_a_record(segments: list[str], query: list[tuple[str, str]]) -> bool:
    """By a query, an id, or a name between a collection and a verb. A year is the name of no record."""
    ids = [segment for segment in segments if _RECORD_ID.fullmatch(segment) and not _YEAR.fullmatch(segment)]
    return bool(query or ids) or (len(segments) > 2 and not any(map(_YEAR.fullmatch, segments)))


def _path_and_query(url: str) -> tuple[str, list[tuple[str, str]]]:
    """A hash route counts as more of the path, since the page's scripts act on it."""
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    query = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)
    return unquote(f"{parts.path}/{route}" if route else parts.path), [(_words(n), _words(v)) for n, v in query]


def _words(text: str) -> str:
    return _SEPARATOR.sub(" ", text).strip().lower()


@cache
def _listed(name: str) -> re.Pattern[str]:
    return re.compile(any_of(f"actions.{name}"))


@cache
def _verb_patterns(spaced: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    verb, edge = any_of("actions.commands"), r"\b" if spaced else ""
    return re.compile(f"(?:do ?)?{verb}{edge}"), re.compile(f"{edge}{verb}$")
