"""Fits the rankers of `blocks.products`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from blocks.metadata.ranker import Mention, Weights
from blocks.products.candidates import IN_STOCK, letters, price_mentions
from blocks.products.offers import Offer
from blocks.products.reader import DECLARED_WEIGHTS, Findings, Rankers, name_offset, read_product
from blocks.products.shop_page import ShopPage
from blocks.stages import Metadata, PageType, Product
from scoring.training.softmax import FOLDS, LabelledChoice, fit_folds, fold_of

_MIN_SITES = 3
_PENALTY = 1.0
# Half of the examples for the price are made to have none, which is far more than among real pages.
_NONE_SHIFT = {"price": -2.0}


@dataclass(frozen=True, slots=True)
class ProductExample:
    source: str  # the name of its set
    site: str
    page: ShopPage
    metadata: Metadata
    page_type: PageType  # by the page model
    is_product: bool
    product: Product | None = None  # None if its values are not labelled
    is_whole: bool = True  # False if a value of None is unknown, and not absent

    def read(self, rankers: Rankers) -> Findings:
        return read_product(self.page, self.metadata, self.page_type, rankers)


def fit_product_rankers(examples: Sequence[ProductExample]) -> list[Rankers]:
    """The rankers without each fold's sites, and last those from all sites. Each decision builds on those before it."""
    valued = [each if each.product else _labelled_by_markup(each) for each in examples if each.is_product]
    rankers: list[dict[str, Weights]] = [{} for _ in range(FOLDS + 1)]
    for field in DECLARED_WEIGHTS:
        taught = examples if field == "is_product" else filter(None, valued)
        choices = [choice for each in taught for choice in _choices(field, each, rankers[fold_of(each.site)])]
        for own, weights in zip(rankers, fit_folds(choices, _MIN_SITES, _penalty), strict=True):
            own[field] = weights | {"none": round(weights.get("none", 0) + _NONE_SHIFT.get(field, 0), 2)}
    return list(rankers)


def _penalty(feature: str) -> float:
    """Class names and distances are many, and say less about the next shop than a strike-through or a label does."""
    return _PENALTY if ":" in feature or ">" in feature else _PENALTY / 4


def _labelled_by_markup(example: ProductExample) -> ProductExample | None:
    """A copy that declares nothing, with what the page declared as its labels."""
    offer = example.page.offer
    if len(set(offer.prices)) != 1 or not offer.names:
        return None
    page = ShopPage(example.page.layout, Offer(0, [], [], None, [], None))
    product = Product(offer.names[0], offer.prices[0], in_stock=offer.in_stock)
    return replace(example, page=page, product=product, is_whole=False)


def _choices(field: str, example: ProductExample, rankers: Rankers) -> Iterator[LabelledChoice]:
    if not example.is_whole and getattr(example.product, field) is None:
        return
    ranked, page = example.read(rankers).ranked, example.page
    right = [_is_right(field, mention, example) for mention in ranked[field]]
    yield LabelledChoice(example.source, example.site, ranked[field], right)
    if field == "price" and example.product and example.is_whole:
        # The page as if its product had no price, which teaches that the best of the other amounts is still wrong.
        own = example.product.price, example.product.regular_price
        lines = {page.line(amount.start) for amount in page.amounts if amount.value in own}
        others = [amount for amount in page.amounts if page.line(amount.start) not in lines]
        mentions = price_mentions(page, name_offset(ranked["name"]), others)
        yield LabelledChoice(example.source, example.site, mentions, [each.value is None for each in mentions])


def _is_right(field: str, mention: Mention, example: ProductExample) -> bool:
    if field == "is_product":
        return bool(mention.value) == example.is_product
    wanted = getattr(example.product, field)
    if mention.value is None or wanted is None:
        return mention.value is wanted
    if field == "name":
        return mention.key == letters(wanted)
    return bool(wanted == (mention.value == IN_STOCK if field == "in_stock" else float(mention.value)))
