import pytest

from blocks.products.card_prices import card_price


@pytest.mark.parametrize(
    ("lines", "price"),
    [
        (["$20.00 $15.00 incl. tax"], 15),
        (["$15.00 - $20.00"], 15),
        (["Regular price $20.00", "Sale price $15.00"], 15),
        (["Was $50.00", "Now $10.00"], 10),
        (["原价：¥399", "现价：¥59"], 59),
        (["$60.00", "4 x $15.00"], 60),
        (["$30.00", "$10.00 per kg"], 30),
        (["$24.00", "$12.00 each if you buy 2"], 24),
    ],
)
def test_a_lower_amount_is_the_price_only_if_it_replaces_the_first(lines, price):
    assert card_price(lines).value == price
