"""Learns which kinds of address give only copies and utility pages, from a sample of each, so as to fetch no more.

An address alone condemns no page. One content page clears its whole kind.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import urlsplit

from blocks.links.link import Link
from blocks.links.operations import read_address
from blocks.text import identity
from blocksift.jobs.following.traps import is_numbered
from scoring.skipping.page_signs import MIN_INDEXABLE_PAGES, PageSign, is_utility

SAMPLE_PAGES = 12
MACHINERY_SAMPLE_PAGES = 3  # where the address itself asks for a form, a history or a revision
MAX_UNCLEAR_SHARE = 1 / 3  # of pages that have prose and are `noindex`, to those that are junk


@dataclass
class _Sample:
    taken: int = 0
    junk: int = 0
    failed: int = 0
    unclear: int = 0
    has_content: bool = False

    def misses(self, url: str) -> int:
        """A form often has no content at all, or refuses a visitor. Failures alone prove nothing of other pages."""
        is_suspect = self.junk >= MACHINERY_SAMPLE_PAGES or read_address(url).is_machinery
        return self.junk + self.failed * is_suspect


class KindSamples:
    def __init__(self) -> None:
        self._samples: defaultdict[int, _Sample] = defaultdict(_Sample)
        self._in_wave: Counter[int] = Counter()
        self._indexable = 0  # pages with prose

    def kind_of(self, url: str, link: Link) -> int | None:
        """The same number for addresses that are likely to give one kind of page, or None for an ordinary address."""
        address, parts = read_address(url), urlsplit(url)
        if address.is_machinery:
            return identity(f"{parts.netloc} asks {address.operation if address.is_command else address.is_history}")
        if address.is_page_list and len(address.fields) <= 1:
            return None
        if address.namespace:
            kind = identity(f"{parts.netloc} in {address.namespace}")
            if len(address.fields) <= 1 or not self.is_content(kind):
                return kind
        if is_numbered(url):
            return None
        if address.fields:
            # Two scripts may use one field for different things, unless the site marks the links as no pages.
            return identity(
                f"{parts.netloc} {'' if link.is_control else parts.path} {address.fields} {address.is_page_list}"
            )
        return identity(f"{parts.netloc} ends {address.operation}") if address.operation else None

    def is_content(self, kind: int | None) -> bool:
        return kind is None or self._samples[kind].has_content

    def is_junk(self, kind: int, url: str) -> bool:
        sample = self._samples[kind]
        return not sample.has_content and sample.misses(url) >= max(
            _sample_size(url), sample.unclear / MAX_UNCLEAR_SHARE
        )

    def begin_wave(self) -> None:
        self._in_wave.clear()

    def admit(self, kind: int, url: str) -> bool:
        """Whether the wave has room for one more of a kind. While its pages prove nothing, each wave has more."""
        sample = self._samples[kind]
        misses = sample.misses(url)
        proved_nothing = sample.taken - self._in_wave[kind] - misses
        if not sample.has_content and self._in_wave[kind] >= max(1, _sample_size(url) - misses, proved_nothing):
            return False
        self._in_wave[kind] += 1
        sample.taken += 1
        return True

    def note_page(self, kind: int | None, signs: int, is_copy: bool, leads_on: bool) -> bool:
        """Returns whether it is a content page. One that `leads_on` to new pages is never counted as junk."""
        self._indexable += signs & (PageSign.PROSE | PageSign.NOINDEX) == PageSign.PROSE
        if self._indexable < MIN_INDEXABLE_PAGES:
            signs &= ~PageSign.NOINDEX.value
        is_junk = is_copy or is_utility(signs) or signs & (PageSign.PROSE | PageSign.NOINDEX) == PageSign.NOINDEX
        is_content = not (is_junk or signs & PageSign.NOINDEX)
        if kind is not None:
            sample = self._samples[kind]
            sample.junk += is_junk and not leads_on
            sample.unclear += not (is_junk or is_content)
        return is_content

    def note_content(self, kind: int) -> None:
        self._samples[kind].has_content = True

    def note_failure(self, kind: int | None) -> None:
        if kind is not None:
            self._samples[kind].failed += 1


def _sample_size(url: str) -> int:
    return MACHINERY_SAMPLE_PAGES if read_address(url).is_machinery else SAMPLE_PAGES
