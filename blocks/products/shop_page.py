"""A page as the readers of a product see it: its amounts and buttons, and how far apart any two places are."""

import re
from bisect import bisect_left
from functools import cache, cached_property, lru_cache
from itertools import islice

from blocks.layout import Layout
from blocks.metadata.ranker import above, flags
from blocks.money import Amount, find_amounts, read_number
from blocks.page_text import PageText
from blocks.phrases import any_of
from blocks.products.offers import Offer

MAX_CANDIDATES = 150  # of each kind, so that a long price list costs no more than a product's page
MAX_BUTTON_CHARACTERS = 45

_BARE_NUMBER = re.compile(r"\d[\d., ]{0,12}")
# What the class, id or itemprop of an element says that it holds.
_ROLES = {
    "price": "price|amount|money|cost|preis|prix|precio|prezzo",
    "old": "old|was|compare|strike|through|crossed|rrp|msrp|original|before|previous|list.?price|retail|market",
    "regular": "regular|standard|normal",
    "new": "sale|special|current|now|final|new|actual|our|offer|reduced",
    "other": "ship|deliver|install?ment|financ|month|klarna|afterpay|affirm|sav(e|ing)|unit|tax|option|addon|total",
    "related": "related|up.?sell|cross.?sell|recommend|similar|carousel|slider|swiper|slick|recent|also|card|tile"
    "|grid.?item",
    "frame": "^(nav|header|footer|aside) |mini.?cart|drawer|menu|sidebar|widget|breadcrumb|modal|popup|banner",
    "product": "product|pdp|goods|detail|summary|buy",
    "title": "title|name",
    "stock": "stock|availab|inventory",
    "badge": "badge|label|flag",
    "hidden": "hidden|hide|sr-only|d-none",
}
_ROLE_PATTERNS = {role: re.compile(rf"(?<![a-z])(?:{words})") for role, words in _ROLES.items()}
_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")


@cache
def phrase(name: str) -> re.Pattern[str]:
    """A list of `products.toml`, as whole words. Chinese and Japanese have no spaces to go by."""
    return re.compile(rf"(?<![a-zà-џ]){any_of(f'products.{name}')}(?![a-zà-џ])", re.IGNORECASE | re.MULTILINE)


@lru_cache(maxsize=1 << 12)
def _roles(names: str) -> list[str]:
    names = _CAPITAL.sub("-", names).lower()
    return [role for role, pattern in _ROLE_PATTERNS.items() if pattern.search(names)]


class ShopPage(PageText):
    def __init__(self, layout: Layout, offer: Offer) -> None:
        super().__init__(layout.tree)
        self.layout, self.offer = layout, offer
        self.body_size = layout.tree.body_font_size()
        self.buttons = self.short_lines_with("buy")
        found = list(islice(find_amounts(self.text), 2 * MAX_CANDIDATES))
        signed = [each for each in found if each.value][:MAX_CANDIDATES]
        # A line that is only "$0.00" holds the place of a price that the page does not give.
        self.blanks = [each.start for each in found if not each.value and self._fills_line(each)]
        self.amounts = sorted(signed + self._bare_amounts(signed))

    def short_lines_with(self, name: str, limit: int = MAX_BUTTON_CHARACTERS) -> list[int]:
        """Where a phrase stands in a text node of few words, as on a button or a label."""
        pieces = zip(self.pieces, [*self.pieces[1:], len(self.text)], strict=False)
        found = (phrase(name).search(self.text, start, stop) for start, stop in pieces if stop - start <= limit)
        return [each.start() for each in islice(filter(None, found), MAX_CANDIDATES)]

    def _fills_line(self, amount: Amount) -> bool:
        start, stop = self.line(amount.start)
        return not (self.text[start : amount.start] + self.text[amount.stop : stop]).strip()

    def _bare_amounts(self, signed: list[Amount]) -> list[Amount]:
        """Numbers without a sign, if their element is named as a price or the page declares them."""
        amounts = []
        for start in self.pieces:
            words = self.text[start : self.piece_stop(start)].strip()
            if _BARE_NUMBER.fullmatch(words) and not any(each.start <= start < each.stop for each in signed):
                value = read_number(words)
                if value and (value in self.offer.prices or "price" in self.roles(self.element_at(start), 2)):
                    amounts.append(Amount(start, start + len(words), value, ""))
        return amounts[:MAX_CANDIDATES]

    def roles(self, index: int, levels: int) -> set[str]:
        """What the names of an element and of those around it say, unless they hold half the page."""
        found: set[str] = set()
        for at in islice(self.ancestors(index), levels):
            element = self.tree.elements[at]
            if 2 * self.tree.characters[at] < self.tree.characters[0]:
                names = (element.attrs.get(name, "") for name in ("class", "id", "itemprop", "data-testid"))
                found.update(_roles(" ".join((element.tag, *names))))
        return found

    def inside(self, index: int, *tags: str) -> bool:
        return any(self.tree.elements[at].tag in tags for at in self.ancestors(index))

    def is_struck(self, amount: Amount) -> bool:
        index = self.element_at(amount.middle)
        return self.tree.style(index).struck or self.inside(index, "del", "s", "strike")

    def look(self, offset: int) -> list[str]:
        """The features of a place that need no other place."""
        index = self.element_at(offset)
        style, (start, stop) = self.tree.style(index), self.line(offset)
        return [
            *above("size", style.font_size / self.body_size, (0.9, 1.05, 1.25, 1.6)),
            *above("line", stop - start, (15, 40, 100)),
            *(f"own:{role}" for role in self.roles(index, 2)),
            *(f"near:{role}" for role in self.roles(index, 4)),
            *(f"far:{role}" for role in self.roles(index, 14) & {"related", "frame", "product"}),
            *flags(
                bold=style.font_weight >= 600,
                folded=style.folded,
                link=self.inside(index, "a"),
                button=self.inside(index, "button"),
                choice=self.inside(index, "label"),
                listed=self.inside(index, "li"),
                card=self._in_card[index],
            ),
        ]

    @cached_property
    def _in_card(self) -> list[bool]:
        """For each element, whether it is in one of a run of records that have a picture and a link."""
        nodes, inside = self.layout.nodes, [False] * len(self.tree.elements)
        for record in self.layout.records:
            own = nodes[record.start : record.stop]
            if len(own) <= 15 and any(node.image for node in own) and any(node.linked for node in own):
                for node in own:
                    inside[node.element] = True
        for index, element in enumerate(self.tree.elements[1:], 1):
            inside[index] |= inside[element.parent]
        return inside

    def shared(self, first: int, second: int) -> int:
        """How much text the smallest element around two places has."""
        return self.tree.characters[self.holder(min(first, second), max(first, second) + 1)]

    def distance(self, name: str, offset: int, others: list[int]) -> list[str]:
        """How far a place is from the nearest of the others: in the tree, in the text and on the screen."""
        if not others:
            return [f"{name}:missing"]
        after = bisect_left(others, offset)
        other = min(others[max(after - 1, 0) : after + 1], key=lambda at: (self.shared(offset, at), abs(offset - at)))
        (x, y, _, _), (other_x, other_y, _, _) = (self.tree.box(self.element_at(at)) for at in (offset, other))
        return [
            *above(f"{name}:shared", self.shared(offset, other), (100, 300, 1000, 3000)),
            *above(f"{name}:characters", abs(offset - other), (30, 100, 300, 1000, 3000)),
            *above(f"{name}:pixels", abs(y - other_y) + abs(x - other_x) / 2, (100, 250, 600, 1500)),
            *([f"{name}:before"] if offset < other else []),
        ]
