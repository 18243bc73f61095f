"""What a page declares about its product, in JSON-LD, microdata and Open Graph tags."""

import re
from typing import NamedTuple

from blocks.metadata.declared import Declared, Entity
from blocks.money import read_number
from blocks.snapshot import Snapshot

_PRODUCT_TYPE = re.compile(r"(?i)(?:^|[/:])(?:Product(?:Group|Model)?|IndividualProduct|Car|Vehicle)$")
_PRODUCT_WORD = re.compile(r'(?:roduct|Car|Vehicle)(?:Group|Model)?"')
_SHOP_WORD = re.compile("product|price|sku|availability")
_DECIMAL = re.compile(r"\d{1,12}(?:\.\d+)?")
_NUMBER = re.compile(r"\d(?:[\d.,' ]*\d)?")
_AVAILABLE = re.compile("instock|limitedavail|onlineonly|instoreonly|presale|preorder|backorder|^available")
_UNAVAILABLE = re.compile("outofstock|soldout|discontinued|^oos$|unavailable")
_MAX_PARTS = 200


class Offer(NamedTuple):
    """Each list has the values of all variants, the first variant's first."""

    products: int  # how many the page declares
    names: list[str]
    prices: list[float]
    currency: str | None
    skus: list[str]
    in_stock: bool | None


NO_OFFER = Offer(0, [], [], None, [], None)


def read_offer(snapshot: Snapshot) -> Offer:
    marked = [(index, each.attrs) for index, each in enumerate(snapshot.elements) if "itemprop" in each.attrs]
    names = [
        *(content if name == "og:type" else name for name, content in snapshot.meta),
        *(a["itemprop"] for _, a in marked),
    ]
    # Most pages are spared the parsing.
    if not (_SHOP_WORD.search(" ".join(names).lower()) or any(map(_PRODUCT_WORD.search, snapshot.json_ld))):
        return NO_OFFER
    declared = Declared(snapshot)
    products = declared.of_type(_PRODUCT_TYPE)
    parts = products[:1] if len({str(each.get("name")) for each in products}) > 1 else products[:_MAX_PARTS]
    for key in ("hasVariant", "offers", "offers", "priceSpecification"):
        parts = [*parts, *(each for part in parts for each in _entities(part.get(key)))][:_MAX_PARTS]

    def values(key: str, *tags: str) -> list[str]:
        """Microdata counts only once: its later values are often those of related products."""
        numbers = [str(part[key]) for part in parts if type(part.get(key)) in (int, float)]
        texts = [text for part in parts for text in declared.field([part], key)]
        shown = (
            attrs.get("content") or attrs.get("href") or snapshot.text(index)
            for index, attrs in marked
            if key in attrs["itemprop"].split()
        )
        microdata = declared.meta(key.lower())[:1] or [next(shown, "")]
        return [*numbers, *texts, *filter(None, microdata), *declared.meta(*tags)]

    written = values("price", "product:sale_price:amount", "product:price:amount", "og:price:amount") + values(
        "lowPrice"
    )
    currencies = values("priceCurrency", "product:price:currency", "og:price:currency")
    words = values("availability", "product:availability", "og:availability")
    words = [re.sub("[^a-z]", "", word.lower()) for word in words]
    stock = [not _UNAVAILABLE.search(word) for word in words if _AVAILABLE.search(word) or _UNAVAILABLE.search(word)]
    scopes = sum(
        bool(_PRODUCT_TYPE.search(each.attrs["itemtype"])) for each in snapshot.elements if "itemtype" in each.attrs
    )
    tagged = any("product" in kind.lower() and "group" not in kind for kind in declared.meta("og:type"))
    return Offer(
        len({str(each.get("name")) for each in products}) or scopes or int(tagged),
        declared.field(products, "name"),
        [price for text in written if (price := _price(text))],
        next((code.upper() for code in currencies if re.fullmatch("[A-Za-z]{3}", code)), None),
        values("sku") + [text.removeprefix("sku:") for text in values("productID", "product:retailer_item_id")],
        any(stock) if stock else None,
    )


def _entities(value: object) -> list[Entity]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _price(text: str) -> float | None:
    """schema.org asks for a decimal point, but many shops write the price as they show it."""
    if _DECIMAL.fullmatch(text):
        return float(text)
    return read_number(found[0]) if (found := _NUMBER.search(text)) else None
