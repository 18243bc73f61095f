"""The two counters that decide what counts as a repeat, worked out for all of a site's nodes at once.

A site's distinct pages have the turns from 1. A node's counter is the number of pages in a row that have lacked it,
which is the gap between the turns of two sightings.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Ints

FORGET_PAGES = 100  # a stored node is forgotten when this many pages in a row lack it
RETIRE_PAGES = 200  # a repeat is retired when this many pages in a row lack it


@dataclass(frozen=True, slots=True)
class Repeats:
    """`ids` has an entry for each sighting. The others have one for each id. What is no repeat has the id 0."""

    ids: Ints
    pages: Ints  # the distinct pages that had it while it was remembered
    first_turn: Ints
    last_turn: Ints

    @property
    def sighted_pages(self) -> Ints:
        """For each sighting, the pages of its repeat, or 0."""
        return self.pages[self.ids]

    def overlaid(self, other: "Repeats") -> "Repeats":
        """The other's repeat for each sighting that has one there, and else this one's."""
        ids = np.where(other.ids, other.ids + len(self.pages), self.ids)
        pairs = (self.pages, other.pages), (self.first_turn, other.first_turn), (self.last_turn, other.last_turn)
        return Repeats(ids, *map(np.concatenate, pairs))


def distinct(values: NDArray[np.integer]) -> Ints:
    """As `np.unique`, whose hash table takes many times as long over the millions of a large site."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def ids_among(known: Ints, keys: NDArray[np.integer]) -> Ints:
    """Each key's place, from 1, among the sorted keys that are `known`, or 0."""
    if not len(known):
        return np.zeros(len(keys), np.intp)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[places] == keys, places + 1, 0)


def shared_ids(keys: NDArray[np.integer]) -> Ints:
    """A number from 1 for each key that occurs more than once, and 0 for the rest."""
    ordered = np.sort(keys)
    return ids_among(distinct(ordered[1:][ordered[1:] == ordered[:-1]]), keys)


def find_repeats(keys: NDArray[np.integer], turns: Ints) -> Repeats:
    """A sighting is of a repeat if the counters make its key one, on that page or a later one."""
    ids = shared_ids(keys)
    shared, size, stride = np.flatnonzero(ids), ids.max(initial=0) + 1, turns.max(initial=0) + RETIRE_PAGES + 1
    # One entry for each key and page. The stride puts two keys further apart than any counter runs.
    sightings = distinct(ids[shared] * stride + turns[shared])
    gaps, places = np.diff(sightings, prepend=0), np.arange(len(sightings))
    remembered_at = np.maximum.accumulate(np.where(gaps <= FORGET_PAGES, places, -1))
    retired_at = np.maximum.accumulate(np.where(gaps > RETIRE_PAGES, places, 0))
    counted = remembered_at > retired_at
    counted[:-1] |= counted[1:]  # the sighting that it was stored from
    owners, counted_turns = np.divmod(sightings[counted], stride)
    first_turn, last_turn = np.full(size, stride), np.zeros(size, np.intp)
    np.minimum.at(first_turn, owners, counted_turns)
    np.maximum.at(last_turn, owners, counted_turns)
    ids[turns > last_turn[ids]] = 0
    return Repeats(ids, np.bincount(owners, minlength=size), first_turn, last_turn)
