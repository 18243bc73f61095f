"""Tells whether a page offers one product, and reads it."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import NamedTuple

from blocks.layout import Layout
from blocks.metadata.ranker import Mention, Weights, above, flags, rank
from blocks.money import Amount, currency_of, find_amounts
from blocks.phrases import entries
from blocks.products.candidates import IN_STOCK, NONE, name_mentions, price_mentions, regular_mentions, stock_mentions
from blocks.products.offers import read_offer
from blocks.products.shop_page import MAX_BUTTON_CHARACTERS, ShopPage, phrase
from blocks.products.sku import read_sku
from blocks.stages import Metadata, PageType, Product

WEIGHTS_FILE = Path(__file__).with_name("ranker.json")
# These cannot be learned, since the labels of values come from the markup itself.
DECLARED_WEIGHTS = {"name": 4.0, "price": 4.0, "regular_price": 0.0, "in_stock": 5.0, "is_product": 0.0}
_FIGURES = re.compile(r"^(?:.{1,3}$|[^\d\n]*+\d.*)", re.MULTILINE)  # a line with a number, or a currency's sign alone

Rankers = Mapping[str, Weights]


class Findings(NamedTuple):
    """The candidates for each decision, the likeliest first."""

    ranked: dict[str, list[Mention]]
    product: Product
    shown: list[Amount]  # the price and the regular price, where the page shows them
    is_product: bool


@cache
def shipped_rankers() -> Rankers:
    rankers: Rankers = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return rankers


def shop_page(layout: Layout, page_type: PageType) -> ShopPage | None:
    """None, at little cost, for a page with no sign of a product."""
    offer = read_offer(layout.tree.snapshot)
    if page_type == "product" or offer.products or offer.prices:
        return ShopPage(layout, offer)
    if page_type in ("forum", "documentation"):
        return None
    pairs = zip(layout.nodes, layout.measures, strict=True)
    short = [(node.text, measure.link_length) for node, measure in pairs if len(node.text) <= MAX_BUTTON_CHARACTERS]
    lines = "\n".join([text for text, linked in short if not linked])
    # Most short lines are the links of menus, which are read only if the page has an amount.
    if any(find_amounts("\n".join(_FIGURES.findall(lines)))):
        lines = "\n".join([text for text, _ in short])
    is_shop = _shop_words().search(lines.lower()) and (phrase("buy").search(lines) or phrase("sold_out").search(lines))
    return ShopPage(layout, offer) if is_shop else None


@cache
def _shop_words() -> re.Pattern[str]:
    """In lower case and also within other words, which is twice as quick to rule out."""
    return re.compile("|".join((*entries("products.buy"), *entries("products.sold_out"))), re.MULTILINE)


def read_product(page: ShopPage, metadata: Metadata, page_type: PageType, rankers: Rankers) -> Findings:
    ranked: dict[str, list[Mention]] = {}

    def choose(field: str, mentions: Sequence[Mention]) -> Mention:
        ranked[field] = rank(mentions, {**rankers.get(field, {}), "declared": DECLARED_WEIGHTS[field]})
        return ranked[field][0] if mentions else NONE

    offer, amounts = page.offer, {amount.start: amount for amount in page.amounts}
    name = choose("name", name_mentions(page, metadata.title))
    at = name_offset(ranked["name"])
    best = choose("price", price_mentions(page, at, page.amounts))
    price = None if best.node is None else amounts[best.node]
    former = choose("regular_price", regular_mentions(page, price) if price else [])
    regular = None if former.node is None else amounts[former.node]
    stock = choose("in_stock", stock_mentions(page, at, best.node))
    value = price.value if price else next(iter(offer.prices), None)
    snapshot = page.tree.snapshot
    language = snapshot.language if "-" in snapshot.language else metadata.language
    product = Product(
        name.value,
        value,
        currency_of(price.sign if price else "", snapshot.url, language, offer.currency) if value else None,
        regular.value if regular else None,
        read_sku(page, at),
        stock.value == IN_STOCK if stock.value else None,
    )
    signs = [
        f"type:{page_type}",
        *(f"name:{each}" for each in name.features if each in ("level:1", "headline", "link", "card", "near:product")),
        *(
            f"price:{each}"
            for each in best.features
            if each.startswith(("name:", "button:", "card", "line", "size", "none"))
        ),
        *above("price_chance", _chance(ranked["price"], rankers.get("price", {})) if price else 0, (0.5, 0.8, 0.95)),
        *above("buttons", len(page.buttons), (0, 2, 5)),
        *above("amounts", len({amount.value for amount in page.amounts}), (1, 4, 10, 20)),
        *page.distance("button", at, page.buttons),
        *flags(sku=product.sku, stock=stock.node, declares_one=offer.products == 1 and offer.prices),
    ]
    is_product = choose("is_product", [NONE, Mention("product", "product", signs)]).value or page_type == "product"
    return Findings(ranked, product, [amount for amount in (price, regular) if amount], bool(is_product))


def name_offset(names: list[Mention]) -> int:
    """Where the likeliest name that the page shows stands."""
    return next((name.node for name in names if name.node is not None), 0)


def _chance(ranked: list[Mention], weights: Weights) -> float:
    """That the first mention's value is right."""
    odds = [exp(sum([weights.get(feature, 0.0) for feature in set(mention.features)])) for mention in ranked]
    return sum([each for each, mention in zip(odds, ranked, strict=True) if mention.key == ranked[0].key]) / sum(odds)
