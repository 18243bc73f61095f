"""Reads the price on a listing's card."""

from collections.abc import Iterable

from blocks.money import Amount, find_amounts
from blocks.nodes.lines import plain
from blocks.nodes.node import STRUCK, Node
from blocks.products.shop_page import phrase

_MAX_LINE_CHARACTERS = 120
_MAX_OTHER_LETTERS = 14  # for each amount: "From" or "Sale price", but not a teaser's sentence


def unstruck(node: Node) -> str:
    return plain([run for run in node.runs if not run.marks & STRUCK]) if node.runs else node.text


def card_price(lines: Iterable[str]) -> Amount | None:
    """The lower of the first two amounts, since the other is the old price or the top of a range."""
    found = []
    for line in lines:
        if len(line) > _MAX_LINE_CHARACTERS or not any(map(str.isdigit, line)):
            continue
        amounts = list(find_amounts(line))
        if sum(map(str.isalpha, line)) > _MAX_OTHER_LETTERS * len(amounts) + sum(len(each.sign) for each in amounts):
            continue
        for start, amount in zip([0, *(each.stop for each in amounts)], amounts, strict=False):
            after = line[amount.stop :].lstrip()
            if not (
                phrase("not_price_before").search(line[start : amount.start]) or phrase("not_price_after").match(after)
            ):
                found.append(amount)
    # A much lower amount is a price for each unit or month.
    return min(
        (each for each in found[:2] if 4 * each.value >= found[0].value), key=lambda each: each.value, default=None
    )
