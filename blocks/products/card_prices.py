"""Reads the price on a listing's card."""

from collections.abc import Iterable, Iterator
from itertools import islice

from blocks.money import Amount, find_amounts
from blocks.nodes.lines import plain
from blocks.nodes.node import STRUCK, Node
from blocks.products.shop_page import phrase

_MAX_LINE_CHARACTERS = 120
_MAX_OTHER_LETTERS = 14  # for each amount: "From" or "Sale price", but not a teaser's sentence


def unstruck(node: Node) -> str:
    return plain([run for run in node.runs if not run.marks & STRUCK]) if node.runs else node.text


def card_price(lines: Iterable[str]) -> Amount | None:
    """The first amount, or a lower one right after it, since the first is then the old price."""
    found = list(islice(_prices(lines), 2))
    if not found:
        return None
    (first, first_words), (second, words) = found[0], found[-1]
    # Other words, or a much lower amount, mean an instalment or a price for each unit.
    is_plain = not any(map(str.isalnum, words)) or phrase("price").search(words)
    replaces = is_plain and (4 * second.value >= first.value or phrase("former_price").search(first_words))
    return second if replaces and second.value < first.value else first


def _prices(lines: Iterable[str]) -> Iterator[tuple[Amount, str]]:
    """The amounts that can be a price, each with the words around it."""
    for line in lines:
        if len(line) > _MAX_LINE_CHARACTERS or not any(map(str.isdigit, line)):
            continue
        amounts = list(find_amounts(line))
        if sum(map(str.isalpha, line)) > _MAX_OTHER_LETTERS * len(amounts) + sum(len(each.sign) for each in amounts):
            continue
        for start, amount in zip([0, *(each.stop for each in amounts)], amounts, strict=False):
            before, after = line[start : amount.start], line[amount.stop :].lstrip()
            if not (phrase("not_price_before").search(before) or phrase("not_price_after").match(after)):
                yield amount, before + (after if amount is amounts[-1] and not start else "")
