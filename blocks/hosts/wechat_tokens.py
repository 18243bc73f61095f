"""Removes the reader's personal tokens from WeChat's shared links, however a link is escaped."""

import re
from functools import partial

from blocks.hosts.spellings import SPELLINGS, Spelling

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


def without_wechat_tokens(text: str) -> str:
    """Removes personal tokens from a URL, or from every link in a longer text or JSON."""
    if any(sign in text for sign in _SIGNS):
        for spelling in SPELLINGS:
            query = f"(?ai)((?!#){spelling.start})((?:{spelling.separator}|{spelling.character})++)"
            text = re.sub(query, partial(_clean_query, spelling), text)
    return text


def _clean_query(spelling: Spelling, match: re.Match[str]) -> str:
    pieces = ["", *re.split(f"(?ai)({spelling.separator})", match[2])]
    separators, parameters = pieces[::2], pieces[1::2]
    token = re.compile(f"(?ai)(?:{_TOKENS})(?:{spelling.equals})")
    kept = [place for place, parameter in enumerate(parameters) if not token.match(parameter)]
    if len(kept) == len(parameters):
        return match[0]
    before = match.string[max(match.start() - _MAX_HOST_AND_PATH, 0) : match.start()]
    if not _HOST_BEFORE_QUERY.search(before) and not any(name.startswith(_OWN_PARAMETERS) for name in parameters):
        return match[0]
    return "".join((match[1] if place == kept[0] else separators[place]) + parameters[place] for place in kept)
