"""All the text that a page shows as one string, in which a value can be found whatever elements it spans."""

from bisect import bisect_right
from collections.abc import Iterator

from blocks.money import join_cents
from blocks.snapshot import SHIFT
from blocks.text import printable
from blocks.tree import Tree


class PageText:
    """A block or a table's cell is a line of `text`. Element `i` has `text[start[i] : stop[i]]`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.start, self.stop = [0] * len(tree.elements), [0] * len(tree.elements)
        self.pieces: list[int] = []  # where each text node starts
        self.owners: list[int] = []  # and the element that it is in
        parts: list[str] = []
        size, gap = 0, ""
        pending: list[tuple[int | str, int]] = [(0, -1)] if tree.elements else []
        while pending:
            item, parent = pending.pop()
            if isinstance(item, str):
                gap = gap or " " * item[:1].isspace()
                if words := " ".join(printable(item).split()):
                    if size and words[:2].isdigit() and gap != "\n" and self._are_cents(parts[-1], words, parent):
                        probe = f"{''.join(parts[-6:])[-24:]}^{words[:2]}"
                        gap = join_cents(probe + (words[2:6] or self._next_words(pending)))[len(probe) - 3]
                    gap = gap if size else ""
                    self.pieces.append(size + len(gap))
                    self.owners.append(parent)
                    parts += gap, words
                    size += len(gap) + len(words)
                    gap = " " * item[-1].isspace()
                continue
            index = item if item >= 0 else ~item
            element = tree.elements[index]
            if element.tag == "br" or not tree.inline_styles[element.style]:
                gap = "\n"
            elif tree.styles[element.style].display.startswith("inline-"):
                gap = gap or " "
            if item >= 0:
                self.start[index] = size
                pending.append((~index, parent))
                pending += [(child, index) for child in reversed(element.children)]
            else:
                self.stop[index] = size
        self.text = "".join(parts)
        self.piece_stops = [*self.pieces[1:], size][: len(self.pieces)]

    def _are_cents(self, before: str, words: str, index: int) -> bool:
        """Whether two digits that follow a number are raised or smaller."""
        if not before[-1].isdigit() or words[2:3].isalnum():
            return False
        element, style = self.tree.elements[index], self.tree.style
        is_raised = element.attrs.get(SHIFT, element.tag) == "sup"
        return is_raised or style(index).font_size < style(self.owners[-1]).font_size

    def _next_words(self, pending: list[tuple[int | str, int]]) -> str:
        """The start of the text that is still to be read."""
        items = (item for item, _ in pending[:-5:-1] if isinstance(item, str) or item >= 0)
        return "".join(item if isinstance(item, str) else self.tree.snapshot.text(item) for item in items).strip()[:4]

    def element_at(self, offset: int) -> int:
        """The innermost element around a character."""
        return self.owners[max(bisect_right(self.pieces, offset) - 1, 0)]

    def holder(self, start: int, stop: int) -> int:
        """The innermost element around a stretch of the text."""
        return self.tree.common_ancestor(self.element_at(start), self.element_at(stop - 1))

    def ancestors(self, index: int) -> Iterator[int]:
        """The element itself, and then those around it."""
        while index >= 0:
            yield index
            index = self.tree.elements[index].parent

    def line(self, offset: int) -> tuple[int, int]:
        """The start and the end of the line that has a character."""
        stop = self.text.find("\n", offset)
        return self.text.rfind("\n", 0, offset) + 1, len(self.text) if stop < 0 else stop

    def piece_stop(self, offset: int) -> int:
        """Where the text node after the one that has a character starts."""
        after = bisect_right(self.pieces, offset)
        return self.pieces[after] if after < len(self.pieces) else len(self.text)
