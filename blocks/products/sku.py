"""Reads a product's SKU: the code beside its label, or the one that the page declares."""

import re

from blocks.products.shop_page import ShopPage, phrase
from blocks.text import CJK

_SEPARATOR = re.compile(r"\.?\s?(?:[:：#№]\s?){0,2}")
_CODE_REST = rf"(?:[^\W{CJK}]|[./+-])*"
# A code can have several parts, but the next label or sentence on its line is none of them.
_NO_PART = r"[A-Z]\w* ?[:：]|[A-Z][a-z]+ [a-z]"
_CODE = re.compile(rf"[^\W_{CJK}]{_CODE_REST}(?: (?:- )?(?!{_NO_PART})[A-Z\d]{_CODE_REST}){{0,3}}")
_CODE_SIGN = re.compile(r"\d|^[A-Z_-]{3,}$|\w[-_]\w+[-_]\w")
_MIN_CODE_CHARACTERS = 3  # unless it has the surest label
_MAX_CODE_CHARACTERS = 40
_MAX_LABEL_LINE = 120


def read_sku(page: ShopPage, name: int) -> str | None:
    """Of several labelled codes, a declared one wins, then the surer label, then the nearest to the name."""
    found = []
    for rank, labels in enumerate(("sku", "item_number", "model_number")):
        for at in page.short_lines_with(labels, _MAX_LABEL_LINE):
            code = _code_after(page, labels, at)
            if code and (rank == 0 or len(code) >= _MIN_CODE_CHARACTERS) and not _is_of_another_page(page, at):
                found.append((code not in page.offer.skus, rank, page.shared(name, at), at, code))
    undeclared, rank, *_, shown = min(found, default=(True, 3, None))
    declared = [code for code in page.offer.skus if _MIN_CODE_CHARACTERS <= len(code) <= _MAX_CODE_CHARACTERS]
    if not undeclared or rank == 0:
        return shown
    on_page = (code for code in declared if len(code) > 3 and re.search(rf"(?<!\w){re.escape(code)}(?!\w)", page.text))
    return next(on_page, None) or (shown if rank == 1 else next(iter(declared), None))


def _is_of_another_page(page: ShopPage, at: int) -> bool:
    look = set(page.look(at))
    return "link" in look or {"card", "far:related"} <= look


def _code_after(page: ShopPage, labels: str, at: int) -> str | None:
    text = page.text
    label = phrase(labels).match(text, at)
    gap = label and _SEPARATOR.match(text, label.end())
    if not gap:
        return None
    start = gap.end()
    opens = at in page.pieces or not text[max(at - 2, 0) : at].strip().isalpha()
    if not opens or (at not in page.pieces and not gap[0].strip()):  # a word of a sentence
        return None
    code = _CODE.match(text, start, min(page.piece_stop(start), start + _MAX_CODE_CHARACTERS))
    if not code:
        return None
    # A mere word is a code only after the surest label, and "N/A" is none.
    is_word = labels == "sku" and ":" in gap[0] and code[0].isalpha() and code.end() == page.line(start)[1]
    return code[0].rstrip(".") if is_word or _CODE_SIGN.search(code[0]) else None
