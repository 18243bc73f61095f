"""The candidates for a product's name, price, regular price and stock, each with the features by which it is ranked.

A mention's `node` is its offset in the page's text. A feature named `declared` has a fixed weight.
"""

import re
from collections.abc import Sequence

from blocks.metadata.ranker import Mention, above, flags
from blocks.money import Amount
from blocks.products.shop_page import MAX_CANDIDATES, ShopPage, phrase

NONE = Mention(None, "", ["none"])
IN_STOCK, SOLD_OUT = "in stock", "sold out"

_MAX_NAME_CHARACTERS = 250
_LABEL_CHARACTERS = 28
_PAIR_CHARACTERS = 80
_STOCK_CHARACTERS = 70
_RANGE = re.compile(r"\s*(?:[-–—~～]|to|bis|à|a)\s*")


def letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", text.casefold()))


def name_mentions(page: ShopPage, title: str | None) -> list[Mention]:
    layout, tab, headline = page.layout, letters(page.tree.snapshot.title), letters(title or "")
    names = set(map(letters, page.offer.names))
    prices = [amount.start for amount in page.amounts]
    found = []
    for node, measure in zip(layout.nodes, layout.measures, strict=True):
        if node.runs and len(node.text) <= _MAX_NAME_CHARACTERS and len(key := letters(node.text)) > 1:
            style = page.tree.style(measure.lead)
            stands_out = node.level or style.font_size > 1.1 * page.body_size or "title" in page.roles(measure.lead, 1)
            if stands_out or key == headline or key in names or 2 * len(key) * (key in tab) > len(tab):
                start = page.start[measure.lead]
                found.append((node, key, style.font_size, start + page.text[start : start + 1].isspace()))
    del found[MAX_CANDIDATES:]
    largest = max((size for _, _, size, _ in found), default=0)
    shown = {key for _, key, _, _ in found}
    unshown = [
        Mention(text, key, flags(unshown=True, declared=key in names))
        for text in [*page.offer.names[:1], *filter(None, [title])]
        if (key := letters(text)) not in shown
    ]
    return unshown + [
        Mention(
            " ".join(node.text.split()),
            key,
            [
                f"level:{min(node.level, 4)}",
                *page.look(at),
                *page.distance("price", at, prices),
                *page.distance("button", at, page.buttons),
                *above("letters", len(key), (5, 12, 80)),
                *above("of_tab", len(key) / len(tab) if key in tab else 0, (0, 0.3, 0.6)),
                *above("prices_before", sum(price < at for price in prices), (0, 2, 6)),
                *flags(
                    headline=key == headline,
                    starts_tab=tab.startswith(key),
                    largest=size == largest,
                    is_amount=any(at - 2 <= price <= at + 2 for price in prices),
                    declared=key in names,
                ),
            ],
            at,
        )
        for node, key, size, at in found
    ]


def _wordings(page: ShopPage, amounts: Sequence[Amount]) -> list[list[str]]:
    """For each amount, what the words and names around it say, and how it compares with those right beside it."""
    text, found = page.text, []
    for earlier, amount, later in zip([None, *amounts], amounts, [*amounts[1:], None], strict=False):
        start, stop = page.line(amount.start)
        if start == amount.start > 0 and start - (label := page.line(start - 1)[0]) <= _LABEL_CHARACTERS:
            start = label
        before = text[max(start, amount.start - _LABEL_CHARACTERS, earlier.stop if earlier else 0) : amount.start]
        after = text[amount.stop : min(stop, amount.stop + _LABEL_CHARACTERS, later.start if later else stop)]
        struck, former = page.is_struck(amount), phrase("former_price").search(before)
        found.append(
            flags(
                struck=struck,
                former=struck or former or "old" in page.roles(page.element_at(amount.middle), 3),
                says_price=not former and phrase("price").search(before),
                says_other=phrase("not_price_before").search(before) or phrase("not_price_after").match(after.lstrip()),
                range_end=earlier
                and earlier.value < amount.value
                and _RANGE.fullmatch(text, earlier.stop, amount.start),
                bare=not amount.sign,
            )
        )
    for place, (amount, own) in enumerate(zip(amounts, found, strict=True)):
        beside = [
            (amounts[at].value / amount.value, found[at])
            for at in range(max(place - 2, 0), min(place + 3, len(amounts)))
            if abs(amounts[at].start - amount.start) <= _PAIR_CHARACTERS and "says_other" not in found[at]
        ]
        own += flags(
            beside_higher=any(1 < ratio < 4 for ratio, _ in beside),
            beside_lower=any(1 / 4 < ratio < 1 for ratio, _ in beside),
            replaces=any(ratio > 1 and "former" in other for ratio, other in beside),
            replaced="former" in own and any(ratio < 1 for ratio, _ in beside),
        )
    return found


def price_mentions(page: ShopPage, name: int, amounts: Sequence[Amount]) -> list[Mention]:
    """`name` is where the product's name stands."""
    shared = [page.shared(name, amount.start) for amount in amounts]
    sizes = [page.tree.style(page.element_at(each.middle)).font_size for each in amounts]
    nearest = min(shared, default=0)
    largest = max((size for size, around in zip(sizes, shared, strict=True) if around == nearest), default=0)
    mentions, seen = [NONE], set[float]()
    for place, (amount, wording) in enumerate(zip(amounts, _wordings(page, amounts), strict=True)):
        if "range_end" in wording or "struck" in wording or _is_labelled_otherwise(page, amount):
            continue
        if any(name < blank < amount.start for blank in page.blanks):
            continue
        between = {
            each.value for each in amounts if name < each.start < amount.start or amount.start < each.start < name
        }
        features = [
            *(each for each in wording if each != "former"),  # many shops call their only price "regular"
            *page.look(amount.middle),
            *page.distance("name", amount.start, [name]),
            *page.distance("button", amount.start, page.buttons),
            *above("between", len(between - {amount.value}), (0, 1, 3, 8)),
            *flags(
                nearest=shared[place] == nearest,
                largest=sizes[place] >= largest,
                again=amount.value in seen,
                declared=amount.value in page.offer.prices and "replaced" not in wording,
            ),
        ]
        seen.add(amount.value)
        mentions.append(Mention(str(amount.value), str(amount.value), features, amount.start))
    return mentions


def _is_labelled_otherwise(page: ShopPage, amount: Amount) -> bool:
    """As in "Shipping: $6", or "Free delivery over $50" in one text node.

    In another text node and without a colon, the words can be a badge beside the price, so they are only weighed.
    """
    start = max(amount.start - _LABEL_CHARACTERS, 0)
    before = page.text[start : amount.start].rstrip()
    label = before.rstrip(":： ").rpartition("\n")[2]
    is_one_text = page.piece_stop(start + len(before) - 1) > amount.middle
    if not (before.endswith((":", "：")) or (is_one_text and not phrase("buy").search(label))):  # "Add to cart $6"
        return False
    return any(
        found.end() == len(label) and not phrase("price").search(label, 0, found.start())  # "Price with delivery:"
        for found in phrase("not_price_before").finditer(label)
    )


def regular_mentions(page: ShopPage, price: Amount) -> list[Mention]:
    """The higher amounts that stand near a place where the price is shown."""
    mentions = [NONE]
    near = [amount for amount in page.amounts if abs(amount.start - price.start) <= 4 * _PAIR_CHARACTERS]
    for amount, wording in zip(near, _wordings(page, near), strict=True):
        if amount.value > price.value and not {"range_end", "says_other"} & set(wording):
            between = [each for each in near if (each.start - price.start) * (each.start - amount.start) < 0]
            features = [
                *wording,
                *(each for each in page.look(amount.middle) if each in ("link", "card", "choice", "near:price")),
                *page.distance("price", amount.start, [price.start]),
                *flags(apart=any(each.value not in (price.value, amount.value) for each in between)),
            ]
            mentions.append(Mention(str(amount.value), str(amount.value), features, amount.start))
    return mentions


def stock_mentions(page: ShopPage, name: int, price: int | None) -> list[Mention]:
    sold_out = page.short_lines_with("sold_out", _STOCK_CHARACTERS)
    denied = set(map(page.element_at, sold_out))
    in_stock = [at for at in page.short_lines_with("in_stock", _STOCK_CHARACTERS) if page.element_at(at) not in denied]
    # Many shops leave the button on when the line under the price says that nothing is left.
    buttons = [] if _says_sold_out(page, price, sold_out, in_stock) else page.buttons
    can_buy = any(not _is_disabled(page, at) and abs(at - (price or name)) < 1000 for at in buttons)
    mentions = [NONE]
    for kind, places in (("out", sold_out), ("in", in_stock), ("buy", buttons)):
        nearest = sorted(places, key=lambda at: (page.shared(at, price or name), abs(at - (price or name))))[:2]
        for at in nearest:
            disabled = _is_disabled(page, at)
            value = SOLD_OUT if kind == "out" or (kind == "buy" and disabled) else IN_STOCK
            look = page.look(at)
            features = [
                kind,
                *(each for each in look if not each.startswith(("own:", "size"))),
                *(
                    f"{kind}:{each}"
                    for each in look
                    if each in ("button", "near:stock", "near:badge", "near:price", "choice")
                ),
                *page.distance("product", at, sorted({name, price or name})),
                *([f"{kind}:disabled"] if disabled else []),
                *([f"{kind}:unstyled"] if page.body_size == 16 and page.tree.snapshot.css_rules < 50 else []),
                *([f"{kind}:again"] if at != nearest[0] else []),
                *([f"{kind}:can_buy"] if can_buy else []),
            ]
            mentions.append(Mention(value, value, features, at))
    if page.offer.in_stock is not None:
        value = IN_STOCK if page.offer.in_stock else SOLD_OUT
        mentions.append(Mention(value, value, ["none", "declared"]))
    return mentions


def _says_sold_out(page: ShopPage, price: int | None, sold_out: list[int], in_stock: list[int]) -> bool:
    """Whether the only note on stock near the price says so, and is no variant's, nor a badge that CSS would hide."""
    near = [at for at in sold_out + in_stock if price and abs(at - price) <= _PAIR_CHARACTERS]
    return (
        len(near) == 1
        and near[0] in sold_out
        and {"choice", "link", "card", "folded", "near:badge", "near:hidden"}.isdisjoint(page.look(near[0]))
    )


def _is_disabled(page: ShopPage, offset: int) -> bool:
    around = (page.tree.elements[index].attrs for index in page.ancestors(page.element_at(offset)))
    return any("disabled" in attrs or attrs.get("aria-disabled") == "true" for attrs in around)
