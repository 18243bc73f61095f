"""Recognises a paywall's teaser: the opening of an article, whose rest is kept for those who pay or log in."""

import re
from collections.abc import Iterator, Sequence

from blocks.incomplete import reason
from blocks.nodes.node import Node
from blocks.snapshot import Snapshot
from blocks.text import length

# The longest body that each kind of evidence can call a teaser. A gate says outright that there is more.
_MAX_BODY_AT_GATE, _MAX_SHORT_BODY = 4000, 1200
_MAX_GATE_LENGTH = 300
_MAX_GAP_NODES = 6  # between the body and its gate
_OFFER_NODES = 12  # an offer's box, some of which may have been taken for content
_MAX_BODY_IN_OFFER = 700
_MAX_QUOTED = 80

_ARTICLE = "(?:article|story|post|content|report|piece)"
_PAY = (
    r"(?:subscribe|(?:log|sign) ?(?:in|up)|register|upgrade|join|pay|become a|create (?:an?|your)|purchase|start your"
    r"|(?:get|buy|choose) a (?:subscription|plan))\b"
)
_READ_ON = (
    rf"(?:(?:continue|keep|carry on|finish) reading|read on\b|read the (?:full|rest|whole|entire|complete)\b"
    rf"|(?:read|unlock|access|view) this (?:full |premium )?{_ARTICLE}|(?:unlock|access|view) the (?:full|rest)\b)"
)
_READ_ON_ZH = "(?:(?:阅读|閱讀|查看|解锁|解鎖|畅读)(?:全文|全部|完整|剩余|剩餘|本文)|继续阅读|繼續閱讀)"
_SENTENCE_START = r"(?:^|[.!?:。！？，]\s*)"
_GATE = re.compile(
    _SENTENCE_START + "(?:please |you (?:must|need to) )?(" + "|".join((
        rf"{_PAY}[^.!?]{{0,50}} to {_READ_ON}",
        rf"(?:to |want to )?{_READ_ON}[^.!]{{0,50}}\b(?:{_PAY}|subscription|free trial|membership)",
        rf"read on with \w+|unlock (?:this|the full) {_ARTICLE}",
        rf"(?:the rest of )?th(?:is|e) (?:full |premium )?{_ARTICLE} is "
        r"(?:(?:only|available|exclusive(?:ly)?|reserved) )*(?:for|to) (?:\w+ ){0,2}(?:subscribers|members)",
        rf"you(?:['’]ve| have) (?:reached|read|used) [^.!?]{{0,30}}(?:free {_ARTICLE}|free stories|{_ARTICLE} limit)",
        rf"请?(?:付费|付費|订阅|訂閱|购买|購買|支付|开通|開通|成为|成為|加入|登录|登入)[^。！？]{{0,16}}{_READ_ON_ZH}",
        r"(?:本文|本篇|该文|此文|以下|剩余)[^。，]{0,6}(?:[为為是]|仅限|僅限)(?:付费|付費|会员|會員|订阅|訂閱|订户|VIP)",
        r"(?:试读|試讀|试看)已?[结結]束",
        r"(?:还有|還有|剩余|剩餘) ?\d+ ?[%字][^。]{0,12}(?:付费|付費|订阅|訂閱|会员|會員|购买)",
        r"この記事は(?:有料)?(?:会員限定|有料記事)",
        r"weiterlesen mit \w+|(?:la suite|cet article) est réservée? aux abonnés",
        r"(?:suscríbete|regístrate) para seguir leyendo",
    )) + ")",
    re.IGNORECASE,
)  # fmt: skip
# Whole articles are followed by offers too. One that stops the reader also lets subscribers through.
_FOR_SUBSCRIBERS = re.compile(
    r"already (?:an? (?:\w+ )?(?:subscriber|member)|subscribed|have a subscription)"
    r"|已经?是(?:会员|會員|订户|訂戶)|已[订訂][阅閱]",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"(?:unlimited|full)(?: digital)? access|free trial|free for \d|cancel (?:online |at )?(?:any ?time|whenever)"
    r"|[$£€] ?\d[\d.,]* ?(?:/|a |per )(?:week|month|year)|[开開]通[会會][员員]|立即[订訂][阅閱]|畅读|暢讀",
    re.IGNORECASE,
)
_IS_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?(?:https?://schema.org/)?(true|false)', re.IGNORECASE)


def teaser(snapshot: Snapshot, nodes: list[Node], scores: Sequence[float]) -> str | None:
    """The reason for `documents.incomplete`, or None. A node whose score is above one half is of the body."""
    sizes = [length(node.text) if score > 0.5 else 0 for node, score in zip(nodes, scores, strict=True)]
    total = sum(sizes)
    if not 0 < total <= _MAX_BODY_AT_GATE + _MAX_BODY_IN_OFFER:
        return None
    declared = {value.lower() for source in snapshot.json_ld for value in _IS_FREE.findall(source)}
    for index in _after_body(nodes, sizes):
        text, body = nodes[index].text, sum(sizes[:index])
        if body <= _MAX_BODY_AT_GATE and (gate := _GATE.search(text)):
            return reason("paywall", f'the page says "{gate[1][:_MAX_QUOTED]}"')
        if body <= _MAX_SHORT_BODY and declared != {"true"} and _OFFER.search(text):
            nearby = nodes[max(index - _MAX_GAP_NODES, 0) : index + _OFFER_NODES]
            if any(_FOR_SUBSCRIBERS.search(node.text) for node in nearby):
                return reason("paywall", "a short text ends in a subscription offer")
    is_locked = "false" in declared or ("article:content_tier", "locked") in snapshot.meta
    if is_locked and total <= _MAX_SHORT_BODY:
        return reason("paywall", "the text is short, and the page declares that it is not free")
    return None


def _after_body(nodes: list[Node], sizes: list[int]) -> Iterator[int]:
    """The short lines that closely follow the body, in its own column, with little or none of it after them."""
    last = None
    for index, node in enumerate(nodes):
        is_line = 0 < len(node.text) <= _MAX_GATE_LENGTH and node.kind not in ("code", "table")
        if is_line and last is not None and index - last <= _MAX_GAP_NODES and _in_one_column(nodes[last], node):
            ends_body = sum(sizes[index + 1 :]) <= _MAX_BODY_IN_OFFER and not any(sizes[index + _OFFER_NODES :])
            if ends_body and not any(nest.tag == "blockquote" for nest in node.nesting):
                yield index
        if sizes[index]:
            last = index


def _in_one_column(first: Node, second: Node) -> bool:
    return first.box[0] < second.box[0] + second.box[2] and second.box[0] < first.box[0] + first.box[2]
