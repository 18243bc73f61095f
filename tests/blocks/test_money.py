import pytest

from blocks.money import currency_of, find_amounts, join_cents


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sale price$1,299.50", [(1299.5, "$")]),
        ("8.199,00 kr. 2,00 kr.", [(8199, "kr"), (2, "kr")]),
        ("30 000 ₽", [(30000, "₽")]),
        ("CHF 1'250.50", [(1250.5, "CHF")]),
        ("Rs. 1,23,456.00", [(123456, "Rs")]),
        ("Rp 340.000", [(340000, "Rp")]),
        ("249€149€Now", [(249, "€"), (149, "€")]),
        ("2 $13.99 $19.99", [(13.99, "$"), (19.99, "$")]),
        ("20,00 $ 15,00 $", [(20, "$"), (15, "$")]),
        ("$10 200 ml", [(10, "$")]),
        ("$14.99 CAD", [(14.99, "CAD")]),
        ("79,- €", [(79, "€")]),
        ("售价59.9元", [(59.9, "元")]),
        ("￥５９．９０", [(59.9, "￥")]),
        ("¥12.98万 或 1.2亿元", [(129_800, "¥"), (120_000_000, "元")]),
        ("1万2000円", []),
        ("5 krill and 12 hours 30", []),
    ],
)
def test_amounts_are_read_in_any_locale(text, expected):
    assert [(amount.value, amount.sign) for amount in find_amounts(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("79^95 €", "79,95 €"),
        ("$1,079^95", "$1,079.95"),
        ("€ 1.079^95", "€ 1.079,95"),
        ("$7.^95", "$7.95"),
        ("2^31", "2^31"),
    ],
)
def test_raised_digits_are_cents_only_beside_a_currency(text, expected):
    assert join_cents(text) == expected


@pytest.mark.parametrize(
    ("sign", "host", "language", "declared", "expected"),
    [
        ("$", "a.com", "en", None, "USD"),
        ("$", "a.com.au", "en", None, "AUD"),
        ("$", "a.com", "en", "CAD", "CAD"),
        ("€", "a.com", "en", "USD", "EUR"),
        ("¥", "a.com", "ja", None, "JPY"),
        ("kr", "a.com", "da", None, "DKK"),
        ("kr", "a.com", "en", None, None),
    ],
)
def test_a_shared_sign_is_told_by_the_page(sign, host, language, declared, expected):
    assert currency_of(sign, f"https://{host}/", language, declared) == expected
