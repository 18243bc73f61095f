import json

import pytest

from blocks.stages import Choices, Product
from blocksift.pipeline.page import selected_ids, sift

CARD = '<li><a href="/p{0}"><img src="/{0}.jpg" width="120" height="120">Spare mantle no. {0}</a><p>${0}.50</p></li>'
SHOP_CARD = """<div style="display:inline-block;width:200px"><a href="/p{0}"><img src="/{0}.jpg" width="150"
height="110"><h3>Spare mantle no. {0}</h3></a>${0}.50</div>"""
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Brass storm lantern | Wickworks</title>{head}
<header><a href="/">Wickworks</a> <a href="/all">Shop</a><p>Free shipping on orders over $75</p></header>
<main><div><img src="/a.jpg" width="300" height="300"><h1>Brass storm lantern</h1>{offer}</div>
<h2>Description</h2><p>The lantern burns for twenty hours on one filling, and its glass lifts with one finger, so that
it can be lit in the wind. Every part is solid brass and can be replaced.</p>
<table><tr><th>Height<td>26 cm<tr><th>Weight<td>480 g<tr><th>Fuel<td>Lamp oil</table>
<h2>You may also like</h2><ul class="related">{cards}</ul></main><footer>© Wickworks</footer>"""
BUY = "<button>Add to cart</button>"


@pytest.fixture(scope="module")
def outcome_of(capture_html):
    def read(offer, head=""):
        page = PAGE.format(offer=offer, head=head, cards="".join(map(CARD.format, (4, 5, 6))))
        return sift(capture_html(page), Choices())

    return read


def declaring(**offer):
    product = {"@type": "Product", "name": "Brass storm lantern", "sku": "WW-100", "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def test_a_product_is_read_and_its_text_has_price_and_specifications(outcome_of):
    offer = "<p><del>$64.00</del> <b>$48.00</b></p><p>or 4 payments of $12.00</p><p>SKU: WW-26B</p>"
    outcome = outcome_of(offer + BUY)
    document = outcome.document
    assert document.product == Product("Brass storm lantern", 48, "USD", 64, "WW-26B", True)
    assert document.page_type == "product"
    assert "$48.00" in document.text and "Fuel\tLamp oil" in document.text
    assert not any("$48" in outcome.analysis.nodes[index].text for index in selected_ids(outcome))


@pytest.mark.parametrize(
    "price",
    ["<span>79</span><sup>95</sup> <span>€</span>", "79<sup>,95 €</sup>", "€79<sup>95</sup>", "79<sup>95€</sup>"],
)
def test_raised_cents(outcome_of, price):
    document = outcome_of(f'<p style="font-size:30px">{price}</p>{BUY}').document
    assert (document.product.price, document.product.currency) == (79.95, "EUR")
    assert "79,95" in document.text or "€79.95" in document.text


def test_another_amount_is_not_taken_for_a_missing_price(outcome_of):
    product = outcome_of("<p>Sold out</p><button disabled>Add to cart</button>", declaring()).document.product
    assert (product.price, product.currency, product.in_stock) == (None, None, False)


@pytest.mark.parametrize("line", ["Shipping: $6.95", "会员价：¥279", "运费：¥12", "<del>$64.00</del>"])
def test_a_fee_or_a_struck_amount_is_no_price(outcome_of, line):
    assert outcome_of(f"<p>{line}</p>{BUY}", declaring()).document.product.price is None


@pytest.mark.parametrize("line", ["满99元包邮", "Free delivery over ¥99", "立减¥20"])
def test_a_threshold_or_a_saving_under_a_reduced_price_is_not_the_price(outcome_of, line):
    offer = f'<p><del>¥1,999.00</del> <b style="font-size:26px">¥1,028.00</b></p><p>有货</p>{BUY}<p>{line}</p>'
    assert outcome_of(offer, declaring()).document.product.price == 1028
    assert outcome_of(f"<p>{line}</p>{BUY}", declaring()).document.product.price is None


@pytest.mark.parametrize("offer", [f"<p><i>Free shipping</i> $48.00</p>{BUY}", "<button>Add to cart $48.00</button>"])
def test_a_badge_or_a_button_does_not_label_the_price(outcome_of, offer):
    assert outcome_of(offer, declaring()).document.product.price == 48


def test_a_listing_does_not_make_a_repeat_of_its_products_pictures(capture_html):
    cards = "".join(map(SHOP_CARD.format, range(10, 22)))
    outcome = sift(capture_html(f"<title>Mantles</title><main><h1>Mantles</h1>{cards}</main>"), Choices())
    assert len(outcome.document.images) == 12
    taught = [outcome.analysis.nodes[index] for index in selected_ids(outcome)]
    assert taught and not any(node.image for node in taught)


def test_the_amount_after_a_price_of_nothing_is_not_the_price(outcome_of):
    offer = f'<p style="font-size:30px">$0.00</p><p>Gift wrap $3.00</p>{BUY}'
    assert outcome_of(offer, declaring()).document.product.price is None


@pytest.mark.parametrize("line", ["SKU: AB 12 In stock", "SKU: AB 12 Category: Lamps", "货号：AB 12库存：5件"])
def test_a_sku_ends_before_the_next_words_of_its_line(outcome_of, line):
    assert outcome_of(f"<p>$48.00</p><p>{line}</p>{BUY}").document.product.sku == "AB 12"


@pytest.mark.parametrize("line", ["Availability: Out of stock", "暂时没有货", "库存：0"])
def test_the_note_under_the_price_outranks_a_button_that_is_left_on(outcome_of, line):
    assert outcome_of(f"<p>$48.00</p><p>{line}</p>{BUY}").document.product.in_stock is False


def test_what_is_shown_wins_over_what_is_declared(outcome_of):
    head = declaring(price="64.00", priceCurrency="CAD")
    product = outcome_of(f"<p><s>$64.00</s> $48.00</p>{BUY}", head).document.product
    assert product == Product("Brass storm lantern", 48, "CAD", 64, "WW-100", True)


def test_what_is_declared_fills_in_for_what_is_not_shown(outcome_of):
    head = declaring(price="1.299,00", priceCurrency="EUR", availability="https://schema.org/OutOfStock")
    assert outcome_of("", head).document.product == Product("Brass storm lantern", 1299, "EUR", None, "WW-100", False)


def test_a_number_in_a_link_or_a_list_is_no_sku(outcome_of):
    offer = f'<p>$48.00</p>{BUY}<p><a href="/c">Catalog #2041</a></p><p>Item 1</p><p>SKU: N/A</p>'
    assert outcome_of(offer).document.product.sku is None


def test_microdata(outcome_of):
    offer = """<div itemscope itemtype="https://schema.org/Product"><meta itemprop="priceCurrency" content="GBP">
    <span itemprop="price">48.00</span><link itemprop="availability" href="https://schema.org/SoldOut"></div>"""
    product = outcome_of(offer).document.product
    assert (product.price, product.currency, product.in_stock) == (48, "GBP", False)


def test_an_article_that_names_prices_is_no_product(capture_html):
    paragraph = (
        "<p>In its {0}th year the ferry's fare rose to ${0}.50, and the islanders wrote to the council again.</p>"
    )
    story = "".join(map(paragraph.format, range(4, 16)))
    page = f"<title>Fares</title><h1>Why fares rise</h1>{story}<aside>Buy now</aside>"
    assert sift(capture_html(page), Choices()).document.product is None
