"""Whether a page's document has changed, as opposed to its surroundings, its counters or our verdicts on it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import xxhash
from msgspec import Struct

from blocks.stages import Outcome

MAX_COUNTER_LINE = 120

_COUNT = r"\d[\d,.]*(?:\s?[万萬千亿]|[kmw]\b)?\+?"
_COUNTED = r"(?:page ?)?views?|reads?|readers|likes?|comments?|replies|shares?|hits|visits|visitors?|votes?|followers"
_COUNTED_ZH = "阅读|閱讀|浏览|瀏覽|点击|點擊|访问|访客|点赞|赞|在看|评论|評論|回复|收藏|分享|转发|人气|围观"
_COUNTER = re.compile(
    rf"{_COUNT}\s*(?:(?:{_COUNTED})\b|[次人条个]?(?:{_COUNTED_ZH})|people (?:are )?(?:viewing|reading|online))"
    rf"|(?:\b(?:{_COUNTED}|viewed)(?: count| number)?|(?:{_COUNTED_ZH})(?:次数|人数|[量数數])?)"
    rf"[\s:：(（*#]*{_COUNT}(?: times?\b)?"
    r"|\b(?:\d+|an?) (?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s? ago\b"
    r"|\d+\s*(?:秒|分钟|小时|天|周|个月|年)前",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?:\b[^\W\d]+\s+){7}|[\u4e00-\u9fff]{12}")
_DIGIT_OR_AGO = re.compile(r"\d| ago")


class Piece(Struct, frozen=True):
    """A node's text or a link's target, and whether it is in the document."""

    value: str
    kept: bool


class Version(Struct, frozen=True):
    """All that was on the page at one time."""

    title: str | None
    nodes: list[Piece]
    links: list[Piece]  # none for a page that schema 1 stored


def content_hash(title: str | None, markdown: str) -> str:
    lines = "\n".join(map(without_counters, [title or "", *markdown.splitlines()]))
    return xxhash.xxh3_128_hexdigest(lines.encode())


def without_counters(line: str) -> str:
    """A short line without its counts of views or likes, or its "3 hours ago". A sentence keeps its figures."""
    if len(line) > MAX_COUNTER_LINE or not _DIGIT_OR_AGO.search(line):
        return line
    masked = _COUNTER.sub("#", line)
    return line if _SENTENCE.search(masked) else masked


def has_changed(old: Version, new: Version) -> bool:
    if without_counters(old.title or "") != without_counters(new.title or ""):
        return True
    before, after = _comparable(_masked(old.nodes), _masked(new.nodes))
    if before != after:
        return True
    before, after = _comparable(old.links, new.links)
    return bool(old.links) and set(before) != set(after)


def _masked(nodes: Iterable[Piece]) -> list[Piece]:
    return [Piece(without_counters(node.value), node.kept) for node in nodes]


def _comparable(old: Sequence[Piece], new: Sequence[Piece]) -> tuple[list[str], list[str]]:
    """What each document has, less what both pages have equally often and only our verdict has changed for."""
    on_old, on_new = (Counter(piece.value for piece in page) for page in (old, new))
    kept_old, kept_new = ([piece.value for piece in page if piece.kept] for page in (old, new))
    in_old, in_new = Counter(kept_old), Counter(kept_new)
    rejudged = {value for value in in_old | in_new if in_old[value] != in_new[value] and on_old[value] == on_new[value]}
    return [each for each in kept_old if each not in rejudged], [each for each in kept_new if each not in rejudged]


def is_as_served(outcome: Outcome) -> bool:
    """Whether all of the document came in one response, so that its validators can vouch for it."""
    capture, document = outcome.capture, outcome.document
    if not (capture.validators and document) or document.incomplete or len(capture.snapshots) > 1:
        return False
    if not capture.validators.added_texts:
        return True
    text = _squeezed("".join([document.title or "", document.text, *document.comments]))
    return not any(_squeezed(added) in text for added in capture.validators.added_texts)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
