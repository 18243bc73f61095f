"""The sum of what a site's stretches have given."""

from collections.abc import Iterable

from msgspec.structs import replace

from blocks.lessons import Impurity, Item, NodeHash
from scoring.impurity import counters
from scoring.impurity.counters import Counted
from scoring.impurity.reading import Reading
from scoring.impurity.sheet import Repeat


class Totals:
    def __init__(self, readings: Iterable[Reading]) -> None:
        self.turns: dict[int, int] = {}  # of each distinct page, from 1, by its name
        self._items: dict[int, Item] = {}
        self.repeats: dict[int, Repeat] = {}
        templated: set[int] = set()
        for reading in readings:
            start = len(self.turns)
            for key, (item, repeat) in reading.repeats.items():
                pages = repeat.pages + (earlier.pages if (earlier := self.repeats.get(key)) else 0)
                self._items[key] = item
                self.repeats[key] = replace(repeat, pages=pages, last_turn=start + repeat.last_turn)
            for name, original in zip(reading.names, reading.originals, strict=True):
                if name == original:
                    self.turns[name] = len(self.turns) + 1
            templated.update(reading.templated)
        for key in templated & self.repeats.keys():
            self.repeats[key] = replace(self.repeats[key], templated=True)

    def impurity(self, key: int, evidence: str) -> Impurity:
        item, repeat = self._items[key], self.repeats[key]
        counter = min(len(self.turns) - repeat.last_turn, counters.RETIRE_PAGES)
        return Impurity(key, item.kind, item.text, repeat.pages, counter, counter == counters.RETIRE_PAGES, evidence)

    def node_hashes(self, counted: Iterable[Counted]) -> list[NodeHash]:
        """From the counters after the last page."""
        return [
            NodeHash(key, self.repeats[key].pages if repeated else 1, counter)
            for key, counter, repeated in counted
            if counter < counters.FORGET_PAGES
        ]
