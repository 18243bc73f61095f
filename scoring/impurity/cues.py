"""What a line's wording says of it, in Chinese and English. A cue never removes a line that does not repeat."""

import re
from enum import IntEnum

from blocks import text
from blocks.lessons import Item

MAX_LABEL_LENGTH = 40
MAX_TITLE_LENGTH = 200
MIN_TITLE_TERMS = 2
MIN_TITLE_SHARE = 0.6


class Shape(IntEnum):
    PROSE = 0  # sentences
    TITLE = 1  # a line with no full stop, such as a link to another article
    LABEL = 2  # a few words with no full stop
    LEAD = 3  # a question, or a line that ends in a colon
    HEADING = 4
    IMAGE = 5
    SIGN = 6  # neither letters nor digits: an arrow, a rule, an ellipsis
    NUMBER = 7  # digits but no letters: a footnote's or a section's number
    LINK = 8
    PROTECTED = 9  # code, a table, a formula or a warning
    PROTECTING = 10  # the bare label of a warning or of references, which speaks for the line below too


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_READING_LIST = _any_of(
    r"(?:推荐|推薦|相关|相關|延伸|扩展|拓展|更多|热门|熱門)(?:阅读|閱讀|文章|好文|推荐|推薦)",
    r"往期|猜你(?:喜欢|想看)|(?:精彩|好文|热文|文章)(?:推荐|回顾)|近期(?:热文|文章)|历史文章|你可能(?:还|也)",
    r"\b(?:related|recommended|popular|recent|previous|more) (?:reading|reads|posts|articles|stories)\b",
    r"\byou (?:may|might) also (?:like|enjoy)\b|^(?:read (?:more|next|also)|also read|more from)\b",
)
_PLEA = _any_of(
    r"(?:欢迎|歡迎|请|請|记得|点击|點擊|点个|给个|一键|求).{0,8}(?:关注|關注|订阅|訂閱|转发|轉發|在看|投稿)",
    r"[关關]注.{0,10}(?:公众号|公眾號|视频号|我们|我們|微博)|关注(?:我|一下)|[订訂][阅閱](?:我|本)|[频頻]道[订訂][阅閱]",
    r"[扫掃](?:[码碼]|一[扫掃]|描.{0,6}[码碼])|[长長]按.{0,8}(?:识别|識別|[码碼]|关注)|(?:[下上]方|识别)二[维維][码碼]",
    r"[点點][击擊].{0,4}(?:[下上]方|[蓝藍]字|名片|卡片)|[阅閱][读讀]原文|[设設加][为為]?.?星[标標]|后台回复|後台回覆",
    r"[点點][个個]?[赞讚贊].{0,6}(?:在看|分享|收藏|转发|关注)|(?:分享|收藏|转发).{0,3}点赞|点个?.?在看|点个赞|三连|[打赞][赏賞]",
    r"(?:添加|加).{0,6}微信|(?:加入|[进進入]).{0,8}(?:交流|读者|粉丝|微信|社)群|(?:商务|商務|广告)合作|(?:我的|加入).{0,6}知识星球",
    r"回[复覆].{0,14}(?:获取|领取|下载)|(?:预计|大约需要?|建议)阅读|阅读(?:时间|时长|需要|大约)|这是.{0,16}第\s*\d+\s*篇",
    r"投稿.{0,8}[:：@]|(?:免费|扫码|点击)领取|领取.{0,10}福利|(?:粉丝|读者|专属)福利",
    r"\bfollow (?:us|me)\b|\b(?:like|find|join|support) (?:us|me) on\b|\bscan (?:the|this|our)\b.{0,12}\bcode\b",
    r"\b(?:subscribe|sign up|join)\b.{0,40}\b(?:newsletter|mailing list|channel|podcast|inbox|free|today|now)\b",
    r"\bsubscribe (?:to|for) (?:our|my|more)\b|\b(?:our|my) (?:\w+ ){0,2}newsletter\b",
    r"\bplease (?:subscribe|share|donate)\b",
    r"\bshare this\b|\bif you (?:liked?|enjoy(?:ed)?) (?:this|my|our)\b|\bthanks? (?:you )?for reading\b",
    r"\bbuy(?:ing)? (?:me|us) a coffee\b|\bbecom(?:e|ing) a (?:patron|member|supporter|subscriber)\b",
    r"\bsupport (?:our|my) (?:work|journalism)\b|\b(?:download|get) (?:our|the) app\b|^(?:advertisement|sponsored)\W*$",
)
_NOTICE = _any_of(
    r"免[责責]|(?:版[权權]|特别|郑重)[声聲]明|^\W*[声聲]明|版[权權](?:所有|[归歸属])|[转轉][载載].{0,6}(?:请|請|须|需|联系|授权|注明)",
    r"未[经經].{0,12}(?:授[权權]|[许許]可|允许)|(?:禁止|谢绝|不得)转载|侵[权權].{0,10}(?:删|刪|联系)|不代表.{0,12}(?:观点|觀點|立[场場])",
    r"不[构構]成.{0,12}建[议議]|[仅僅]供.{0,6}[参參]考|不承[担擔].{0,10}[责責]任|(?:投资|市场|股市)有风险|风险提示|©",
    r"\bdisclaimer\b|\ball rights reserved\b|\baffiliate links?\b|\bearn (?:a |an )?(?:\w+ )?commission\b",
    r"\b(?:not|nothing|no)\b.{0,60}\b(?:investment|financial|legal|medical|professional) advice\b",
    r"\b(?:views|opinions) expressed\b|\binformation(?:al)? purposes only\b",
    r"\b(?:no|not accept any) (?:liability|responsibility)\b",
    r"\bnot be (?:\w+, )*(?:reproduced|republished|redistributed)\b",
    r"\bpast performance\b|\bforward-looking statements\b",
)
_WARNING = "warning|caution|danger|important|note|deprecated|警告|注意|小心|危险|重要|注"
_SOURCES = (
    "references|sources|footnotes|notes|bibliography|see also|[参參]考(?:资料|資料|文献|文獻|链接|内容|来源)?|注释"
)
_PROTECTED = re.compile(rf"\W*(?:(?P<bare>{_WARNING}|{_SOURCES})\W*$|(?:{_WARNING})\s*[:：!！])", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
_TERM = re.compile(f"(?=([{text.CJK}]{{2}}))|([^\\W\\d_{text.CJK}]{{4,}})")
_CLOSERS = "\"'”’」』)）"


def shape(item: Item, length: int) -> Shape:
    if item.kind == "image":
        return Shape.IMAGE
    if item.kind in ("code", "table", "formula"):
        return Shape.PROTECTED
    if protected := _PROTECTED.match(item.text):
        return Shape.PROTECTING if protected["bare"] else Shape.PROTECTED
    if not _LETTER.search(item.text):
        return Shape.NUMBER if _DIGIT.search(item.text) else Shape.SIGN
    if item.linked and item.kind != "heading":
        return Shape.LINK
    if item.kind == "heading":
        return Shape.HEADING
    last = item.text.rstrip(_CLOSERS)[-1]
    if length > MAX_TITLE_LENGTH or last in ".。":
        return Shape.PROSE
    return Shape.LEAD if last in ":：?？" else Shape.LABEL if length <= MAX_LABEL_LENGTH else Shape.TITLE


def opens_reading_list(body: str) -> bool:
    """Whether a line announces links to other articles."""
    return text.length(body) <= MAX_LABEL_LENGTH and _READING_LIST.search(body.lower()) is not None


def has_cue(item: Item) -> bool:
    """Whether a node is worded as a plea, a promotion, a legal notice or the heading of a reading list."""
    if item.kind in ("image", "code", "formula"):
        return False
    body = item.text.lower()
    return bool(_PLEA.search(body) or _NOTICE.search(body)) or opens_reading_list(body)


def is_about(body: str, title: str | None) -> bool:
    """Whether a text uses most of a title's terms, as an article does and a standing notice does not."""
    terms = {pair or word for pair, word in _TERM.findall((title or "").lower())}
    lowered = body.lower()
    return len(terms) >= MIN_TITLE_TERMS and sum(term in lowered for term in terms) >= MIN_TITLE_SHARE * len(terms)
