"""Writes a document's posts and items, and sets them into its body so that Markdown and HTML show them."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from blocks.nodes.lines import plain
from blocks.nodes.node import BOLD, Nest, Node, Run
from blocks.records.record import Field, Item, ItemNodes, Post, PostNodes
from blocks.stages import Analysis, Verdict
from blocks.writers.markdown import to_markdown

# Lists are told apart by element index, and no element has this one.
_ITEM_LIST = -1
_MAX_DATE_AND_LABELS = 60  # characters
_AROUND_TITLE = " \n-–—:：|·"


class RecordWriter:
    """Text that was thrown out, by the user's selector or as an impurity, is in none of the results."""

    def __init__(self, analysis: Analysis, verdicts: Sequence[Verdict], resolve: Callable[[int, Node], Node]) -> None:
        """`resolve` makes the links of a node absolute, given its id."""
        self._nodes, self._verdicts, self._resolve = analysis.nodes, verdicts, resolve
        self.posts: list[Post] = []
        self.items: list[Item] = []
        self._replaced: set[int] = set()
        self._inserted: dict[int, list[Node]] = {}
        self._add_posts(analysis)
        for item in analysis.records.items:
            if not verdicts[item.title.node].thrown_out:
                self._add_item(item)

    def body(self, kept: dict[int, Node]) -> list[Node]:
        """The kept nodes, with each post under its author's name and the items as a list."""
        body: list[Node] = []
        for index in sorted(kept.keys() | self._inserted.keys()):
            body += self._inserted.get(index, ())
            if index in kept and index not in self._replaced:
                body.append(kept[index])
        return body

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
            text = "\n".join([node.text for node in body if node.text])
            post = Post(self._value(found.author), self._value(found.date), text, to_markdown(body, {}))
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

    def _post_body(self, found: PostNodes) -> list[Node]:
        body = []
        for index in self._allowed(found.body):
            node = self._nodes[index]
            if found.excerpt and index == found.body[0]:
                node = replace(node, kind="paragraph", text=plain(found.excerpt), runs=found.excerpt, cells=())
            body.append(self._resolve(index, _unnested(node, found.nesting)))
        return body

    def _set_post(self, found: PostNodes, body: list[Node]) -> None:
        post = self.posts[-1]
        answered = self.posts[post.parent].author if post.parent is not None else None
        rest = (f" → {answered}" if answered and post.author else "") + (f" · {post.date}" if post.date else "")
        runs = [Run(post.author, BOLD), Run(rest)] if post.author else [Run(post.date or "* * *", BOLD)]
        self._inserted.setdefault(found.start, []).append(_line(self._nodes[found.start], runs))
        self._inserted.setdefault(found.body[0], []).extend(body)
        self._replaced.update(found.body)
        # A header that has much besides the name and the date, such as a subject, stays.
        shown = len(post.author or "") + _MAX_DATE_AND_LABELS
        header = [
            field.node for field in (found.author, found.date) if field and len(self._nodes[field.node].text) <= shown
        ]
        self._replaced.update(header)
        self._hide(found.furniture)

    def _add_item(self, found: ItemNodes) -> None:
        title, nodes = found.title, self._nodes
        if found.cells is not None:
            self.items.append(Item(title.value, found.url, found.cells, None))
            return
        lines = {index: nodes[index] for index in self._allowed(found.body)}
        image = found.image if found.image is not None and self._allowed([found.image]) else None
        texts = (
            _without(node.text, title.value) if index == title.node else node.text for index, node in lines.items()
        )
        url = None if image is None else nodes[image].image
        self.items.append(Item(title.value, found.url, "\n".join(filter(None, texts)), url))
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
        entry = [self._resolve(index, lines[index]) for index in sorted(lines, key=lambda n: (n != title.node, n))]
        if title.node not in lines or not nodes[title.node].text:
            entry.insert(0, _line(nodes[title.node], [Run(title.value, 0 if found.url else BOLD, found.url)]))
        self._inserted[found.start] = list(_as_entry(entry, (Nest("ul", _ITEM_LIST, len(self.items)),)))
        self._replaced.update(range(found.start, found.stop))


def _without(line: str, title: str) -> str:
    return " ".join(filter(None, (part.strip(_AROUND_TITLE) for part in line.split(title, 1))))


def _line(place: Node, runs: Sequence[Run]) -> Node:
    """A paragraph that stands where the given node does."""
    return Node("paragraph", plain(runs), 0, place.element, place.box, tuple(run for run in runs if run.text))


def _unnested(node: Node, levels: int) -> Node:
    if not levels:
        return node
    nesting = node.nesting[levels:]
    return replace(node, nesting=nesting, kind="paragraph" if node.kind == "list_item" and not nesting else node.kind)


def _as_entry(nodes: Sequence[Node], nesting: tuple[Nest, ...]) -> Iterator[Node]:
    for node in nodes:
        yield replace(node, nesting=nesting, level=0, kind="list_item" if node.text and node.runs else node.kind)
