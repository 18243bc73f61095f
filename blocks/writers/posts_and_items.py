"""Gathers a document's posts and items, and arranges its body so that each is a branch of the tree."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from blocks.document_tree import Branch, tree_of, walk
from blocks.money import currency_of
from blocks.nodes.lines import plain
from blocks.nodes.node import BOLD, Cell, Nest, Node, TextRun
from blocks.products.card_prices import card_price, unstruck
from blocks.records.record import Field, Item, ItemNodes, Post, PostNodes
from blocks.stages import Analysis, Verdict
from blocks.tree import absolute_link
from blocks.writers.markdown import to_markdown

# Lists are told apart by element index, and no element has this one.
_ITEM_LIST = -1
_MAX_DATE_AND_LABELS = 60  # characters
_AROUND_TITLE = " \n-–—:：|·"


_Shown = tuple[int | None, Node]  # a node of the body, with its id on the page


class PostsAndItems:
    """Text that was thrown out, by the user's selector or as an impurity, is in none of the results."""

    def __init__(self, analysis: Analysis, verdicts: Sequence[Verdict]) -> None:
        self._nodes, self._verdicts, self._base_of = analysis.nodes, verdicts, analysis.base_of
        self._analysis = analysis
        self.posts: list[Post] = []
        self.items: list[Item] = []
        self._replaced: set[int] = set()
        self._inserted: dict[int, list[_Shown]] = {}
        self._owners: dict[int, Nest] = {}  # the post or item that each node is in
        self._add_posts(analysis)
        for item in analysis.records.items:
            if not verdicts[item.title.node].thrown_out:
                self._add_item(item)

    def tree(self, kept: dict[int, Node]) -> Branch:
        """The kept nodes, with each post under its author's name and the items as a list."""
        if not self._inserted and not self._replaced:
            return tree_of(kept.values(), kept)
        body: list[_Shown] = []
        for index in sorted(kept.keys() | self._inserted.keys()):
            body += self._inserted.get(index, ())
            if index in kept and index not in self._replaced:
                body.append(
                    (index, _within(self._owners[index], kept[index]) if index in self._owners else kept[index])
                )
        tree = tree_of([node for _, node in body], [index for index, _ in body])
        self._share_out_text(tree, body, kept)
        return tree

    def _share_out_text(self, tree: Branch, body: list[_Shown], kept: dict[int, Node]) -> None:
        """Sets each leaf's `plain`, so that the tree's plain text is still the kept nodes in the page's order.

        A leaf takes the text of the nodes up to its own. That of a node with no leaf, such as a header that an author's
        line replaces, goes to a leaf of the same post or item. Of two nodes that the tree reverses, such as an item's
        date and its title, the leaf of the longer one takes both.
        """
        waiting = deque(kept)
        places = {index: place for place, (index, _) in enumerate(body)}
        for place, ((_, leaf), (index, node)) in enumerate(zip(walk(tree), body, strict=True)):
            lines, reach = [], -1 if index is None else index
            passed = [at for at in takewhile(reach.__gt__, waiting) if places.get(at, 0) > place]
            if sum(len(kept[at].text) for at in passed) > len(node.text):
                reach = -1
            while waiting and (
                waiting[0] <= reach
                or (places.get(waiting[0], 0) <= place and self._owners.get(waiting[0]) in (None, *node.nesting[:1]))
                or place == len(body) - 1
            ):
                lines.append(kept[waiting.popleft()].text)
            text = "\n".join(filter(None, lines))
            leaf.plain = None if text == leaf.text else text

    def _value(self, field: Field | None) -> str | None:
        return field.value if field and not self._verdicts[field.node].thrown_out else None

    def _allowed(self, ids: Sequence[int]) -> list[int]:
        return [index for index in ids if not self._verdicts[index].thrown_out]

    def _hide(self, furniture: Sequence[int]) -> None:
        self._replaced.update(index for index in furniture if "--keep" not in self._verdicts[index].reason)

    def _add_posts(self, analysis: Analysis) -> None:
        places: list[int | None] = []  # where each of the analysis's posts is in `posts`, or else its nearest parent
        earlier_parts: dict[Post, int] = {}
        starts = [part.start for part in analysis.parts[1:]]
        for found in analysis.records.posts:
            while starts and found.start >= starts[0]:
                del starts[0]
                earlier_parts = {replace(post, parent=None): place for place, post in enumerate(self.posts)}
            body = self._post_body(found)
            text = "\n".join([node.text for node in body.values() if node.text])
            post = Post(self._value(found.author), self._value(found.date), text, to_markdown(tree_of(body.values())))
            parent = None if found.parent is None else places[found.parent]
            if not body:
                places.append(parent)
            elif post in earlier_parts:  # each page of a thread may repeat its opening post
                places.append(earlier_parts[post])
                self._replaced.update(range(found.start, found.stop) if not self._nodes[found.start].cells else ())
            else:
                earlier_parts = {}
                places.append(len(self.posts))
                self.posts.append(replace(post, parent=parent))
                # A table already shows who said what, and may have more columns than a post has fields.
                if analysis.records.thread and not (found.excerpt and self._nodes[found.body[0]].cells):
                    self._set_post(found, body)

    def _post_body(self, found: PostNodes) -> dict[int, Node]:
        body = {}
        for index in self._allowed(found.body):
            node = self._nodes[index]
            if found.excerpt and index == found.body[0]:
                node = replace(node, kind="paragraph", text=plain(found.excerpt), runs=found.excerpt, cells=())
            body[index] = with_absolute_links(_unnested(node, found.nesting), self._base_of(index))
        return body

    def _set_post(self, found: PostNodes, body: dict[int, Node]) -> None:
        post, nest = self.posts[-1], Nest("post", found.start, number=len(self.posts) - 1)
        headings = (at for at in range(found.body[-1] + 1, found.stop) if self._nodes[at].kind == "heading")
        self._owners.update(dict.fromkeys(range(found.start, next(headings, found.stop)), nest))
        answered = self.posts[post.parent].author if post.parent is not None else None
        rest = (f" → {answered}" if answered and post.author else "") + (f" · {post.date}" if post.date else "")
        runs = [TextRun(post.author, BOLD), TextRun(rest)] if post.author else [TextRun(post.date or "* * *", BOLD)]
        self._inserted.setdefault(found.start, []).append((None, _within(nest, _line(runs))))
        self._inserted.setdefault(found.body[0], []).extend((at, _within(nest, node)) for at, node in body.items())
        self._replaced.update(found.body)
        # A header that has much besides the name and the date, such as a subject, stays.
        shown = len(post.author or "") + _MAX_DATE_AND_LABELS
        header = [
            field.node for field in (found.author, found.date) if field and len(self._nodes[field.node].text) <= shown
        ]
        self._replaced.update(header)
        self._hide(found.furniture)

    def _price(self, lines: Iterable[str]) -> tuple[float | None, str | None]:
        if not (amount := card_price(lines)):
            return None, None
        return amount.value, currency_of(amount.sign, self._analysis.parts[0].url, self._analysis.metadata.language)

    def _add_item(self, found: ItemNodes) -> None:
        title, nodes = found.title, self._nodes
        if found.cells is not None:
            self.items.append(Item(title.value, found.url, found.cells, None, *self._price(found.cells.splitlines())))
            return
        lines = {index: nodes[index] for index in self._allowed(found.body)}
        image = found.image if found.image is not None and self._allowed([found.image]) else None
        texts = (
            _without(node.text, title.value) if index == title.node else node.text for index, node in lines.items()
        )
        url = found.background if image is None else nodes[image].image
        price = self._price(_without(unstruck(node), title.value) for node in lines.values())
        self.items.append(Item(title.value, found.url, "\n".join(filter(None, texts)), url, *price))
        if (
            all(nodes[n].kind == "list_item" and self._verdicts[n].kept for n in range(found.start, found.stop))
            and not found.furniture
        ):
            return  # it is an entry of a list already
        # Whatever else was kept in the record, such as a second picture, stays in its entry.
        self._hide(found.furniture)
        for index in range(found.start, found.stop):
            left = self._verdicts[index].kept and index not in self._replaced and nodes[index].text != title.value
            if index == image or (left and index != title.node):
                lines[index] = nodes[index]
        order = sorted(lines, key=lambda at: (at != title.node, at))
        entry = [(at, with_absolute_links(lines[at], self._base_of(at))) for at in order]
        if title.node not in lines or not nodes[title.node].text:
            entry.insert(0, (title.node, _line([TextRun(title.value, 0 if found.url else BOLD, found.url)])))
        nest = Nest("item", _ITEM_LIST, number=len(self.items) - 1)
        self._inserted[found.start] = [(index, _as_entry(node, nest)) for index, node in entry]
        self._owners.update(dict.fromkeys(range(found.start, found.stop), nest))
        self._replaced.update(range(found.start, found.stop))


def with_absolute_links(node: Node, base: str) -> Node:
    def resolved(runs: Cell) -> Cell:
        return tuple([run if run.link is None else replace(run, link=absolute_link(base, run.link)) for run in runs])

    if node.cells:
        return replace(node, cells=tuple([tuple(map(resolved, row)) for row in node.cells]))
    return replace(node, runs=resolved(node.runs)) if any(run.link is not None for run in node.runs) else node


def _without(line: str, title: str) -> str:
    return " ".join(filter(None, (part.strip(_AROUND_TITLE) for part in line.split(title, 1))))


def _line(runs: Sequence[TextRun]) -> Node:
    """A paragraph that is not on the page."""
    return Node("paragraph", plain(runs), 0, 0, (0, 0, 0, 0), tuple(run for run in runs if run.text))


def _within(nest: Nest, node: Node) -> Node:
    return replace(node, nesting=(nest, *node.nesting))


def _unnested(node: Node, levels: int) -> Node:
    if not levels:
        return node
    nesting = node.nesting[levels:]
    return replace(node, nesting=nesting, kind="paragraph" if node.kind == "list_item" and not nesting else node.kind)


def _as_entry(node: Node, item: Nest) -> Node:
    return replace(node, nesting=(item,), level=0, kind="list_item" if node.text and node.runs else node.kind)
