"""The evidence that a repeat is not content: where it stands, what stands beside it, and how it is worded."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct

from blocks import text
from blocks.lessons import Item, SitePage
from scoring.impurity.cues import Shape, has_cue, is_about, opens_reading_list, shape

MAX_GAP_NODES = 2  # one-off lines in a row inside a run, or above a header
MAX_FOOTER_GAP_NODES = 5
MAX_LIST_NODES = 20  # the same for links, or under the heading of a reading list
MAX_GAP_SHARE = 0.25  # of the page's own text
SOLID_RUN_NODES = 3
SOLID_RUN_LENGTH = 60
MIN_CUE_SHARE = 0.2  # of a run's lines, for the cues to vouch for the others
MIN_PROMPTS = 2
FEW_PAGES = 4  # on a site this small, two pages are evidence without a cue
MIN_PAGES, MAX_PAGES, SITE_PAGES_PER_PAGE = 3, 10, 50  # on a larger one, chance repeats more
FIXTURE_IMAGE_PAGES = 4  # an image on this many pages illustrates none of them
FIXTURE_ADDRESS_PAGES = 10  # a web address spelt out on this many is an advertisement

# Pages of these types repeat their content by design, at the edges too.
_REFERENCE_TYPES = ("documentation", "product", "listing")
_SILENT = (Shape.SIGN, Shape.NUMBER)
_STATEMENTS = (Shape.TITLE, Shape.PROSE)
_SECTIONS = (Shape.HEADING, Shape.PROTECTING)
_BODY = (Shape.PROSE, Shape.PROTECTED, Shape.PROTECTING)


class Outline(Struct, frozen=True, gc=False):
    """A page less its text, small enough to keep for every page of a site."""

    url: str
    turn: int  # shared by a page's copies
    title: str | None
    is_reference: bool
    node_ids: "array[int]"
    keys: "array[int]"
    lengths: "array[int]"
    shapes: bytes


class Repeat(Struct, frozen=True, gc=False):
    text: str
    pages: int
    last_turn: int  # later pages are not cleaned of it
    varies: bool  # worded differently on most pages
    cue: bool
    opens_list: bool
    is_fixture: bool  # an impurity wherever it stands


def outline(page: SitePage, keys: Sequence[int], turn: int) -> Outline:
    lengths = [0 if item.kind == "image" else text.length(item.text) for item in page.items]
    shapes = bytes(map(shape, page.items, lengths))
    node_ids = array("i", [item.node_id for item in page.items])
    is_reference = page.page_type in _REFERENCE_TYPES
    return Outline(page.url, turn, page.title, is_reference, node_ids, array("q", keys), array("i", lengths), shapes)


def describe(item: Item, pages: int, last_turn: int, varies: bool = False) -> Repeat:
    if item.kind == "image":
        return Repeat("", pages, last_turn, False, False, False, pages >= FIXTURE_IMAGE_PAGES)
    is_fixture = pages >= FIXTURE_ADDRESS_PAGES and not varies and "://" in item.text
    return Repeat(item.text, pages, last_turn, varies, has_cue(item), opens_reading_list(item.text), is_fixture)


def convict(outlines: Iterable[Outline], repeats: Mapping[int, Repeat], site_pages: int) -> dict[int, Repeat]:
    """The repeats that stand where impurities do, on enough pages and on at least half of those that have them."""
    seen: Counter[int] = Counter()
    suspected: Counter[int] = Counter()
    vouched: Counter[int] = Counter()
    turns = set()
    for page in outlines:
        if page.turn not in turns:
            turns.add(page.turn)
            sheet = _Sheet(page, repeats)
            suspects = sheet.suspects()
            seen.update({page.keys[index] for index in sheet.marked})
            suspected.update(suspects.keys())
            vouched.update(key for key, in_company in suspects.items() if in_company)
    needed = 2 if site_pages <= FEW_PAGES else min(max(site_pages // SITE_PAGES_PER_PAGE, MIN_PAGES), MAX_PAGES)
    return {
        key: repeats[key]
        for key, pages in suspected.items()
        if 2 * pages >= seen[key] and (pages >= needed or vouched[key] >= 2)
    }


def sweep(page: Outline, impurities: Mapping[int, Repeat]) -> dict[int, int]:
    """Node id -> the key of the impurity that removes it: its own, or that of the footer in which it stands."""
    return {page.node_ids[index]: key for index, key in _Sheet(page, impurities).removals().items()}


class _Sheet:
    """One page with the known nodes marked. A run is a list of marked places with only minor lines between them."""

    def __init__(self, page: Outline, known: Mapping[int, Repeat]) -> None:
        self.page, self.shapes, self.size = page, page.shapes, len(page.keys)
        self.marked = {
            index: repeat
            for index, repeat in enumerate(map(known.get, page.keys))
            if repeat and page.turn <= repeat.last_turn and (repeat.cue or not self._is_protected(index))
        }
        self.own_length = sum(page.lengths) - self._length(self.marked)
        self.occurrences = Counter([page.keys[index] for index in self.marked])

    def suspects(self) -> dict[int, bool]:
        """The key of each repeat that stands as an impurity would, and whether its company vouches for that."""
        found: dict[int, bool] = {}
        for run in self._runs(self._without_introductions()):
            cues = self._cues(run)
            if self.page.is_reference:
                found.update({index: True for index in run if self.marked[index].cue})
            elif cues or self._is_header(run) or self._is_footer(run):
                pleading = cues >= MIN_CUE_SHARE * len(run)
                established = any(self.marked[index].pages >= MAX_PAGES for index in run)
                for index in run:
                    rotates = established and self.shapes[index] in (Shape.IMAGE, Shape.LINK)
                    found[index] = pleading or rotates or self.marked[index].cue
        if self._length(found) > self.own_length:
            found = {index: found[index] for index in self._standing(found)}
        for index, repeat in self.marked.items():
            if repeat.is_fixture and not self.page.is_reference:
                found.setdefault(index, False)
        return {self.page.keys[index]: vouched for index, vouched in found.items()}

    def removals(self) -> dict[int, int]:
        """Each place to remove, with the key of the impurity that stands there or last stood before it."""
        removed: dict[int, int] = {}
        for run in self._runs(list(self.marked)):
            if self._is_solid(run) or self._at_head(run) or self._at_tail(run):
                for index in range(run[0], self._stop(run)):
                    if index in self.marked:
                        key = removed[index] = self.page.keys[index]
                    elif self.shapes[index] not in (Shape.IMAGE, Shape.NUMBER):
                        removed[index] = key
        if self._length(removed) > self.own_length and self._is_about_title(removed):
            return {index: key for index, key in removed.items() if index in self.marked and self.marked[index].cue}
        return removed

    def _is_protected(self, index: int) -> bool:
        form = self.shapes[index]
        labelled = index > 0 and self.shapes[index - 1] == Shape.PROTECTING
        return labelled or form in _SILENT or form in (Shape.PROTECTED, Shape.PROTECTING)

    def _without_introductions(self) -> list[int]:
        """The marked places, less each heading, question or label that introduces the page's own text."""
        places = []
        is_form = self._is_form()
        own_next = section_next = False
        balance = 0  # the length of own text less that of repeats, from here to the end of the section
        for index in reversed(range(self.size)):
            form, repeat = self.shapes[index], self.marked.get(index)
            if form in _SILENT:
                continue
            if form == Shape.HEADING:
                introduces = own_next or balance > 0
            else:
                asks = form == Shape.LEAD or (is_form and form in _STATEMENTS)
                introduces = own_next and (asks or (form == Shape.LABEL and not section_next))
            own_next = repeat is None or (introduces and not repeat.cue)
            if not own_next:
                places.append(index)
            section_next = form in _SECTIONS
            length = self.page.lengths[index]
            balance = 0 if section_next else balance + (length if own_next else -length)
        return places[::-1]

    def _is_form(self) -> bool:
        """Whether repeats alternate with the page's own paragraphs, as an interview's standing questions do."""
        prompts = [
            index
            for index, repeat in self.marked.items()
            if self.shapes[index] in (*_STATEMENTS, Shape.LEAD) and not repeat.cue and 0 < index < self.size - 1
            if index - 1 not in self.marked and index + 1 not in self.marked and self.shapes[index + 1] == Shape.PROSE
        ]
        return len(prompts) >= MIN_PROMPTS

    def _runs(self, places: list[int]) -> list[list[int]]:
        """Joins places from the last to the first, since a footer may hold more one-off lines than other runs."""
        runs: list[list[int]] = []
        in_footer = bool(places) and self._at_tail(places)
        for index in reversed(places):
            if runs and self._joins(index, runs[-1][-1], in_footer):
                runs[-1].append(index)
            else:
                in_footer = in_footer and not runs
                runs.append([index])
        return [run[::-1] for run in runs]

    def _joins(self, above: int, below: int, in_footer: bool) -> bool:
        # An ornament or a plea that recurs down the page separates content: what follows it is no part of it.
        recurs = self.occurrences[self.page.keys[above]] > 1 and self.shapes[above] != Shape.LINK
        framed = not in_footer and self.shapes[above] == self.shapes[below] == Shape.IMAGE
        limit = 0 if recurs or framed else MAX_FOOTER_GAP_NODES if in_footer else MAX_GAP_NODES
        return self._is_minor(above + 1, below, limit)

    def _is_minor(self, start: int, stop: int, limit: int) -> bool:
        """Whether a stretch is a few lines without sentences, and not the page's own matter."""
        gap = self.shapes[start:stop].replace(bytes([Shape.SIGN]), b"")
        if not gap:
            return True
        announced = start > 0 and self.marked[start - 1].opens_list
        if len(gap) > MAX_LIST_NODES or any(form in gap for form in _BODY):
            return False
        length, links = sum(self.page.lengths[start:stop]), gap.count(Shape.LINK)
        if announced or (limit and links == len(gap)):
            return length < self.own_length
        if not limit or len(gap) - links > limit:
            return False
        if 0 < gap.count(Shape.NUMBER) < len(gap) or (Shape.HEADING in gap and limit < MAX_FOOTER_GAP_NODES):
            return False  # the page's own footnotes, steps or section
        return length <= MAX_GAP_SHARE * self.own_length

    def _at_head(self, run: list[int]) -> bool:
        return self._is_minor(0, run[0], MAX_GAP_NODES)

    def _at_tail(self, run: list[int]) -> bool:
        return self._is_minor(run[-1] + 1, self.size, MAX_FOOTER_GAP_NODES)

    def _is_header(self, run: list[int]) -> bool:
        # An opening that is reworded each time is usually the news itself: "Version 2.1 is out".
        return self._at_head(run) and not self._varies(run)

    def _is_footer(self, run: list[int]) -> bool:
        return self._at_tail(run) and (not self._varies(run) or self._length(run) >= SOLID_RUN_LENGTH)

    def _is_solid(self, run: list[int]) -> bool:
        """Whether a run cannot be a chance likeness, so that it is removed wherever it stands."""
        distinct = any(self.marked[index].is_fixture or self.shapes[index] == Shape.IMAGE for index in run)
        return distinct or self._cues(run) > 0 or self._length(run) >= SOLID_RUN_LENGTH

    def _stop(self, run: list[int]) -> int:
        """Where a run ends, with the one-off lines that it announces or that close the page after it."""
        start = stop = run[-1] + 1
        if self.marked[run[-1]].opens_list:
            while stop < self.size and self.shapes[stop] != Shape.HEADING and self._is_minor(start, stop + 1, 0):
                stop += 1
        elif self._at_tail(run) and self.occurrences[self.page.keys[run[-1]]] == 1:
            only_links = all(form in (Shape.LINK, Shape.SIGN, Shape.IMAGE) for form in self.shapes[start:])
            if only_links or len(run) >= SOLID_RUN_NODES:
                stop = self.size
        return stop

    def _standing(self, places: Collection[int]) -> list[int]:
        """Of repeats that outweigh the page's own text, those that cannot be a copy of its content."""
        cued = [index for index in places if self.marked[index].cue]
        if self._is_about_title(places):
            return cued
        if 2 * self._length(cued) >= self._length(places):
            return list(places)
        often = (index for index in places if self.marked[index].pages >= MIN_PAGES and not self.marked[index].varies)
        return [*cued, *often]

    def _is_about_title(self, places: Iterable[int]) -> bool:
        repeats = (self.marked[index] for index in places if index in self.marked)
        return is_about(" ".join(repeat.text for repeat in repeats), self.page.title)

    def _varies(self, run: list[int]) -> bool:
        return all(self.marked[index].varies for index in run)

    def _cues(self, run: list[int]) -> int:
        return sum([self.marked[index].cue for index in run])

    def _length(self, places: Iterable[int]) -> int:
        return sum([self.page.lengths[index] for index in places])
