"""How each node looks and where it stands in the template, in short texts by which pages can be compared."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from blocks.layout import Layout
from blocks.nodes.node import Node
from blocks.snapshot import Element
from blocks.tree import Tree

PATH_STEPS = 6

_ALIGNMENTS = {"center": "center", "right": "end", "end": "end"}
_RGB = re.compile(r"rgba?\((\d+), (\d+), (\d+)")
_LASTING_NAME = re.compile(r"(?<!\S)[A-Za-z_-]{1,32}(?!\S)")  # a name with a digit is often of one page only
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+")
# What a container's tag, class, id or role says that it holds. The first match wins.
_CONTAINERS = {
    "callout": re.compile(
        r"admonition|callout|alert|warn(ing)?|caution|danger|important|safety|tips?|hint|(foot|end)notes?|references"
        r"|ingredients?|instructions?|directions|steps?|specs?|specifications?|param(eter)?s"
    ),
    "publisher": re.compile(
        r"footer|contentinfo|promo(tion)?|cta|newsletter|subscribe|signup|share|sharing|social|follow|sponsor(ed)?"
        r"|advert|ads?|author|bio|signature|signoff|copyright|licen[sc]e|disclaimer|disclosure|legal|boilerplate"
        r"|donate|reward|related|qr(code)?|feedback"
    ),
}


class Look(NamedTuple):
    """The style of a node's longest piece of text, and what surrounds the node."""

    size: float = 16.0
    weight: str = "normal"  # or "bold"
    slant: str = "normal"  # or "italic"
    color: str = ""  # "#rrggbb", or empty if the browser gave it in another colour space
    background: str = ""
    align: str = "start"  # or "center", "end"
    borders: int = 0  # containers around it that have a border
    container: str = ""  # what the nearest container with a telling name is: "callout" or "publisher"
    rules: int = 0  # horizontal rules above it on the page

    def __str__(self) -> str:
        """As in `size=14.0 color=#888888 rules=1`. Fields that have their default are left out."""
        fields = zip(self._fields, self, Look(), strict=True)
        return " ".join([f"{name}={value}" for name, value, default in fields if value != default])


@lru_cache(maxsize=1 << 12)
def parse_look(stored: str) -> Look:
    fields = dict(pair.split("=") for pair in stored.split())
    return Look._make(type(default)(fields.get(name, default)) for name, default in Look()._asdict().items())


def with_looks(layout: Layout) -> list[Node]:
    """The layout's nodes, each with its look and its path."""
    tree = layout.tree
    rules = list(accumulate([int(element.tag == "hr") for element in tree.elements]))
    surroundings = _surroundings(tree)
    stored: dict[tuple[object, ...], str] = {}
    steps: dict[int, tuple[str, ...]] = {-1: ()}
    nodes = []
    for node, measure in zip(layout.nodes, layout.measures, strict=True):
        font = tree.style(measure.lead)
        borders, container = surroundings[measure.holder]
        if not container and any(nest.tag in ("callout", "note") for nest in node.nesting):
            container = "callout"
        # Bare text has no element of its own, so it counts as standing below the rules inside its parent.
        above = rules[tree.stop[measure.lead] - 1]
        key = tree.elements[measure.lead].style, borders, container, above
        if key not in stored:
            look = Look(
                round(float(font.font_size), 1),
                "bold" if font.bold else "normal",
                "italic" if font.italic else "normal",
                _hex(font.color),
                _hex(font.background),
                _ALIGNMENTS.get(font.align.removeprefix("-webkit-"), "start"),
                borders,
                container,
                above,
            )
            stored[key] = str(look)
        nodes.append(replace(node, look=stored[key], path=">".join(_path(tree, node.element, steps))))
    return nodes


def _path(tree: Tree, index: int, known: dict[int, tuple[str, ...]]) -> tuple[str, ...]:
    """The last steps to an element, as in `div.main`, `article.post`, `p`. `known` holds those found so far."""
    unknown = []
    while index not in known:
        unknown.append(index)
        index = tree.elements[index].parent
    path = known[index]
    for index in reversed(unknown):
        path = known[index] = (*path[1 - PATH_STEPS :], path_step(tree.elements[index]))
    return path


def path_step(element: Element) -> str:
    """The classes of `body` and `html` describe the page, not the template."""
    name = element.tag not in ("html", "body") and _LASTING_NAME.search(element.attrs.get("class", ""))
    return f"{element.tag}.{name[0]}" if name else element.tag


def _surroundings(tree: Tree) -> list[tuple[int, str]]:
    """For each element, the borders around it and the kind of its nearest named container."""
    found: list[tuple[int, str]] = []
    for index, element in enumerate(tree.elements):
        borders, container = found[element.parent] if element.parent >= 0 else (0, "")
        if not tree.inline_styles[element.style]:
            borders += tree.style(index).bordered
            # The name of what holds most of the page, such as `<body class="has-footer">`, sets nothing apart.
            if 2 * tree.characters[index] < tree.characters[0]:
                container = _container(_names(element)) or container
        found.append((borders, container))
    return found


def _names(element: Element) -> str:
    attrs = element.attrs
    return f"{element.tag} {attrs.get('class', '')} {attrs.get('id', '')} {attrs.get('role', '')}"


@lru_cache(maxsize=1 << 12)
def _container(names: str) -> str:
    words = [word.lower() for word in _NAME_WORD.findall(names)]
    return next((kind for kind, pattern in _CONTAINERS.items() if any(map(pattern.fullmatch, words))), "")


def _hex(color: str) -> str:
    match = _RGB.match(color)
    return "#" + bytes(map(int, match.groups())).hex() if match else ""
