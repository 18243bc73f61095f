"""One page with its repeats marked, and what can be said of each line from the page alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Literal

from msgspec import Struct

from blocks.lessons import Item
from scoring.impurity.contrast import Body, Contrast, look_alike, style
from scoring.impurity.outline import LISTED, SHORT, Outline, Shape
from scoring.impurity.wording import Wording, opens_reading_list, read_wording, speaks_for_publisher

MAX_HEAD_LINES, MAX_TAIL_LINES = 2, 5  # of the page's own short lines above a header, or below the start of a footer
MAX_EDGE_SHARE = 0.25  # of the page's own text, in the head or the tail

# "enclosed" is for a line that does not repeat, and goes with the header or footer that it stands in.
Evidence = Literal["wording", "look", "image", "neighbours", "enclosed"]
Found = dict[int, Evidence]  # the place of each line to remove, with the reason

WORDLESS = (Shape.LINK, Shape.SIGN, Shape.IMAGE)
INTRODUCTIONS = (Shape.HEADING, Shape.LEAD, Shape.PROTECTING)
_PROTECTED = (Shape.PROTECTED, Shape.PROTECTING, Shape.NUMBER, Shape.REFERENCE)
_NO_TEXT = (*WORDLESS, Shape.NUMBER, Shape.REFERENCE, Shape.PROTECTING)


class Repeat(Struct, frozen=True, array_like=True, gc=False):
    """What `guard.bearing` leaves out of this must not decide any evidence."""

    text: str
    pages: int
    last_turn: int  # later pages are not cleaned of it
    wording: Wording
    voiced: bool  # see `speaks_for_publisher`
    templated: bool  # other pages have it with other numbers or names
    opens_list: bool

    @property
    def is_plea(self) -> bool:
        """Whether it is plainly a plea or a notice, with no fact in it that differs between pages."""
        return self.wording >= Wording.PUBLISHER and not self.templated


def describe(item: Item, pages: int, last_turn: int) -> Repeat:
    body = "" if item.kind == "image" else item.text
    wording = read_wording(item)
    return Repeat(body, pages, last_turn, wording, speaks_for_publisher(body), False, opens_reading_list(body))


def marked(page: Outline, turn: int, known: Mapping[int, Repeat]) -> dict[int, Repeat]:
    """The places of the page that hold a known repeat."""
    found = enumerate(map(known.get, page.keys))
    return {index: repeat for index, repeat in found if repeat and turn <= repeat.last_turn}


def runs(places: Iterable[int]) -> Iterator[list[int]]:
    """Groups ascending places into runs of consecutive ones."""
    for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
        yield [index for _, index in run]


class Sheet:
    """A line is known by its place, from 0. The lines that do not repeat are the page's own."""

    def __init__(self, page: Outline, repeats: dict[int, Repeat]) -> None:
        self.page, self.repeats, self.shapes, self.size = page, repeats, page.shapes, len(page.keys)
        self.own = [index for index in range(self.size) if index not in repeats and self.shapes[index] not in _NO_TEXT]
        self.own_length = self.length(self.own)
        running = [index for index in self.own if self.shapes[index] not in (Shape.HEADING, Shape.PROTECTED)]
        self._body = Body((page.looks[index], page.lengths[index]) for index in running)
        self._occurrences = Counter([page.keys[index] for index in repeats])
        # The head lies before `start`, and the tail after `end`. A page with no text of its own is all tail.
        self.start = self._first_of_body(self.own, MAX_HEAD_LINES)
        self.end = self._first_of_body(self.own[::-1], MAX_TAIL_LINES)

    def length(self, places: Iterable[int]) -> int:
        return sum([self.page.lengths[index] for index in places])

    def at_edge(self, index: int) -> bool:
        return index < self.start or index > self.end

    def contrast(self, index: int) -> Contrast:
        return self._body.contrast(self.page.looks[index])

    def look_alike(self, one: int, other: int) -> bool:
        return look_alike(self.page.looks[one], self.page.looks[other])

    def has_trait(self, index: int, trait: int) -> bool:
        return 0 <= index < self.size and bool(self.page.traits[index] & trait)

    def has_shape(self, index: int, *shapes: Shape) -> bool:
        return 0 <= index < self.size and self.shapes[index] in shapes

    def is_worded(self, index: int, least: Wording) -> bool:
        return index in self.repeats and self.repeats[index].wording >= least

    def is_plea(self, index: int) -> bool:
        return index in self.repeats and self.repeats[index].is_plea

    def recurs(self, index: int) -> bool:
        """Whether the page has it more than once, as it has an ornament between its sections."""
        return self._occurrences[self.page.keys[index]] > 1

    def may_go(self, index: int) -> bool:
        """Whether it repeats word for word, and nothing marks it as the page's subject."""
        if index not in self.repeats or self.is_protected(index) or self.is_step(index):
            return False
        factual = self.repeats[index].wording < Wording.NEUTRAL or self.repeats[index].templated
        return not factual or self.shapes[index] == Shape.LINK

    def is_protected(self, index: int) -> bool:
        """Whether it is code, a table, a reference, a warning or in a callout."""
        labelled = self.has_shape(index - 1, Shape.PROTECTING, Shape.NUMBER)
        return labelled or self.shapes[index] in _PROTECTED or style(self.page.looks[index]).container == "callout"

    def is_numbered(self, index: int) -> bool:
        """Whether it is a reference, or has its number on the line above."""
        return self.shapes[index] == Shape.REFERENCE or self.has_shape(index - 1, Shape.NUMBER)

    def is_step(self, index: int) -> bool:
        """Whether it is a list item, beside one that looks the same and is about the page's subject."""
        return self.has_trait(index, LISTED) and any(
            self.has_trait(other, LISTED)
            and self.shapes[other] != Shape.LINK
            and self.look_alike(index, other)
            and (other not in self.repeats or not (self.is_worded(other, Wording.VOICE) or self.contrast(other)))
            for other in (index - 1, index + 1)
        )

    def labels_content(self, index: int, found: Found) -> bool:
        """Whether it is a label or a question, and the line below it stays."""
        below = index + 1
        if below == self.size or below in found or self.shapes[below] in (Shape.HEADING, Shape.IMAGE):
            return False
        label = self.shapes[index] == Shape.LEAD or (
            self.shapes[index] == Shape.PHRASE and self.has_trait(index, SHORT)
        )
        return label and not (self.may_go(below) and self.contrast(below))

    def _first_of_body(self, own: list[int], limit: int) -> int:
        """The first of these lines that is too much of the page's own text to stand in a header or a footer."""
        length = count = 0
        for index in own:
            plain = not self.contrast(index)
            length, count = length + self.page.lengths[index], count + plain
            running = self.shapes[index] == Shape.PROTECTED or (plain and self.shapes[index] == Shape.PROSE)
            if running or count > limit or length > MAX_EDGE_SHARE * self.own_length:
                return index
        return -1
