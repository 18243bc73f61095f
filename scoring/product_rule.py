"""A product's page has its price and its specifications in the text, whatever the page model made of them."""

from collections.abc import Iterator

from msgspec.structs import replace

from blocks.layout import Layout
from blocks.nodes.node import Node
from blocks.products.reader import Findings, name_offset
from blocks.products.shop_page import ShopPage
from blocks.stages import Scores

PRICE, SPECIFICATIONS = "the product's price", "the product's specifications"
_MAX_LABEL_CHARACTERS = 50


def with_product(page: ShopPage, findings: Findings, scores: Scores) -> Scores:
    chosen, roles, reasons = list(scores.nodes["model"]), list(scores.roles), list(scores.reasons)
    added = {index: SPECIFICATIONS for index in _specifications(page, findings, scores) if chosen[index] <= 0.5}
    for amount in findings.shown:
        digits = "".join(filter(str.isdigit, page.text[amount.start : amount.stop]))
        added |= dict.fromkeys(_nodes_showing(page.layout, page.element_at(amount.middle), digits), PRICE)
    for index, reason in added.items():
        if roles[index] != "title":
            chosen[index], roles[index], reasons[index] = 1.0, "content", reason
    return replace(scores, nodes=scores.nodes | {"model": chosen}, roles=roles, reasons=reasons, page_type="product")


def _nodes_showing(layout: Layout, element: int, digits: str) -> list[int]:
    """The innermost node around an element that has these digits, if any."""
    around = (
        index
        for index, node in enumerate(layout.nodes)
        if layout.tree.holds(node.element, element) and digits[:2] in "".join(filter(str.isdigit, node.text))
    )
    return sorted(around, key=lambda index: -layout.nodes[index].element)[:1]


def _specifications(page: ShopPage, findings: Findings, scores: Scores) -> Iterator[int]:
    """The tables of labels and values after the product's name."""
    name = name_offset(findings.ranked["name"])
    for index, node in enumerate(page.layout.nodes):
        is_free = scores.roles[index] in ("content", "other")
        if is_free and _has_labels_and_values(node) and page.start[node.element] > name:
            yield index


def _has_labels_and_values(node: Node) -> bool:
    rows = [["".join(run.text for run in cell) for cell in row] for row in node.cells]
    pairs = [row for row in rows if len(row) == 2 and row[1] and len(row[0]) <= _MAX_LABEL_CHARACTERS]
    return 2 * sum(label[:1].isalpha() for label, _ in pairs) >= len(rows) > 0
