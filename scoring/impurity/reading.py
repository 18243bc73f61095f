"""Runs the counters over a site's pages, a stretch at a time. Between two stretches it can stop, and go on later.

What a stretch gives follows from its pages, from the `Checkpoint` before it, and from a few earlier fingerprints. A
checkpoint holds no total and no position. So some way after a page has been put in, the checkpoints are again what they
were without it, and the rest of the site need not be read again.
"""

from array import array
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import chain

from msgspec import Struct

from blocks.lessons import Item, PageSource, SitePage
from blocks.stages import ImpurityMode
from scoring.impurity import counters
from scoring.impurity.copies import Copies, Keyed, Original, Owner
from scoring.impurity.counters import Counted, Tables
from scoring.impurity.identity import Identities
from scoring.impurity.sheet import Repeat, describe


class Reading(Struct, frozen=True, gc=False):
    """What one stretch adds to the site. Its distinct pages have the turns from 1."""

    names: list[int]  # of its pages that have any node
    originals: list[int]  # for each of those, the name of the page that it is a copy of, or else its own
    keys: bytes  # of all their nodes, as an array
    repeats: dict[int, tuple[Item, Repeat]]  # as last seen, with the pages and the turn within the stretch
    templated: list[int]
    fingerprints: dict[int, int]  # -> the name of the original
    asked: dict[int, int | None]  # the fingerprints that were looked up in earlier stretches, with the answers


class Checkpoint(Struct, frozen=True, gc=False):
    """All that the next stretch depends on. It names pages, and has none of their nodes' text."""

    counters: list[Counted] = []
    owners: list[int] = []  # for each of those, the page that last brought it
    originals: list[tuple[int, int]] = []  # each of those pages, with its original
    copied: list[tuple[int, list[int], dict[str, SitePage]]] = []  # the fields of each `Original`
    recent: list[int] = []  # the pages that `Identities` remembers
    keys: list[tuple[int, dict[int, int]]] = []  # for each page that is named, by place, the keys that are no hashes


class Reader:
    def __init__(self, mode: ImpurityMode, counted: Iterable[Counted] = ()) -> None:
        self.tables = Tables(counted)
        self._guarded = mode == "guarded"
        self._identities = Identities()
        self._copies = Copies(self.tables)
        self._recent: deque[Keyed] = deque(maxlen=counters.RETIRE_PAGES)

    def read(
        self, pages: Iterable[tuple[int, SitePage]], fingerprints: Mapping[int, int]
    ) -> tuple[Reading, list[Keyed]]:
        """Each page comes with a name. `fingerprints` are those of the earlier stretches."""
        tables, copies, start = self.tables, self._copies, self.tables.turn
        tables.sightings.clear()
        self._identities.templated.clear()
        copies.begin_stretch(fingerprints)
        keyed, originals = [], []
        for name, page in pages:
            if not page.items:
                continue
            keys = self._identities.resolve(page.items) if self._guarded else [item.hash for item in page.items]
            keyed.append(Keyed(name, page, keys))
            originals.append(copies.admit(keyed[-1]))
        self._recent.extend(keyed)
        repeats = {
            key: (seen.item, describe(seen.item, seen.pages, seen.turn - start))
            for key, seen in tables.sightings.items()
        }
        all_keys = array("q", set(chain.from_iterable(page.keys for page in keyed))).tobytes()
        names, templated = [page.name for page in keyed], sorted(self._identities.templated)
        return Reading(names, originals, all_keys, repeats, templated, copies.fingerprints, copies.asked), keyed

    def checkpoint(self) -> Checkpoint:
        """Equal states give equal checkpoints, however they came about."""
        counted = self.tables.counters()
        owners = [self._copies.owners[key] for key, _, _ in counted]
        originals = {owner.page.name: owner.original for owner in owners}
        copied = {original.name: original for original in originals.values()}
        pages = {page.name: page for page in chain(self._recent, (owner.page for owner in owners))}
        return Checkpoint(
            counted,
            [owner.page.name for owner in owners],
            [(name, originals[name].name) for name in sorted(originals)],
            [(name, sorted(copied[name].keys), copied[name].pages) for name in sorted(copied)],
            [page.name for page in self._recent],
            [(name, _unlike_hashes(pages[name])) for name in sorted(pages)],
        )

    @classmethod
    def resume(cls, mode: ImpurityMode, checkpoint: Checkpoint, source: PageSource) -> "Reader":
        reader, keys = cls(mode, checkpoint.counters), dict(checkpoint.keys)
        pages = {
            name: Keyed(name, page, [keys[name].get(at, item.hash) for at, item in enumerate(page.items)])
            for name, page in source.read(list(keys))
        }
        reader._recent.extend(pages[name] for name in checkpoint.recent)
        for page in reader._recent if reader._guarded else ():
            reader._identities.resolve(page.page.items, page.keys)
        copied = {name: Original(name, set(had), titled) for name, had, titled in checkpoint.copied}
        owners = {name: Owner(pages[name], copied[original]) for name, original in checkpoint.originals}
        pairs = zip(checkpoint.counters, checkpoint.owners, strict=True)
        reader._copies.owners = {key: owners[name] for (key, _, _), name in pairs}
        return reader


def _unlike_hashes(page: Keyed) -> dict[int, int]:
    return {at: key for at, (key, item) in enumerate(zip(page.keys, page.page.items, strict=True)) if key != item.hash}
