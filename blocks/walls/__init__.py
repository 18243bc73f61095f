"""Recognises a page that is served in place of the one asked for: a wall, an error or a notice under HTTP 200.

The evidence must be positive. The page says so in its title, a heading or a short line of its own, and it has next
to no other prose. So a tiny page is no wall, and neither is an article about captchas.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from blocks.nodes.node import Node
from blocks.phrases import any_of
from blocks.snapshot import Snapshot
from blocks.stages import Status
from blocks.text import length
from blocks.walls import notices

_MAX_NOTICE_LENGTH = 300
_MAX_ASIDE_LENGTH = 24  # "Oops!", a status code or a site's name beside the words that matter
_MIN_PROSE_LENGTH = 60
_MAX_PLAIN_LENGTH = 2500  # menus and footers included
# How much other prose such a page may have. A bot check explains itself at some length; a notice does not.
_MAX_CHALLENGE_PROSE, _MAX_NOTICE_PROSE = 700, 350
# A plain line is weaker evidence than a heading: it may be about one reply in a thread, or one attachment.
_MAX_PROSE_BESIDE_LINE, _MAX_PLAIN_BESIDE_LINE = 160, 600
_MAX_BARE_LENGTH = 120
_MAX_BARE_NODES = 3
_MAX_QUOTED = 80
_REFUSALS = (401, 403, 429, 503)
_TITLE_PARTS = re.compile(r"\s[-|–—·•»:]+\s|[|_｜]|(?<=[^\x00-\x7f])-|-(?=[^\x00-\x7f])")
_CLAUSES = re.compile(r"[.!?…:,;]+(?:\s|$)|\s[-–—|]\s|[。！？，：；~～\n]")
_HOST_OR_CODE = re.compile(rf"[\w-]+(?:\.[\w-]+)+|(?:error )?\d+|{any_of('walls.exclamation')}\W*", re.IGNORECASE)
_SMALL_PRINT = re.compile(any_of("walls.small_print"), re.IGNORECASE)
_CHALLENGE_WIDGET = re.compile(
    r"challenges\.cloudflare\.com|/challenge-platform/.*orchestrate|captcha|geetest|_Incapsula_Resource|awswaf\.com"
    r"|perimeterx|arkoselabs|/\.within\.website/",
    re.IGNORECASE,
)
# These services serve nothing but the wall itself, which is often a frame on an otherwise blank page.
_WALL_FRAME = re.compile(r"captcha-delivery\.com|_Incapsula_Resource|/challenge-platform/.*orchestrate|awswaf\.com")


class _Clause(NamedTuple):
    text: str
    prominent: bool  # of the title or a main heading
    node: int | None  # None in the title


class _SparsePage:
    """A page with little enough text to be a wall or a notice."""

    def __init__(self, snapshot: Snapshot, nodes: list[Node], lengths: list[int]) -> None:
        self._nodes = nodes
        self.plain = sum(lengths)
        self.prose = {index: size for index, size in enumerate(lengths) if _is_prose(nodes[index], size)}
        self._dated = any(name == "article:published_time" for name, _ in snapshot.meta) or any(
            "datePublished" in source for source in snapshot.json_ld
        )
        self._clauses = [
            clause
            for part in _TITLE_PARTS.split(snapshot.title[:_MAX_NOTICE_LENGTH])
            for clause in _openings(part, True)
        ]
        # Under a headline a lesser heading belongs to a side box, unless the headline is a banner or a code.
        headlined = any(node.level == 1 and _is_headline(node) for node in nodes)
        for index, (node, size) in enumerate(zip(nodes, lengths, strict=True)):
            if 0 < size <= _MAX_NOTICE_LENGTH and node.kind not in ("code", "table") and not _is_quoted(node):
                self._clauses += _openings(node.text, node.level == 1 or (node.level == 2 and not headlined), index)

    def says(self, name: str, max_prose: int, only_prominent: bool = False) -> str | None:
        """The words that match the list of this name, if there is little enough beside them."""
        matches = [clause for clause in self._clauses if notices.clause(name).fullmatch(clause.text)]
        own = {clause.node for clause in matches}
        beside = sum(size for index, size in self.prose.items() if index not in own)
        alone = beside <= _MAX_PROSE_BESIDE_LINE
        if beside > max_prose or (self._dated and not alone):
            return None
        any_line = alone and self.plain <= _MAX_PLAIN_BESIDE_LINE and not only_prominent
        return next((clause.text[:_MAX_QUOTED] for clause in matches if clause.prominent or any_line), None)

    def says_only(self, name: str) -> str | None:
        """The words that match, if they head a page that has next to nothing else, or are all that it has."""
        if self.plain > _MAX_BARE_LENGTH or self._dated:
            return None
        return self.says(name, 0, only_prominent=len(self._nodes) > 1)

    def opens_with(self, name: str) -> str | None:
        """The page's first words, if they match and it has no menu and no body: then they are no article's headline."""
        if self._dated or not 0 < len(self._nodes) <= _MAX_BARE_NODES or self.prose.keys() - {0}:
            return None
        words = _CLAUSES.split(self._nodes[0].text)[0].strip()
        return words if self.plain <= _MAX_NOTICE_LENGTH and notices.clause(name).fullmatch(words) else None

    def mentions(self, name: str) -> bool:
        return any(notices.mention(name).search(node.text) for node in self._nodes if not node.linked)


def diagnose(snapshot: Snapshot, nodes: list[Node], http_status: int | None) -> tuple[Status, str] | None:
    """`blocked`, `gone` or `http_error` with the reason, or None for a page that may be what was asked for."""
    lengths = _plain_lengths(nodes)
    if lengths is None:
        return None
    page = _SparsePage(snapshot, nodes, lengths)
    words = page.says("challenge", _MAX_CHALLENGE_PROSE)
    if http_status in _REFUSALS or any(map(_CHALLENGE_WIDGET.search, snapshot.widgets)):
        words = words or page.says("challenge_hint", _MAX_CHALLENGE_PROSE, only_prominent=True)
    if words:
        return "blocked", f'a bot check: "{words}"'
    if words := page.says("gone", _MAX_NOTICE_PROSE) or page.says("gone_hint", 0, only_prominent=True):
        return "gone", f'the page says "{words}"'
    words = page.says("login", _MAX_NOTICE_PROSE)
    if "password" in snapshot.widgets:
        words = words or page.says("login_hint", _MAX_PROSE_BESIDE_LINE, only_prominent=True)
    if words:
        return "blocked", f'a login wall: "{words}"'
    if not page.prose and page.plain <= _MAX_PROSE_BESIDE_LINE and any(map(_WALL_FRAME.search, snapshot.widgets)):
        return "blocked", "a bot check and nothing else"
    # A page with a block of code is about such a notice. One with a failing status has its cause already.
    if (http_status or 200) >= 300 or any(node.kind == "code" for node in nodes):
        return None
    return _outage(page)


def _outage(page: _SparsePage) -> tuple[Status, str] | None:
    """The whole site is away: parked, under maintenance, or failing."""
    if words := page.says("parked", _MAX_CHALLENGE_PROSE) or page.says_only("parked_hint"):
        return "gone", f'a parked domain: "{words}"'
    words = page.says("maintenance", _MAX_NOTICE_PROSE)
    if page.mentions("upkeep") and page.mentions("come_back"):
        words = words or page.says("maintenance_hint", _MAX_NOTICE_PROSE, only_prominent=True)
    if words:
        return "http_error", f'a maintenance notice: "{words}"'
    words = page.says("server_error", _MAX_NOTICE_PROSE) or page.says_only("server_error_hint")
    if words := words or page.opens_with("server_error_hint"):
        return "http_error", f'a server\'s error page: "{words}"'
    return None


def _is_prose(node: Node, size: int) -> bool:
    return size >= _MIN_PROSE_LENGTH and not _SMALL_PRINT.search(node.text)


def _is_headline(node: Node) -> bool:
    return not _HOST_OR_CODE.fullmatch(node.text) and all(run.link is None for run in node.runs)


def _is_quoted(node: Node) -> bool:
    return any(nest.tag == "blockquote" for nest in node.nesting)


def _plain_lengths(nodes: list[Node]) -> list[int] | None:
    """The length of each node's text outside links, or None as soon as there is too much for a notice."""
    lengths, total = [], 0
    for node in nodes:
        lengths.append(
            sum(length(run.text) for run in node.runs if run.link is None) if node.runs else length(node.text)
        )
        total += lengths[-1]
        if total > _MAX_PLAIN_LENGTH:
            return None
    return lengths


def _openings(line: str, prominent: bool, node: int | None = None) -> Iterator[_Clause]:
    """The clauses with which a line begins. "Page not found: a history of 404" is a headline, and no notice."""
    before, clauses = 0, [clause.strip() for clause in _CLAUSES.split(line)]
    for place, clause in enumerate(clauses):
        if before > _MAX_ASIDE_LENGTH:
            return
        subtitled = prominent and (f"{clause}:" in line or f"{clause}：" in line)
        goes_on = subtitled and sum(map(length, clauses[place + 1 :])) > _MAX_ASIDE_LENGTH // 2
        if clause and not goes_on:
            yield _Clause(clause, prominent, node)
        before += length(clause)
