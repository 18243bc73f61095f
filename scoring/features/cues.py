"""Words that mark a kind of boilerplate, in several languages. The model learns how much each kind counts.

The learned lexicon knows a word only once several training sites have used it, which leaves out most languages.
"""

import numpy as np

from blocks.layout import Ints
from scoring.features.columns import Columns, window
from scoring.features.structure import Bags, Structure
from scoring.features.text_features import words_of

_CUES = {
    "related": """
        related recommended recommend popular trending latest recent similar also upcoming suggested viewed sellers
        bestsellers featured previous next 相关 推荐 热门 最新 猜你 喜欢 排行 往期 上一 下一 相關 推薦 熱門 関連 人気
        관련 인기 ähnliche weitere meistgelesen empfehlungen aussi similaires relacionados relacionadas también também
        correlati anche также похожие популярное теме podobne zobacz polecamy też gerelateerde σχετικά
    """,
    "comment": """
        comment comments reply replies says wrote responses thoughts moderation 评论 回复 留言 网友 跟帖 评論 評論
        回覆 返信 댓글 kommentar kommentare antworten commentaire commentaires répondre comentarios comentários
        responder commenti комментарии комментариев комментарий ответить komentarze komentarz odpowiedz reacties
        σχόλια
    """,
    "offer": """
        subscribe subscription subscriptions subscriber subscribers newsletter newsletters unlimited access trial
        cancel renews membership premium inbox donate donation signup register login sign paywall 订阅 会员 注册 登录
        付费 畅读 畅享 解锁 开通 试用 续费 扫码 关注 訂閱 會員 登入 購読 会員 구독 abo abonnieren abonnement kündbar
        anmelden weiterlesen abonnez abonné abonnés suscríbete suscripción suscriptor assine assinante abbonati
        подписка подпишитесь подписаться prenumerata
    """,
    "legal": """
        disclaimer copyright © reserved liability liable warranty affiliate commission advice informational trademarks
        privacy cookies cookie consent terms reproduced permission 免责 声明 版权 仅代 本站 转载 侵权 观点 立场 仅供
        授权 免責 版權 轉載 無断 무단 haftung datenschutz vorbehalten réservés confidentialité reservados privacidad
        riservata защищены перепечатка zastrzeżone
    """,
    "share": """
        share tweet facebook twitter linkedin pinterest whatsapp reddit print likes shares follow 分享 收藏 点赞 打印
        微博 转发 공유 teilen partager compartir compartilhar condividi поделиться udostępnij
    """,
    "credit": """
        photo photos photograph getty images reuters afp ap dpa epa imago shutterstock credit courtesy pictured
        illustration foto bild fot фото 摄影 供图 图片 图源 料图 写真 사진
    """,
    "action": """
        more view click cart buy add shop load show continue sort filter showing download 更多 查看 详情 点击 购物
        加入 mehr warenkorb voir panier ver más leia подробнее корзину więcej
    """,
    "advert": """
        advertisement advertisements advertising sponsored ad ads 广告 廣告 広告 광고 anzeige werbung publicité
        publicidad publicidade pubblicità реклама reklama annonse annons advertentie
    """,
    "byline": """
        by posted published updated author written min views joined posts edited 作者 来源 编辑 发布 发表 责任 阅读
        浏览 字数 autor veröffentlicht publié publicado автор опубликовано
    """,
}
_HASHED = [words_of(words) for words in _CUES.values()]
_TOKENS = np.unique(np.concatenate(_HASHED))
_KINDS = np.column_stack([np.isin(_TOKENS, hashed) for hashed in _HASHED])  # token x kind of cue

_BRANCH_CUES = ("offer", "legal", "comment", "related")

CUE_COLUMNS = tuple(f"wording.{cue}_cue" for cue in _CUES)


def cue_columns(structure: Structure, words: Bags, headings: Ints, opening: int) -> Columns:
    """How much of each node, of its heading and of its surroundings is made of each kind of cue.

    `opening` is the node that the page's text most likely begins with.
    """
    places = np.minimum(np.searchsorted(_TOKENS, words.tokens), len(_TOKENS) - 1)
    found = np.flatnonzero(_TOKENS[places] == words.tokens)
    owners = np.repeat(np.arange(len(words.sizes)), words.sizes)[found]
    counts = np.zeros((len(words.sizes), len(_CUES)))
    np.add.at(counts, owners, _KINDS[places[found]])
    shares = dict(zip(_CUES, (counts / np.sqrt(words.sizes + 1)[:, None]).T, strict=True))
    # A node's branch is its highest ancestor that does not hold the opening: a box in the text, or a section after it.
    spine = structure.above(structure.elements[opening])
    branch = structure.nearest(spine[structure.parents] & ~spine)
    branch = np.where(branch > 0, branch, len(spine) + np.arange(len(branch)))
    branch_words, branch_nodes = np.bincount(branch, words.sizes)[branch], np.bincount(branch)[branch]
    in_branch = {
        cue: np.bincount(branch, own)[branch] / np.sqrt(branch_words + 10) * (np.arange(len(branch)) != opening)
        for cue, own in zip(_CUES, counts.T, strict=True)
        if cue in _BRANCH_CUES
    }
    return {
        **{f"wording.branch_{cue}": values for cue, values in in_branch.items()},
        "wording.branch_notice": (in_branch["offer"] + in_branch["legal"]) / np.log2(branch_nodes + 7),
        "wording.opening_notice": shares["offer"][opening] + shares["legal"][opening],
        "container.opening_branch_nodes": branch_nodes,
        **dict(zip(CUE_COLUMNS, shares.values(), strict=True)),
        **{f"wording.heading_{cue}": shares[cue][headings] for cue in ("related", "comment", "offer", "legal")},
        **{f"wording.up0_{cue}": structure.means(shares[cue])[0] for cue in ("offer", "legal")},
        "wording.offers_around": window(shares["offer"], 3, 3),
        "wording.comments_around": window(shares["comment"], 6, 6),
    }
