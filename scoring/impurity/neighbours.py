"""The lines that go with those which have evidence of their own: the rest of a header, a footer or a promotion."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from scoring.impurity.outline import FACTUAL, LISTED, SHORT, Shape
from scoring.impurity.sheet import INTRODUCTIONS, MAX_EDGE_SHARE, WORDLESS, Found, Sheet, runs
from scoring.impurity.wording import Wording

MAX_GAP_LINES = 5  # between two removed lines, not counting links
MAX_PLAIN_GAP_LINES = 2  # of those, repeats in the body's look
MAX_LIST_LINES = 20  # of links, or under the heading of a reading list
MIN_CLOSING_LINKS = 3  # fewer one-off links after a footer may be the page's own downloads or sources
MIN_BLOCK_MENTIONS = 3  # lines that speak of the publisher, for a run of repeats to be taken as a whole
MIN_BLOCK_SHARE = 0.5  # of the text from the first of those lines to the last
MIN_SECTION_RATIO = 5  # of removed text to kept text, for a section's heading to go


def spread(sheet: Sheet, found: Found) -> None:
    """Adds to `found`, which must not be empty."""
    _add_announced(sheet, found)
    _add_blocks(sheet, found)
    _add_adjacent(sheet, found)
    _add_enclosed(sheet, found)
    _add_introductions(sheet, found)
    _add_references(sheet, found)


def _add(sheet: Sheet, found: Found, places: Iterable[int]) -> None:
    """A one-off image stays wherever it stands."""
    for index in places:
        if index in sheet.repeats:
            found.setdefault(index, "neighbours")
        elif sheet.shapes[index] != Shape.IMAGE:
            found[index] = "enclosed"


def _add_announced(sheet: Sheet, found: Found) -> None:
    """The titles under "Recommended reading", and the repeats under a label such as "Disclaimer"."""

    def is_title(index: int) -> bool:
        line = sheet.has_shape(index, Shape.PHRASE, Shape.LEAD) and not sheet.has_trait(index, FACTUAL)
        return line or sheet.shapes[index] in WORDLESS

    def is_label(index: int) -> bool:
        styled = sheet.shapes[index] == Shape.PHRASE and bool(sheet.contrast(index))
        return sheet.has_trait(index, SHORT) and (styled or sheet.shapes[index] in INTRODUCTIONS)

    def is_small_print(index: int) -> bool:
        return sheet.may_go(index) and sheet.shapes[index] != Shape.HEADING and sheet.at_edge(index)

    def below(start: int, test: Callable[[int], bool]) -> range:
        stop = start + 1
        while stop < sheet.size and found.get(stop) != "wording" and test(stop):
            stop += 1
        return range(start + 1, stop)

    for start in [index for index, evidence in found.items() if evidence == "wording"]:
        if sheet.repeats[start].opens_list:
            titles = below(start, is_title)
            if len(titles) <= MAX_LIST_LINES and sheet.length(titles) < sheet.own_length:
                _add(sheet, found, titles)
        elif start > sheet.end and is_label(start):
            _add(sheet, found, below(start, is_small_print))


def _add_blocks(sheet: Sheet, found: Found) -> None:
    """The rest of each run of repeats and links that has a removed line, and speaks mostly of the publisher."""
    for run in runs(
        index for index in range(sheet.size) if index in sheet.repeats or sheet.shapes[index] == Shape.LINK
    ):
        mentions = [index for index in run if sheet.is_worded(index, Wording.MENTION)]
        if len(mentions) < MIN_BLOCK_MENTIONS or not any(found.get(index) in ("wording", "look") for index in run):
            continue
        span = range(mentions[0], mentions[-1] + 1)
        if sheet.length(mentions) >= MIN_BLOCK_SHARE * sheet.length(span):
            _add(sheet, found, [index for index in span if _fits_block(sheet, index)])


def _fits_block(sheet: Sheet, index: int) -> bool:
    repeat, listed = sheet.repeats.get(index), sheet.has_trait(index, LISTED)
    if repeat is None:
        return listed and sheet.has_trait(index - 1, LISTED)
    if repeat.wording == Wording.VITAL or sheet.is_protected(index):
        return False
    if repeat.wording >= Wording.MENTION:
        return not repeat.templated or listed
    if repeat.templated:
        return False
    if listed:
        beside = (index - 1, index + 1)
        return any(sheet.has_trait(other, LISTED) and sheet.is_worded(other, Wording.MENTION) for other in beside)
    return bool(sheet.contrast(index)) or repeat.wording >= Wording.VOICE


def _add_adjacent(sheet: Sheet, found: Found) -> None:
    """Spreads down and then up from each removed line, for as long as the next repeat has some evidence."""
    for step, places in ((1, range(1, sheet.size)), (-1, range(sheet.size - 2, -1, -1))):
        for index in places:
            if index - step in found and index not in found and _follows(sheet, found, index, index - step):
                found[index] = "neighbours"


def _follows(sheet: Sheet, found: Found, index: int, removed: int) -> bool:
    if not sheet.may_go(index) or sheet.shapes[index] == Shape.HEADING or sheet.labels_content(index, found):
        return False
    apart, listed = bool(sheet.contrast(index)), sheet.has_trait(index, LISTED)
    voiced = sheet.is_worded(index, Wording.VOICE)
    hinted = apart or voiced or sheet.shapes[index] in (Shape.LINK, Shape.SIGN)
    if sheet.shapes[removed] == Shape.IMAGE:
        # With no other hint, it must be the only repeat there, and not the end of a repeated section.
        beyond = 2 * index - removed
        in_section = (
            listed or sheet.has_shape(index - 1, *INTRODUCTIONS) or (beyond in sheet.repeats and beyond not in found)
        )
        return sheet.at_edge(index) and not sheet.recurs(removed) and (hinted or not in_section)
    outwards = index > removed > sheet.end or index < removed < sheet.start
    return (
        (outwards and hinted)
        or (apart and sheet.look_alike(index, removed))
        or (voiced and listed and sheet.has_trait(removed, LISTED))
        or (sheet.at_edge(index) and sheet.is_worded(index, Wording.MENTION))
    )


def _add_enclosed(sheet: Sheet, found: Found) -> None:
    """The minor lines between two removed ones, and the links that end the page after a footer."""
    for above, below in pairwise(sorted(found)):
        # An ornament or a plea that recurs down the page separates content, and so do a header and a footer.
        if below == above + 1 or sheet.recurs(above) or above < sheet.start <= sheet.end < below:
            continue
        placed = above > sheet.end or below < sheet.start or "wording" in (found[above], found[below])
        if placed and _is_minor(sheet, range(above + 1, below)):
            _add(sheet, found, range(above + 1, below))
    rest = range(max(found) + 1, sheet.size)
    links = [index for index in rest if sheet.shapes[index] == Shape.LINK]
    usual = len(links) >= MIN_CLOSING_LINKS or any(index in sheet.repeats for index in links)
    if rest.start - 1 > sheet.end and usual and _is_minor(sheet, rest):
        _add(sheet, found, rest)


def _is_minor(sheet: Sheet, gap: range) -> bool:
    """Whether a stretch holds only links, repeats that state no fact, and a few short lines set off from the body."""

    def labels_link(index: int) -> bool:
        return sheet.has_shape(index + 1, Shape.LINK) and sheet.has_trait(index, SHORT) and sheet.may_go(index)

    def is_aside(index: int) -> bool:
        factual = sheet.shapes[index] == Shape.PROSE or sheet.has_trait(index, FACTUAL) or sheet.is_protected(index)
        return bool(sheet.contrast(index)) and not factual

    if not sheet.own or len(gap) > MAX_LIST_LINES:
        return False
    lines = [index for index in gap if sheet.shapes[index] not in WORDLESS and not labels_link(index)]
    own = [index for index in lines if index not in sheet.repeats]
    plain = [index for index in lines if not sheet.contrast(index)]
    return (
        len(lines) <= MAX_GAP_LINES
        and len(plain) <= (MAX_PLAIN_GAP_LINES if gap.stop < sheet.size else 0)
        and sheet.length(own) <= MAX_EDGE_SHARE * sheet.own_length
        and not any(sheet.has_trait(index, LISTED) or sheet.shapes[index] in INTRODUCTIONS for index in plain)
        and all(sheet.may_go(index) if index in sheet.repeats else is_aside(index) for index in lines)
    )


def _add_introductions(sheet: Sheet, found: Found) -> None:
    """Each repeated heading or lead-in that would be left with next to nothing under it."""
    if not any(index + 1 in found for index in sheet.repeats if index not in found):
        return
    removed = kept = 0  # the length of the section below
    for index in reversed(range(sheet.size)):
        shape = sheet.shapes[index]
        emptied = kept * MIN_SECTION_RATIO < removed if shape == Shape.HEADING else shape == Shape.LEAD
        if emptied and index + 1 in found and sheet.shapes[index + 1] != Shape.IMAGE and sheet.may_go(index):
            found.setdefault(index, "neighbours")
        if shape in (Shape.HEADING, Shape.PROTECTING):
            removed = kept = 0
        elif index in found:
            removed += sheet.page.lengths[index]
        else:
            kept += sheet.page.lengths[index]


def _add_references(sheet: Sheet, found: Found) -> None:
    """The repeated references that only removed lines cite, or that are uncited pleas, each with its number."""
    for index, citers in (sheet.page.citers or {}).items():
        orphaned = all(citer in found for citer in citers) if citers else sheet.is_plea(index)
        if orphaned and index in sheet.repeats:
            found[index] = "neighbours" if citers else "wording"
            if sheet.has_shape(index - 1, Shape.NUMBER):
                found[index - 1] = "enclosed"
