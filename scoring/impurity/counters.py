"""A site's table of stored nodes and repeats, and the counters that keep it small.

A counter is the number of distinct pages since a node was last seen. It is worked out from the turn of that
sighting, so a page costs time for its own nodes only.
"""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from blocks.lessons import Item

FORGET_PAGES = 100  # a stored node is forgotten when this many pages in a row lack it
RETIRE_PAGES = 200  # a repeat is retired when this many pages in a row lack it

Counted = tuple[int, int, bool]  # a node's key, its counter, and whether it is a repeat


class Entry(Struct, gc=False):
    """A node in the table. It is a repeat from its second page on."""

    key: int
    turn: int  # of the page that last had it
    repeated: bool = False


class Sightings(Struct, gc=False):
    """Of one repeat."""

    item: Item  # as last seen
    turn: int  # of that page
    pages: int


class Tables:
    def __init__(self, counted: Iterable[Counted] = ()) -> None:
        """Goes on from the `counters` of another."""
        self.turn = 0
        self.live: dict[int, Entry] = {}  # stored nodes, and repeats that are not retired
        self.sightings: dict[int, Sightings] = {}  # of retired repeats too
        # What each page had, newest first.
        self._recent: deque[list[Entry]] = deque(([] for _ in range(RETIRE_PAGES + 1)), RETIRE_PAGES + 1)
        for key, counter, repeated in counted:
            self.live[key] = Entry(key, -counter, repeated)
            self._recent[counter].append(self.live[key])

    def next_page(self) -> None:
        """Begins a distinct page, and drops what the pages before it have lacked for too long."""
        for age, repeated in ((FORGET_PAGES, False), (RETIRE_PAGES, True)):
            for entry in self._recent[age]:
                if entry.turn == self.turn - age and entry.repeated == repeated:
                    self.live.pop(entry.key, None)
        self.turn += 1
        self._recent.appendleft([])

    def count(self, key: int, item: Item) -> None:
        """Records that the current page has a node. Call it once for each key and distinct page."""
        entry = self.live.get(key)
        if entry is None:
            entry = self.live[key] = Entry(key, self.turn)
        else:
            pages = 1 if entry.repeated else 2  # its first page counts from now on
            earlier = self.sightings.get(key)
            self.sightings[key] = Sightings(item, self.turn, pages + (earlier.pages if earlier else 0))
            entry.turn, entry.repeated = self.turn, True
        self._recent[0].append(entry)

    def counters(self) -> list[Counted]:
        return sorted([(entry.key, self.turn - entry.turn, entry.repeated) for entry in self.live.values()])
