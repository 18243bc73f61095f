"""Where a line stands and how it looks, by which a byline is known in any language."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice

from blocks.comment_heading import announces_comments
from blocks.metadata.declared import Declared
from blocks.metadata.locales import PageLocale
from blocks.metadata.ranker import Mention, above, flags, tagged
from blocks.nodes.node import Node
from blocks.snapshot import Element, Snapshot, Style
from blocks.text import length, longer_ones

PROSE_LENGTH = 200
_LINES_BEFORE, _LINES_AFTER = 6, 30  # the headline
_LINES_UNDER, _LINES_AROUND_PROSE = 3, 6
_MAX_PROSE_NODES = 3  # a standfirst and a caption may come between the headline and the byline
_MAX_ELEMENTS = 60
_NAMED_ANCESTORS = 3
_MAX_DEPTH = 40
_REGION_TAGS = frozenset("nav aside footer header main article li figure table blockquote form address dialog".split())
_COMMENT = re.compile(r"comment(?<![a-z-]comment)(?!ar[yi])")
_NAME_WORD = re.compile("[A-Z]?[a-z]{2,}")
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "property", "rel", "data-testid")


def names_of(element: Element) -> str:
    attrs = element.attrs
    return " ".join([attrs[name] for name in _NAMING_ATTRIBUTES if name in attrs]) if attrs else ""


@lru_cache(maxsize=4096)
def name_features(prefix: str, names: str) -> tuple[str, ...]:
    """One for each word in an element's classes, id and microdata property."""
    return tuple(tagged(prefix, map(str.lower, _NAME_WORD.findall(names))))


def ancestors(snapshot: Snapshot, index: int) -> Iterator[int]:
    """The element, and those around it from the nearest."""
    while index >= 0:
        yield index
        index = snapshot.elements[index].parent


def style_of(snapshot: Snapshot, element: int) -> Style:
    return snapshot.styles[snapshot.elements[element].style]


class Bylines:
    """A page's lines as seen from its headline or, if it has none, from its first prose."""

    def __init__(self, declared: Declared, nodes: list[Node], headline: int | None, locale: PageLocale) -> None:
        self.declared, self.snapshot, self.nodes, self.locale = declared, declared.snapshot, nodes, locale
        self.has_headline = headline is not None
        texts = [node.text for node in nodes]
        self._prose = [index for index in longer_ones(texts, PROSE_LENGTH) if nodes[index].kind != "code"]
        self.headline = headline if headline is not None else next(iter(self._prose), 0)
        self._ordinals = list(accumulate(map(bool, texts)))
        around = ancestors(self.snapshot, nodes[self.headline].element) if nodes else ()
        self._around_headline = {element: steps for steps, element in enumerate(around)}
        self._own_prose = self._prose[bisect_left(self._prose, self.headline) :]

    @cached_property
    def under_way(self) -> int:
        """The first node before which the page has said something in sentences."""
        said = 0
        for index in range(self.headline + 1, len(self.nodes)):
            if said > PROSE_LENGTH:
                return index
            if (size := length(self.nodes[index].text)) > PROSE_LENGTH // 4 and not self.nodes[index].linked:
                said += size
        return len(self.nodes)

    @cached_property
    def near(self) -> set[int]:
        """The nodes around the headline, and at the start and the end of the prose."""
        stop = next(iter(self._own_prose[_MAX_PROSE_NODES - 1 :]), len(self.nodes))
        near = {*range(self.headline - _LINES_BEFORE, min(self.headline + _LINES_AFTER, stop))}
        for edge in self._own_prose[:1] + self._body[-1:]:
            near.update(range(edge - _LINES_AROUND_PROSE, edge + _LINES_AROUND_PROSE + 1))
        return near

    @cached_property
    def _body(self) -> list[int]:
        """The prose in the element that has most of it."""
        parents = [self.snapshot.elements[self.nodes[index].element].parent for index in self._own_prose]
        main = max(Counter(parents).items(), key=lambda pair: pair[1], default=(0, 0))[0]
        return [index for index, parent in zip(self._own_prose, parents, strict=True) if parent == main]

    @cached_property
    def _comments(self) -> range:
        """The elements from a heading for comments, after the article, to the end of the section that it heads."""
        for index in range(self.under_way, len(self.nodes) - 1):
            if announces_comments(node := self.nodes[index]):
                following = self.nodes[index + 1].element
                around = {*ancestors(self.snapshot, node.element)}
                section = next(element for element in ancestors(self.snapshot, following) if element in around)
                return range(node.element, self.subtree(section, len(self.snapshot.elements)).stop)
        return range(0)

    def subtree(self, element: int, limit: int = _MAX_ELEMENTS) -> range:
        elements, stop = self.snapshot.elements, element + 1
        while stop < min(len(elements), element + limit) and elements[stop].parent >= element:
            stop += 1
        return range(element, stop)

    def is_comment(self, index: int) -> bool:
        element = self.nodes[index].element
        around = islice(ancestors(self.snapshot, element), _NAMED_ANCESTORS)
        names = " ".join([names_of(self.snapshot.elements[at]) for at in around if at not in self._around_headline])
        return bool(_COMMENT.search(names.lower())) or (index >= self.under_way and element in self._comments)

    def holder(self, index: int, text: str) -> int:
        """The element in a node that shows this part of its text."""
        elements, own = self.snapshot.elements, self.nodes[index].element
        showing = (at for at in self.subtree(own) for child in elements[at].children if text in str(child))
        return next(showing, own)

    def template(self, index: int) -> tuple[str, ...]:
        """The same for the like lines of a run of teasers or posts."""
        around = islice(ancestors(self.snapshot, self.nodes[index].element), _NAMED_ANCESTORS)
        elements = [self.snapshot.elements[at] for at in around]
        return (*(element.tag for element in elements), elements[0].attrs.get("class", ""))

    def features(self, index: int, holder: int) -> list[str]:
        """Of a node, and of the element in it that shows the value."""
        return ["shown", *self._place(index), *self._look(index, holder), *self._markup(holder)]

    def is_under_headline(self, index: int) -> bool:
        lines = self._ordinals[index] - self._ordinals[self.headline]
        return self.has_headline and 0 < lines <= _LINES_UNDER and bisect_left(self._own_prose, index) <= 1

    def _place(self, index: int) -> list[str]:
        lines = self._ordinals[index] - self._ordinals[self.headline]
        prose = bisect_left(self._own_prose, index)
        after_body = index - self._body[-1] if self._body else 0
        return [
            *(above("after", lines, (0, 1, 2, 4, 8, 16, 40)) or above("before", -lines, (0, 1, 2, 4, 8))),
            *above("prose", prose, (0, 1, 3)),
            *flags(
                under_headline=self.is_under_headline(index),
                no_headline=not self.has_headline,
                opens_body=self._body and 0 < self._body[0] - index <= _LINES_AROUND_PROSE,
                ends_body=0 < after_body <= _LINES_AROUND_PROSE,
                by_picture=any(node.image for node in self.nodes[max(index - 1, 0) : index + 2]),
            ),
        ]

    def _look(self, index: int, holder: int) -> list[str]:
        node, style = self.nodes[index], style_of(self.snapshot, holder)
        body = style_of(self.snapshot, self.nodes[self._body[0]].element) if self._body else style
        return [
            f"kind:{node.kind}",
            *above("length", length(node.text), (20, 40, 80, 140)),
            *flags(
                small=style.font_size < body.font_size,
                large=style.font_size > body.font_size,
                bold=style.font_weight > body.font_weight,
                italic=style.italic,
                folded=node.folded,
                all_link=node.linked,
            ),
        ]

    def _markup(self, holder: int) -> list[str]:
        elements = self.snapshot.elements
        features = [f"tag:{elements[holder].tag}", *name_features("own", names_of(elements[holder]))]
        for steps, at in enumerate(islice(ancestors(self.snapshot, holder), _MAX_DEPTH)):
            if at in self._around_headline:
                return [*features, *above("from_headline", self._around_headline[at], (1, 2, 3, 5))]
            if elements[at].tag in _REGION_TAGS:
                features.append(f"in:{elements[at].tag}")
            if steps <= _NAMED_ANCESTORS:
                features += name_features("name", names_of(elements[at]))
        return features

    def compare(self, mentions: list[Mention]) -> list[Mention]:
        """Adds to each mention what the others say: who else gives its value, and what its like lines give."""
        places: dict[str, set[int | None]] = {}
        alike: dict[tuple[str, ...], dict[int, str]] = {}
        templates = {each.node: self.template(each.node) for each in mentions if each.node is not None}
        for mention in mentions:
            places.setdefault(mention.key, set()).add(mention.node)
            if mention.node is not None:
                alike.setdefault(templates[mention.node], {}).setdefault(mention.node, mention.key)
        any_declared = any(mention.node is None and "site" not in mention.features for mention in mentions)
        for mention in mentions:
            own = places[mention.key]
            near = not self.near.isdisjoint(own)
            if mention.node is None:
                mention.features.extend(flags(declared_and_shown=len(own) > 1, declared_and_near=near))
                continue
            like = alike[templates[mention.node]]
            mention.features.extend(above("like_values", len(set(like.values())), (1, 2, 4)))
            mention.features.extend(above("places", len(own - {None}), (1, 2, 4)))
            mention.features.extend(
                flags(
                    shown_and_declared=None in own,
                    against_declared=any_declared and None not in own,
                    later_of_like=mention.node != next(iter(like)),
                )
            )
        return mentions

    def nothing(self, *features: str) -> Mention:
        """The mention for "the page gives none", with what kind of page it is."""
        declared = self.declared
        kind = flags(article=declared.is_article, work=declared.works, product=declared.is_product)
        prose = above("prose", len(self._body), (0, 2, 6))
        return Mention(None, "", ["none", *tagged("none", [*kind, *prose, *features])])
