"""Recognises a page that stands in for the one asked for: a wall, a deletion notice, a soft 404.

The evidence must be positive. The page says so in its title, a heading or a short line of its own, and it has next
to no other prose. So a tiny page is no wall, and neither is an article about captchas.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from blocks.data import Status
from blocks.nodes.node import Node
from blocks.snapshot import Snapshot
from blocks.text import length

_MAX_NOTICE_LENGTH = 300
_MAX_ASIDE_LENGTH = 24  # "Oops!", a status code or a site's name beside the words that matter
_MIN_PROSE_LENGTH = 60
_MAX_PLAIN_LENGTH = 2500  # menus and footers included
# How much other prose a stand-in may have. A bot check explains itself at some length; a notice does not.
_MAX_CHALLENGE_PROSE, _MAX_NOTICE_PROSE = 700, 350
# A plain line is weaker evidence than a heading: it may be about one reply in a thread, or one attachment.
_MAX_PROSE_BESIDE_LINE, _MAX_PLAIN_BESIDE_LINE = 160, 600
_MAX_QUOTED = 80
_REFUSALS = (401, 403, 429, 503)
_TITLE_PARTS = re.compile(r"\s[-|–—·•»:]+\s|[|_｜]|(?<=[^\x00-\x7f])-|-(?=[^\x00-\x7f])")
_CLAUSES = re.compile(r"[.!?…:,;]+(?:\s|$)|\s[-–—|]\s|[。！？，：；~～\n]")
_HOST_OR_CODE = re.compile(r"[\w-]+(?:\.[\w-]+)+|(?:error )?\d+|(?:oops|sorry)\W*", re.IGNORECASE)
_SMALL_PRINT = re.compile("cookie|©|copyright|版权|版權", re.IGNORECASE)
_CHALLENGE_WIDGET = re.compile(
    r"challenges\.cloudflare\.com|/challenge-platform/.*orchestrate|captcha|geetest|_Incapsula_Resource|awswaf\.com"
    r"|perimeterx|arkoselabs|/\.within\.website/",
    re.IGNORECASE,
)
# These services serve nothing but the wall itself, which is often a frame on an otherwise blank page.
_WALL_FRAME = re.compile(r"captcha-delivery\.com|_Incapsula_Resource|/challenge-platform/.*orchestrate|awswaf\.com")


def _clause(*alternatives: str) -> re.Pattern[str]:
    """A pattern for a whole clause. One that only mentions the words, as a headline about them does, is no match."""
    return re.compile(f"(?:(?:sorry|oops|please)\\W+|很?抱歉|对不起)?(?:{'|'.join(alternatives)})", re.IGNORECASE)


_THING = "(?:page|article|post|content|video|story|thread|topic|item|product|listing|file|url|resource|entry|account)"
_THING_ZH = (
    "(?:页面|网页|頁面|網頁|文章|内容|內容|帖子|主题|主題|视频|影片|资源|博文|微博|笔记|问题|回答|商品|文件|链接|新闻)"
)
_SOUGHT = r"(?: (?:that )?you(?:['’]re| are| were| have)? (?:looking for|requested|trying to \w+|tried to \w+))?"
_SOUGHT_ZH = "(?:[您你]所?要?(?:访问|訪問|查看|浏览|请求|查找|找)的|该|該|此|本|这篇|這篇|当前|指定的)?"
_GONE = _clause(
    rf"(?:(?:http )?error\W*)?(?:404|410)\W*(?:error\W*)?(?:{_THING} )?(?:not found|gone)",
    rf"(?:http )?error 404|404 error|404(?:错误|页面)|404\W*{_THING_ZH}(?:不存在|未找到)",
    rf"(?:th(?:e|is|at) )?(?:requested )?{_THING}{_SOUGHT} (?:(?:was |is )?not found(?: on this server)?"
    r"|(?:could|can) ?(?:not|n?['’]t) be found|does(?: not|n['’]t) exist(?: any ?more| or .*)?|no longer exists"
    r"|is no longer available|(?:has been|was) (?:deleted|removed|taken down|withdrawn)(?: (?:by|for|or) .*)?)",
    rf"we (?:could|can) ?(?:not|n?['’]t) (?:seem to )?find (?:the|that|this) {_THING}{_SOUGHT}",
    rf"{_SOUGHT_ZH}{_THING_ZH}(?:可能)?(?:不存在(?:或.{{0,12}})?|未找到|找不到|没有?找到|不见|走丢|无法找到"
    r"|已?[经經]?被?(?:作者|发布者|管理员|用户)?(?:删除|刪除|下架|下线|移除|失效)(?:或.{0,12})?|因违规无法查看)[了啦]?",
    rf"(?:找不到|未找到|没有找到|无法找到){_SOUGHT_ZH}{_THING_ZH}",
    "(?:404\\W*)?(?:seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    "|página não encontrada|pagina non trovata|страница не найдена|お探しのページ[はが]見つかりません(?:でした)?"
    "|ページが見つかりません(?:でした)?|페이지를 찾을 수 없습니다)",
)
_CHALLENGE = _clause(
    r"(?:verify(?:ing)?|confirm|prove|(?:we need to |we just need to )?mak(?:e|ing) sure|checking) (?:that )?"
    r"you(?:['’]re| are) (?:a human|human|not a (?:ro)?bot)(?: by completing .*| to continue)?",
    r"checking (?:your browser(?: before .*)?|if the site connection is secure)|performing security verification",
    r"enable javascript and cookies to continue|enable js and disable any ad blocker",
    r"(?:complete|solve) the (?:security check|captcha|challenge)(?: below)?(?: to (?:continue|access|proceed).*)?",
    r"you(?:['’]ve| have) been blocked(?: by .*)?|pardon our interruption|press (?:&|and) hold to confirm.*",
    r"access to this page has been denied.*",
    r"(?:our systems have|we['’]ve) detected unusual (?:traffic|activity) from .*",
    r"you don['’]t have permission to access .* on this server|the requested url was rejected|incapsula incident id.*",
    r"(?:当前|系统检测到|检测到)?您?的?(?:当前)?(?:网络)?(?:环境|访问|请求)(?:存在)?异常|您?的?(?:访问|请求)过于频繁",
    r"请?先?(?:完成|进行|通过)(?:下方|以下|下列)?(?:安全|人机|滑块)?[验驗][证證](?:后.{0,8}|以继续.{0,4})?",
    r"请?(?:按住|向右)?[拖滑]动(?:下方|左侧)?滑块.{0,12}|正在(?:验证您是否是真人|检查您的浏览器.*)|请?确认您是真人",
)
# Ordinary pages are called this too, so these need a second sign.
_CHALLENGE_HINT = _clause(
    r"just a moment|one more step|attention required|access denied|security (?:check|verification)|captcha",
    r"(?:human|bot) verification|verification required|robot check|are you (?:a )?(?:robot|human)|robot or human",
    r"(?:安全|人机|人機)[验驗][证證]|验证码|请稍候|访问被拒绝|访问受限",
)
_GONE_HINT = _clause("404|not found|nothing found")
_LOGIN_DEMAND = _clause(
    r"(?:you (?:must|need to|have to) (?:be )?)?(?:log|sign)(?:ged|ed)?[ -]?in(?: or \w+(?: up)?)? to "
    rf"(?:continue(?: reading| to .*)?|(?:view|see|read|access) (?:this|the)(?: full)?(?: {_THING}| forum| site)?)",
    r"(?:login|sign[ -]in|authentication) (?:is )?required",
    r"[您你]?(?:请|請|需要|必须)?先?(?:登录|登入|登錄)[后後]?(?:才能|才可以?|方可|即可|再|可)?"
    r"(?:查看|继续|繼續|访问|浏览|阅读)(?:本|此|该|全文|全部)?(?:操作|访问|内容|页面|帖子)?",
)
_LOGIN_HINT = _clause(
    r"(?:(?:user|member|account) )?(?:log|sign)[ -]?(?:in|on)(?: (?:to|or) .{1,30})?",
    r"请?先?(?:用户|会员|账号)?(?:登录|登入|登錄)(?:/?注册)?|anmelden|connexion|iniciar sesión|ログイン",
)


class _Clause(NamedTuple):
    text: str
    prominent: bool  # of the title or a main heading
    node: int | None  # None in the title


class _SparsePage:
    """A page with little enough text to be a stand-in."""

    def __init__(self, snapshot: Snapshot, nodes: list[Node], lengths: list[int]) -> None:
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

    def says(self, pattern: re.Pattern[str], max_prose: int, only_prominent: bool = False) -> str | None:
        """The words that match, if there is little enough beside them."""
        matches = [clause for clause in self._clauses if pattern.fullmatch(clause.text)]
        own = {clause.node for clause in matches}
        beside = sum(size for index, size in self.prose.items() if index not in own)
        alone = beside <= _MAX_PROSE_BESIDE_LINE
        if beside > max_prose or (self._dated and not alone):
            return None
        any_line = alone and self.plain <= _MAX_PLAIN_BESIDE_LINE and not only_prominent
        return next((clause.text[:_MAX_QUOTED] for clause in matches if clause.prominent or any_line), None)


def diagnose(snapshot: Snapshot, nodes: list[Node], http_status: int | None) -> tuple[Status, str] | None:
    """`blocked` or `gone` with the reason, or None for a page that may be what was asked for."""
    lengths = _plain_lengths(nodes)
    if lengths is None:
        return None
    page = _SparsePage(snapshot, nodes, lengths)
    words = page.says(_CHALLENGE, _MAX_CHALLENGE_PROSE)
    if http_status in _REFUSALS or any(map(_CHALLENGE_WIDGET.search, snapshot.widgets)):
        words = words or page.says(_CHALLENGE_HINT, _MAX_CHALLENGE_PROSE, only_prominent=True)
    if words:
        return "blocked", f'a bot check: "{words}"'
    if words := page.says(_GONE, _MAX_NOTICE_PROSE) or page.says(_GONE_HINT, 0, only_prominent=True):
        return "gone", f'the page says "{words}"'
    words = page.says(_LOGIN_DEMAND, _MAX_NOTICE_PROSE)
    if "password" in snapshot.widgets:
        words = words or page.says(_LOGIN_HINT, _MAX_PROSE_BESIDE_LINE, only_prominent=True)
    if words:
        return "blocked", f'a login wall: "{words}"'
    if not page.prose and page.plain <= _MAX_PROSE_BESIDE_LINE and any(map(_WALL_FRAME.search, snapshot.widgets)):
        return "blocked", "a bot check and nothing else"
    return None


def _is_prose(node: Node, size: int) -> bool:
    return size >= _MIN_PROSE_LENGTH and not _SMALL_PRINT.search(node.text)


def _is_headline(node: Node) -> bool:
    return not _HOST_OR_CODE.fullmatch(node.text) and all(run.link is None for run in node.runs)


def _is_quoted(node: Node) -> bool:
    return any(nest.tag == "blockquote" for nest in node.nesting)


def _plain_lengths(nodes: list[Node]) -> list[int] | None:
    """The length of each node's text outside links, or None as soon as there is too much for a stand-in."""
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
