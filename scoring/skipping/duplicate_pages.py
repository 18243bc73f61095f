"""Finds the pages whose content is that of another page, and chooses the original of each."""

from collections.abc import Iterator
from urllib.parse import urlsplit

import numpy as np

from blocks.layout import Ints
from scoring.impurity.outline import Shape, Trait
from scoring.impurity.repeat_signs import Flags
from scoring.skipping.page_signs import PageSign, address_hash
from scoring.skipping.profiled_site import ProfiledSite, occurrences

MAX_RIVALS = 4  # of each kind: more pages than this with one title and one longest line come from a template
MAX_ADDED_LENGTH = 200  # of the labels that a copy adds, such as "Redirected from"
MAX_ADDED_SHARE = 0.2
MIN_SHARE_OF_ORIGINAL = 0.9


def longest_lines(site: ProfiledSite) -> Ints:
    """For each page, the hash of its longest line. A copy has that too."""
    table = site.table
    hashes, lengths = table.nodes["hash"][table.line_nodes], table.line_lengths
    is_longest = lengths == np.maximum.reduceat(lengths, table.starts[:-1])[table.line_pages]
    return np.maximum.reduceat(np.where(is_longest, hashes, np.iinfo(np.int64).min), table.starts[:-1])


def duplicate_pages(site: ProfiledSite, anchors: Ints, candidates: Flags, originals: Flags) -> dict[int, int]:
    """Each duplicate among the `candidates`, with its original, which is one of `originals` and no duplicate."""
    pages = np.flatnonzero((candidates | originals) & (occurrences(anchors, anchors) > 1)).tolist()
    if not pages:
        return {}
    comparer = _PageComparer(site)
    rivals: dict[tuple[int, object], list[int]] = {}
    found = {}
    for page in sorted(pages, key=lambda page: (not originals[page], comparer.rank(page))):
        lists = [rivals.setdefault((int(anchors[page]), name), []) for name in comparer.names(page)]
        others = dict.fromkeys(other for each in lists for other in each) if candidates[page] else {}
        original = next((other for other in others if comparer.is_copy(page, other)), None)
        if original is not None:
            found[page] = original
        elif originals[page]:
            for each in lists:
                each += [page] * (len(each) < MAX_RIVALS)
    return found


class _PageComparer:
    def __init__(self, site: ProfiledSite) -> None:
        self._table, self._profiles = site.table, site.profiles
        self._times_linked = site.times_linked(by=np.ones(len(site.profiles), np.bool_)).tolist()
        self._declared = {each.canonical for each in site.profiles}

    def rank(self, page: int) -> tuple[object, ...]:
        """The canonical, simplest and most linked page comes first."""
        profile, url = self._profiles[page], self._table.pages[page].url
        address = profile.addresses[0]
        return (
            profile.canonical not in (None, address),
            address not in self._declared,
            profile.signs & PageSign.NOINDEX.value,
            len(profile.addresses) > 1 and address_hash(url) != address,  # it redirects
            "?" in url,
            url.rstrip("/").count("/"),
            -self._times_linked[page],
            len(url),
            url,
        )

    def names(self, page: int) -> Iterator[object]:
        """What it may have in common with its original, the most telling first."""
        profile = self._profiles[page]
        yield profile.canonical or profile.addresses[0]
        yield self._table.pages[page].title, profile.digest
        yield self._table.pages[page].title or ""
        yield None

    def is_copy(self, page: int, other: int) -> bool:
        ours, theirs = self._table.pages[page], self._table.pages[other]
        declared = self._profiles[page].canonical in self._profiles[other].addresses
        is_view = declared or _extends(ours.url, theirs.url)
        # A title that says more may be all that names a variant, unless the address says what view it is.
        is_named_view = self._profiles[page].signs & PageSign.OPERATION
        if ours.title != theirs.title and not (
            is_view and (is_named_view or (ours.title or "") in (theirs.title or ""))
        ):
            return False
        if ours.published and theirs.published and ours.published[:10] != theirs.published[:10] and not declared:
            return False
        if self._profiles[page].digest == self._profiles[other].digest:
            return True
        mine, original = self._lines(page), self._lines(other)
        added = [line for key, line in mine.items() if key not in original]
        lacked = sum(length for key, (length, _) in original.items() if key not in mine)
        whole = sum(length for length, _ in original.values())
        if not added:
            return (declared and ours.title == theirs.title) or lacked <= (1 - MIN_SHARE_OF_ORIGINAL) * whole
        # A line in place of another, such as a price or a version's default, is content of its own.
        if lacked or not is_view or not all(is_label for _, is_label in added):
            return False
        return sum(length for length, _ in added) <= min(MAX_ADDED_LENGTH, MAX_ADDED_SHARE * whole)

    def _lines(self, page: int) -> dict[int, tuple[int, bool]]:
        """By its hash, each one's length, and whether it could be a label: a phrase with no number but in a link."""
        span = slice(*self._table.starts[page : page + 2])
        nodes = self._table.nodes[self._table.line_nodes[span]]
        lines = self._table.lines[span]
        has_number = lines["traits"] & int(Trait.HAS_DIGIT | Trait.HAS_LINK) == Trait.HAS_DIGIT.value
        measures = zip(nodes["length"].tolist(), ((lines["shape"] == Shape.PHRASE) & ~has_number).tolist(), strict=True)
        return dict(zip(nodes["hash"].tolist(), measures, strict=True))


def _extends(url: str, other: str) -> bool:
    """Whether the address is the other with more segments or fields."""
    if not url.startswith(other.partition("?")[0].removesuffix(".html").rstrip("/")):
        return False
    ours, theirs = urlsplit(url), urlsplit(other)
    if not set(ours.query.split("&")).issuperset(filter(None, theirs.query.split("&"))):
        return False
    folder = theirs.path.removesuffix(".html").rstrip("/")
    return ours.path == theirs.path or bool(folder and ours.path.startswith(f"{folder}/"))
