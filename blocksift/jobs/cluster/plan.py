"""How the work is cut up: targets into units to fetch, and fetched pages into groups of whole sites."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil

import msgspec
import xxhash
from msgspec import Struct

from blocksift.settings import SelectorUse
from render.network.pace import host_key
from render.target import Target
from store.cluster.shards import ShardEntry
from store.database.site_learning import GROUP_PAGES

MAX_RANGE_PAGES = 1000
RANGES_PER_ACTOR = 4  # so that actors finish at about the same time
MIN_GROUP_PAGES = 1000  # a group costs a database, and a file for each table
GROUPS = 1024  # aimed at, between the least and the greatest size


class Unit(Struct, frozen=True):
    """A piece of the page pass."""

    folder: str  # of its shards, and of the marks that its attempts leave
    targets: list[Target]


class Group(Struct, frozen=True):
    """A piece of the site pass."""

    partition: str
    entries: list[ShardEntry]
    published: set[str]  # the files that hold its pages now


@dataclass
class Report:
    """An actor's reply to a piece of work. It also stands in for the `Progress`, as the driver counts whole pieces."""

    notes: list[str] = field(default_factory=list)
    selectors: SelectorUse = field(default_factory=SelectorUse)

    def note(self, message: str) -> None:
        self.notes.append(message)

    def begin(self, phase: str, total: int) -> None:
        pass

    def advance(self) -> None:
        pass

    def resize(self, total: int) -> None:
        pass


def fetch_units(targets: Sequence[Target], actors: int) -> list[list[Target]]:
    """Ranges of saved pages, then one share of the hosts for each actor.

    A host is in one share, so one renderer paces it. The shares come last and all run at once, and a renderer
    interleaves its hosts: nothing queues behind a huge site.
    """
    saved = [target for target in targets if not target.request_url]
    size = min(MAX_RANGE_PAGES, ceil(len(saved) / (actors * RANGES_PER_ACTOR))) or 1
    hosts: defaultdict[str, list[Target]] = defaultdict(list)
    for target in targets:
        if target.request_url:
            hosts[host_key(target.request_url)].append(target)
    shares: list[list[Target]] = [[] for _ in range(actors)]
    loads = [(0, share) for share in range(actors)]
    for pages in sorted(hosts.values(), key=len, reverse=True):
        load, share = loads[0]
        shares[share] += pages
        heapq.heapreplace(loads, (load + len(pages), share))
    return [*(saved[start : start + size] for start in range(0, len(saved), size)), *filter(None, shares)]


def site_groups(
    entries: Collection[ShardEntry], settings: object, rules: Mapping[str, str]
) -> dict[str, list[ShardEntry]]:
    """Groups by the name of their partition, the largest first. The same pages and settings give the same names."""
    sites: defaultdict[str, list[ShardEntry]] = defaultdict(list)
    for entry in entries:
        sites[entry.site or ""].append(entry)
    size = min(max(len(entries) // GROUPS, MIN_GROUP_PAGES), GROUP_PAGES)
    groups: list[list[ShardEntry]] = []
    for site in sorted(sites):
        if not groups or len(groups[-1]) + len(sites[site]) > size:
            groups.append([])
        groups[-1] += sites[site]
    return {_digest(group, settings, rules): group for group in sorted(groups, key=len, reverse=True)}


def _digest(group: list[ShardEntry], settings: object, rules: Mapping[str, str]) -> str:
    places = sorted((entry.shard or "", entry.offset) for entry in group)
    deleted = sorted((entry.page_id, entry.deletion.status) for entry in group if entry.deletion)
    checks = sorted((entry.page_id, entry.check) for entry in group if entry.check)
    own_rules = sorted({(entry.site, rules[entry.site]) for entry in group if entry.site and entry.site in rules})
    return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode([settings, places, deleted, checks, own_rules]))
