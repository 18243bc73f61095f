"""Finds amounts of money in a text, and tells their currency."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

# What each sign can stand for. The page's country chooses among them, and else the first counts.
_CURRENCIES_BY_SIGN = {
    "$": "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP UYU DOP", "US$": "USD", "US $": "USD", "R$": "BRL", "NT$": "TWD",
    "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "MX$": "MXN",
    "€": "EUR", "Euros": "EUR", "euros": "EUR", "£": "GBP EGP", "¥": "CNY JPY", "￥": "CNY JPY", "元": "CNY TWD HKD",
    "RMB": "CNY", "円": "JPY", "₩": "KRW", "원": "KRW", "₹": "INR", "Rs": "INR PKR LKR NPR", "₨": "PKR INR LKR NPR",
    "₽": "RUB", "руб": "RUB BYN", "р.": "RUB BYN", "₴": "UAH", "грн": "UAH", "₸": "KZT", "лв": "BGN", "zł": "PLN",
    "Kč": "CZK", "Ft": "HUF", "lei": "RON MDL", "Lei": "RON MDL", "kn": "HRK", "₺": "TRY", "TL": "TRY", "Fr.": "CHF",
    "kr": "? SEK NOK DKK ISK", "Kr": "? SEK NOK DKK ISK", ":-": "SEK", "₪": "ILS", "₱": "PHP", "฿": "THB", "บาท": "THB",
    "₫": "VND", "đ": "VND", "Rp": "IDR", "RM": "MYR", "৳": "BDT", "₦": "NGN", "KSh": "KES", "₵": "GHS", "₾": "GEL",
    "֏": "AMD", "₼": "AZN", "₮": "MNT", "₡": "CRC", "₲": "PYG", "₭": "LAK", "៛": "KHR", "дин": "RSD", "ден": "MKD",
    "S/": "PEN", "R": "ZAR", "ر.س": "SAR", "د.إ": "AED", "ج.م": "EGP", "تومان": "?", "ريال": "? SAR QAR OMR IRR",
}  # fmt: skip
_CODES = (
    "AED ARS AUD AZN BAM BDT BGN BHD BOB BRL BYN CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP ETB EUR GBP GEL GHS "
    "GTQ HKD HRK HUF IDR ILS INR IQD IRR ISK JOD JPY KES KGS KRW KWD KZT LBP LKR MAD MDL MKD MNT MXN MYR NGN NOK "
    "NPR NZD OMR PEN PHP PKR PLN PYG QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU UZS VND XAF "
    "XOF ZAR "
).split()
_CODE = "|".join(_CODES)
_SIGNS = "|".join(map(re.escape, sorted(_CURRENCIES_BY_SIGN.keys() - {"R"}, key=len, reverse=True)))
_SIGN = f"{_SIGNS}|{_CODE}"
_ANY_SIGN = re.compile(rf"{_SIGN}|R ?\d")  # far quicker to search for than an amount
_LETTER = "A-Za-zÀ-ỹ"
_PLAIN_NUMBER = r"\d+(?:[.,．'’٫٬]\d+){0,5}"
_NUMBER = rf"\d{{1,3}}(?:[ \xa0\u202f]\d{{3}}){{1,4}}(?:[.,]\d\d?)?(?!\d)|{_PLAIN_NUMBER}"
_SPACE = "[ \xa0\u202f]?"
_FACTORS = {"万": 1e4, "萬": 1e4, "만": 1e4, "亿": 1e8, "億": 1e8, "억": 1e8}
_FACTOR = f"[{''.join(_FACTORS)}]"
_CENTS = re.compile(r"(?<![\d.,])(\d[\d.,]{0,14})\^(?=\d\d(?!\d))")
MAX_DIGITS = 15


class Amount(NamedTuple):
    start: int
    stop: int
    value: float
    sign: str  # as written, or the ISO code beside it; empty for a bare number

    @property
    def middle(self) -> int:
        """A place in its number, whichever side the sign is on."""
        return (self.start + self.stop) // 2


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """An amount; and a sign at the end of a text, and at its start. A sign on a line of its own counts."""
    leading = (
        rf"(?:(?<![{_LETTER}])|(?![{_LETTER}]))(?:(?P<code>{_CODE}){_SPACE})?(?P<lead>{_SIGN}|R(?= ?\d+[,.]\d\d))"
        rf"(?:\.?{_SPACE}|(?<=^[$€£¥￥₹])\n)(?P<led>(?<=[$£¥￥]){_PLAIN_NUMBER}|{_NUMBER})"
        rf"(?P<led_factor>{_FACTOR})?(?:{_SPACE}(?P<later_code>{_CODE})\b(?! ?\W?\d))?"
    )
    # In "2 $19.99" the sign is the second number's, and in "20,00 $ 15,00 $" it is the first's.
    trailing = (
        rf"(?<![\d.,{_LETTER}])(?<!\d{_FACTOR})(?P<number>{_NUMBER})(?:[.,][-–]+)?(?!\s(?:{_SIGN})\d)"
        rf"(?!\s?[$£¥￥₹]\s?(?>{_NUMBER})(?! ?[$£¥￥₹](?!\d)))"
        rf"(?:{_SPACE}(?P<factor>{_FACTOR}))?(?:{_SPACE}|\n(?=€$))(?P<trail>{_SIGN})"
        rf"(?:(?![{_LETTER}])|(?<![{_LETTER}]))(?:{_SPACE}(?P<last_code>{_CODE})\b)?"
    )
    return (
        re.compile(f"{leading}|{trailing}", re.MULTILINE),
        re.compile(rf"(?<![{_LETTER}])(?:{_SIGN})\.?\s?$"),
        re.compile(rf"\s?(?:{_SIGN})(?![{_LETTER}])"),
    )


def find_amounts(text: str) -> Iterator[Amount]:
    """The numbers that have a currency's sign or code beside them."""
    for found in _patterns()[0].finditer(text) if _ANY_SIGN.search(text) else ():
        if (value := read_number(found["led"] or found["number"])) is not None:
            sign = next(filter(None, found.group("code", "later_code", "last_code", "lead", "trail")))
            factor = _FACTORS.get(found["led_factor"] or found["factor"])
            yield Amount(*found.span(), round(value * factor, 2) if factor else value, sign)


def read_number(text: str) -> float | None:
    """With any locale's separators."""
    from price_parser.parser import parse_number  # slow to import

    text = re.sub(r"[\s'’٬]", "", text).replace("٫", ".").replace("．", ".")
    number = parse_number(text) if len(text) <= MAX_DIGITS else None
    return float(number) if number is not None and number.is_finite() else None


def join_cents(text: str) -> str:
    """Writes `79^95 €` as `79,95 €` and `$79^95` as `$79.95`."""

    def joined(found: re.Match[str]) -> str:
        _, sign_before, sign_after = _patterns()
        leads = sign_before.search(text[max(found.start() - 8, 0) : found.start()])
        if not (leads or sign_after.match(text, found.end() + 2)):
            return found[0]
        if not found[1][-1].isdigit():
            return found[1]
        return found[1] + ("," if "." in found[1] or not (leads or "," in found[1]) else ".")

    return _CENTS.sub(joined, text) if "^" in text else text


def currency_of(sign: str, url: str, language: str | None, declared: str | None = None) -> str | None:
    """The ISO 4217 code. Where several currencies share the sign, the page's declaration, domain or language tells."""
    codes = _CURRENCIES_BY_SIGN.get(sign, sign).split()
    if not codes or declared in codes:
        return declared
    local = (
        [code for code in _local_currencies(urlsplit(url).hostname or "", language or "") if code in codes]
        if codes[1:]
        else []
    )
    return [*local, *codes][0].strip("?") or None


def _local_currencies(host: str, language: str) -> Iterator[str]:
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    tags = language.replace("_", "-").split("-")
    likely = get_global("likely_subtags").get(tags[0].lower(), "").rpartition("_")[2]
    domain = host.rpartition(".")[2]
    for country in ("" if domain == "co" else domain, tags[-1] if tags[1:] else "", likely):  # .co is sold to anyone
        yield from get_territory_currencies(country)
