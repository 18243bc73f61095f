"""Recognises a paywall's teaser: the opening of an article, whose rest is kept for those who pay or log in."""

import re
from collections.abc import Iterator, Sequence

from blocks.incomplete import reason
from blocks.nodes.node import Node
from blocks.phrases import any_of
from blocks.snapshot import Snapshot
from blocks.text import length

# The longest body that each kind of evidence can call a teaser. A gate says outright that there is more.
_MAX_BODY_AT_GATE, _MAX_SHORT_BODY = 4000, 1200
_MAX_GATE_LENGTH = 300
_MAX_GAP_NODES = 6  # between the body and its gate
_OFFER_NODES = 12  # an offer's box, some of which may have been taken for content
_MAX_BODY_IN_OFFER = 700
_MAX_QUOTED = 80

_SENTENCE_START = r"(?:^|[.!?:。！？，]\s*)"
_GATE = re.compile(f"{_SENTENCE_START}{any_of('paywall.before_gate')}?({any_of('paywall.gate')})", re.IGNORECASE)
# Whole articles are followed by offers too. One that stops the reader also lets subscribers through.
_FOR_SUBSCRIBERS = re.compile(any_of("paywall.for_subscribers"), re.IGNORECASE)
_OFFER = re.compile(any_of("paywall.offer"), re.IGNORECASE)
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
