"""Tells a copy of an earlier page from another page that only shares the site's boilerplate with it."""

import re
from collections import Counter
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from blocks import text
from blocks.lessons import Item, SitePage
from scoring.impurity.counters import Tables
from scoring.impurity.wording import has_cue, is_about

MIN_SHARE = 0.5  # of the shorter page's own text
MIN_SHARE_BY_TITLE = 0.7  # more, since some sites give all their pages one title
MAX_ORIGINAL_KEYS = 50_000  # copies move no counter, so what they add to the tables needs a bound
MAX_KEPT_TITLES = 8
MAX_TITLES = 3  # one body under more titles than this is boilerplate, not a repost

_VERSION = re.compile(r"\d+(?:\.\d+)+")
_WORD = re.compile(f"[{text.CJK}]|[^\\W{text.CJK}]+")
_LEAF = re.compile(r"//[^?#]*/(?!(?:index|default|print)\b)([^/?#]*[^\W\d_][^/?#]*)/?(?:#|$)")
_HOME = re.compile(r"[^/]*//[^/]*/?")


class Original(Struct, gc=False):
    """A distinct page, which also represents its copies."""

    name: int
    keys: set[int]  # that have been counted for it
    pages: dict[str, SitePage]  # the first under each of its titles, less its items


class Keyed(Struct, frozen=True, gc=False):
    """A page, with a name that no other has, and the key of each of its items."""

    name: int
    page: SitePage
    keys: list[int]

    def nodes(self) -> dict[int, Item]:
        return dict(zip(self.keys, self.page.items, strict=True))


class Owner(Struct, frozen=True, gc=False):
    page: Keyed
    original: Original


class Copies:
    """Finds each page's original among those that the tables remember, or by its fingerprint among all."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.owners: dict[int, Owner] = {}  # key -> the latest page to bring it
        self.begin_stretch({})

    def begin_stretch(self, earlier: Mapping[int, int]) -> None:
        """`earlier` has the `fingerprints` of all the stretches before it."""
        self.fingerprints: dict[int, int] = {}  # of a page's title and longest node -> the name of its original
        self.asked: dict[int, int | None] = {}  # what was looked up in `earlier`
        self._earlier = earlier
        self.owners = {key: self.owners[key] for key in self._tables.live if key in self.owners}

    def admit(self, keyed: Keyed) -> int:
        """Counts the nodes that the page's original has not brought already, and returns the original's name."""
        tables, page, nodes = self._tables, keyed.page, keyed.nodes()
        title = _name(page)
        longest = max(nodes, key=lambda key: _weight(nodes[key]))
        fingerprint = text.identity(f"{title}/{nodes[longest].hash}")
        if longest not in tables.live and (known := self._look_up(fingerprint)) is not None:
            return known
        original = self._find(page, nodes)
        if original is None:
            tables.next_page()
            original = Original(keyed.name, set(), {})
        elif len(original.keys) > MAX_ORIGINAL_KEYS:
            return original.name
        owner = Owner(keyed, original)
        for key, item in nodes.items():
            if key not in original.keys:
                tables.count(key, item)
                self.owners[key] = owner
        original.keys.update(nodes)
        if len(original.pages) < MAX_KEPT_TITLES:
            original.pages.setdefault(title, replace(page, items=[]))
        self.fingerprints[fingerprint] = original.name
        return original.name

    def _look_up(self, fingerprint: int) -> int | None:
        if fingerprint in self.fingerprints:
            return self.fingerprints[fingerprint]
        return self.asked.setdefault(fingerprint, self._earlier.get(fingerprint))

    def _find(self, page: SitePage, nodes: dict[int, Item]) -> Original | None:
        live = self._tables.live
        known = [key for key in nodes if key in live]
        # What several distinct pages have says little about which of them this one copies.
        telling = [key for key in known if not live[key].repeated] or known
        votes: Counter[int] = Counter()
        owners = {}
        for key in telling:
            owner = self.owners[key]
            owners[owner.original.name] = owner
            votes[owner.original.name] += _weight(nodes[key])
        if not votes:
            return None
        owner = owners[votes.most_common(1)[0][0]]
        return owner.original if self._is_copy(page, nodes, owner.original, owner.page.nodes()) else None

    def _is_copy(self, page: SitePage, ours: dict[int, Item], original: Original, theirs: dict[int, Item]) -> bool:
        kin = original.pages.values()
        same_address = any(_same_address(page, other) for other in kin)
        same_title = any(_same_title(page, other) and not _dated_apart(page, other) for other in kin)
        if same_address and same_title:
            return True
        if ours.keys() == theirs.keys() and (same_address or _name(page) in original.pages):
            return True
        ours, theirs = self._own(ours), self._own(theirs)
        shared = {key: item for key, item in ours.items() if key in theirs}
        share = _total(shared) / max(min(_total(ours), _total(theirs)), 1)
        if share < MIN_SHARE or _is_notice(shared):
            return False
        if same_address or (same_title and share >= MIN_SHARE_BY_TITLE):
            return True
        if len(shared) == min(len(ours), len(theirs)) and _unrelated_titles(original) < MAX_TITLES:
            return True
        # Lines that differ in their figures may be a template filled in anew, as in a daily report.
        verbatim = " ".join(item.text for key, item in shared.items() if item.hash == theirs[key].hash)
        return any(is_about(verbatim, other.title) for other in (page, *kin))

    def _own(self, nodes: dict[int, Item]) -> dict[int, Item]:
        live = self._tables.live
        return {key: item for key, item in nodes.items() if key not in live or not live[key].repeated}


def _weight(item: Item) -> int:
    return 1 if item.kind == "image" else len(item.text)


def _total(nodes: Mapping[int, Item]) -> int:
    return sum([_weight(item) for item in nodes.values()])


def _is_notice(nodes: Mapping[int, Item]) -> bool:
    return 2 * sum(_weight(item) for item in nodes.values() if has_cue(item)) > _total(nodes)


def _name(page: SitePage) -> str:
    """A page's title less its punctuation and version numbers, with a space around each word."""
    return " ".join(["", *_WORD.findall(_VERSION.sub(" ", (page.title or "").lower())), ""])


def _unrelated_titles(original: Original) -> int:
    names = [name for name in original.pages if not name.isspace()]
    return sum(not any(other in name for other in names if other != name) for name in names)


def _same_title(one: SitePage, other: SitePage) -> bool:
    """Whether one title holds the other, as that of a print view or a repost may."""
    shorter, longer = sorted((_name(one), _name(other)), key=len)
    return not shorter.isspace() and shorter in longer


def _same_address(one: SitePage, other: SitePage) -> bool:
    """Whether the pages declare one address, or their links end alike, as those of a manual's versions do."""
    address = one.canonical_url or one.url
    # Some sites declare their home page on every page.
    if address == (other.canonical_url or other.url) and not _HOME.fullmatch(address):
        return True
    ours, theirs = _LEAF.search(one.url), _LEAF.search(other.url)
    return ours is not None and theirs is not None and ours[1] == theirs[1]


def _dated_apart(one: SitePage, other: SitePage) -> bool:
    days = {page.published[: len("2000-01-01")] for page in (one, other) if page.published}
    return len(days) == 2
