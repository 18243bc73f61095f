"""Removes the reader's personal tokens from WeChat's shared links, however a link is escaped."""

import re
from functools import cache, partial
from typing import NamedTuple

_TOKENS = (
    "pass_ticket|key|uin|exportkey|appmsg_token|wxtoken|poc_token|sessionid|sharer_shareid|sharer_shareinfo(?:_first)?"
)
# Parameters that only WeChat uses. They give away a link that is relative, or that points to a mirror.
_OWN_PARAMETERS = ("__biz", "pass_ticket")
_SIGNS = ("eixin.", "EIXIN.", *_OWN_PARAMETERS)
# Not WeChat's other hosts: `key` is part of their APIs, which tutorials quote.
_HOST_BEFORE_QUERY = re.compile(
    r"(?:^|[^\w-]|%(?:25)*2F)mp\.weixin\.qq\.com(?::\d+)?(?:[/\\%][\w/\\%.-]*)?$", re.IGNORECASE | re.ASCII
)
_MAX_HOST_AND_PATH = 200
_MAX_ENCODINGS = 3  # a link inside a redirect inside a redirect


class _Spelling(NamedTuple):
    """The patterns of a query that was percent-encoded a given number of times."""

    query: re.Pattern[str]
    separator: re.Pattern[str]
    token: re.Pattern[str]


def scrub(text: str) -> str:
    """Removes personal tokens from a URL, or from every link in a longer text or JSON."""
    if any(sign in text for sign in _SIGNS):
        for encodings in range(_MAX_ENCODINGS):
            spelling = _spelling(encodings)
            text = spelling.query.sub(partial(_clean_query, spelling), text)
    return text


@cache
def _spelling(encodings: int) -> _Spelling:
    if encodings:
        percent = "%" + "25" * (encodings - 1)
        start, equals = f"{percent}3F", f"=|{percent}3D"
        separator = f"{percent}26(?:amp(?:;|{percent}3B))*"
        # The query ends at a delimiter of the link around it, or at its own fragment.
        outer = "|".join("25" * level + "(?:23|26|3F)" for level in range(encodings))
        character = rf"[\w.~+*=/-]|%(?!{outer})"
    else:
        start, equals = r"\?", r"=|\\+(?:u00|x)3d"
        separator = r"(?:&|\\+(?:u00|x)26)(?:amp;|#0*38;|#x26;)*"
        character = r"[\w.~+*=/%:@-]|[,;|](?=\w)|\\+(?:/|(?:u00|x)3d)"
    flags = re.IGNORECASE | re.ASCII
    return _Spelling(
        re.compile(f"({start})((?:{separator}|{character})++)", flags),
        re.compile(f"({separator})", flags),
        re.compile(f"(?:{_TOKENS})(?:{equals})", flags),
    )


def _clean_query(spelling: _Spelling, match: re.Match[str]) -> str:
    pieces = ["", *spelling.separator.split(match[2])]
    separators, parameters = pieces[::2], pieces[1::2]
    kept = [place for place, parameter in enumerate(parameters) if not spelling.token.match(parameter)]
    if len(kept) == len(parameters):
        return match[0]
    before = match.string[max(match.start() - _MAX_HOST_AND_PATH, 0) : match.start()]
    if not _HOST_BEFORE_QUERY.search(before) and not any(name.startswith(_OWN_PARAMETERS) for name in parameters):
        return match[0]
    return "".join((match[1] if place == kept[0] else separators[place]) + parameters[place] for place in kept)
