"""A site's two tables, of stored nodes and of repeats, and the counters that keep them small.

A counter is the number of distinct pages since a node was last seen. It is worked out from the turn of that
sighting, so a page costs time for its own nodes only.
"""

from collections import deque

from msgspec import Struct

from blocks.lessons import Impurity, Item, NodeHash

FORGET_PAGES = 100  # a stored node is forgotten when this many pages in a row lack it
RETIRE_PAGES = 200  # a repeat is retired when this many pages in a row lack it


class Entry(Struct, gc=False):
    """A node in the tables. It is a repeat from its second page on."""

    key: int
    item: Item  # as last seen
    turn: int  # of the page that last had it
    pages: int = 1


class Tables:
    def __init__(self) -> None:
        self.turn = -1
        self.live: dict[int, Entry] = {}  # stored nodes, and repeats that are not retired
        self.repeats: dict[int, Entry] = {}  # retired ones too
        self._recent: deque[list[Entry]] = deque(maxlen=RETIRE_PAGES + 1)  # what each page had, newest first

    def next_page(self) -> None:
        """Begins a distinct page, and drops what the pages before it have lacked for too long."""
        for age, repeated in ((FORGET_PAGES, False), (RETIRE_PAGES, True)):
            if age < len(self._recent):
                for entry in self._recent[age]:
                    if entry.turn == self.turn - age and (entry.pages > 1) == repeated:
                        self.live.pop(entry.key, None)
        self.turn += 1
        self._recent.appendleft([])

    def count(self, key: int, item: Item) -> None:
        """Records that the current page has a node. Call it once for each key and distinct page."""
        entry = self.live.get(key)
        if entry is None:
            entry = self.live[key] = Entry(key, item, self.turn)
        else:
            earlier = self.repeats.get(key, entry)
            if earlier is not entry:
                entry.pages += earlier.pages
            entry.item, entry.turn, entry.pages = item, self.turn, entry.pages + 1
            self.repeats[key] = entry
        self._recent[0].append(entry)

    def node_hashes(self) -> list[NodeHash]:
        counted = ((entry, self.turn - entry.turn) for entry in self.live.values())
        return [NodeHash(entry.key, entry.pages, counter) for entry, counter in counted if counter < FORGET_PAGES]

    def impurity(self, key: int) -> Impurity:
        entry = self.repeats[key]
        counter = min(self.turn - entry.turn, RETIRE_PAGES)
        return Impurity(key, entry.item.kind, entry.item.text, entry.pages, counter, counter == RETIRE_PAGES)
