"""Finds who wrote each post in a run: the short name that is in the same place in record after record."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from blocks.nodes.node import BOLD, Node, TextRun
from blocks.phrases import any_of
from blocks.records.drafts import Draft
from blocks.records.record import Field
from blocks.records.regions import Regions
from blocks.records.stamps import Stamp, is_timed

_MAX_NAME_CHARACTERS = 40
_MAX_NAME_WORDS = 6
_MAX_CREDIT_CHARACTERS = 12
_NODES_SEARCHED = 16
_BEFORE_NAME = re.compile(
    rf"(?:^|\s)(?:{any_of('posts.before_by')}\s)?{any_of('posts.by')}\b:?\s*"
    rf"|{any_of('posts.name_label')}\s?[:：]\s*",
    re.IGNORECASE,
)
_ENDS_WITH_CREDIT = re.compile(f"(?:{_BEFORE_NAME.pattern})$", re.IGNORECASE)
_AFTER_NAME = re.compile(
    rf"(?:(?:^|\s){any_of('posts.says')}|\s?{any_of('posts.says_unspaced')})"
    rf"(?:\s?[:：…]|\.\.\.|\s{any_of('posts.says_on')}\b|\s*$)",
    re.IGNORECASE,
)
# A board puts a post's number, its author, its date and an id in one line.
_POST_NUMBER = r"^\d{1,4}(?:\s?[:：]|\.?\s)|\bID:\S+|(?:\bNo\.|№)\s?(?:\d+|$)"
_BOARD_HEADER = re.compile(_POST_NUMBER)
_SEPARATOR = re.compile(r"\s[-–—|/]\s|[\n\t|·•»«]|\s{2,}|\s[(（]\s*[\d@][^)）]*[)）]?|#\d+")
_BOARD_SEPARATOR = re.compile(rf"{_POST_NUMBER}|\s\w+[:：]\s?\t")  # the last is the date's label
_EDGE = re.compile(rf"^[\s,:：–—(-]+|(?:\s{any_of('posts.name_on')})?[\s,:：–—(@-]*$", re.IGNORECASE)
_NO_NAME = re.compile(
    r"[\W\d]*$|.*\.(?:jpe?g|png|gif|pdf)$|https?:|[\d.,]+\s?[kKmM]?\s\w+$|#?\d+\s?#$|\w[\w ]+[:：]\s?\S"
    rf"|{any_of('posts.no_name_start')}|{any_of('posts.no_name')}\W*$",
    re.IGNORECASE,
)
_PROFILE = re.compile(
    r"(?:^|[/=?])(?:users?|member(?:s|list)?|profile?s?|people|authors?|u|space)(?:[/.?;=&]|id|name|[-_](?:uid|view|\d))"
    r"|[?&-]u(?:id)?[=-]|/[@~][^/]+/?$",
    re.IGNORECASE,
)
_EDITED = re.compile(any_of("posts.edited"), re.IGNORECASE)
_MARKED = 2.0
_LEAST_SCORE = 0.4


class _Name(NamedTuple):
    node: int
    text: str
    place: tuple[int, str, int]  # how deep its line is in the record, that line's tag, and its look
    score: float
    marked: bool
    leads: bool  # it is the first name in the record, and bold or in a board's header


def find_authors(regions: Regions, drafts: Sequence[Draft]) -> None:
    """Fills in the author of each draft, and takes that line out of the body if it is there."""
    names = [list(_names(regions, draft)) for draft in drafts]
    records = Counter(text for found in names for text in {name.text for name in found})
    places: Counter[tuple[int, str, int]] = Counter()

    def score(name: _Name) -> float:
        # A rank or a button is the same for everybody. A name can be too, but then it is marked, or comes first.
        share = (records[name.text] - 1) / max(len(drafts) - 1, 1)
        return name.score - (1 if name.marked or name.leads else 3.5) * share**4

    for found in names:
        if best := max(found, key=score, default=None):
            places[best.place] += score(best) > 0
    for draft, found in zip(drafts, names, strict=True):
        rated = [(score(name) + 1.5 * places[name.place] / len(drafts), -at) for at, name in enumerate(found)]
        if rated and (top := max(rated))[0] >= _LEAST_SCORE:
            best = found[-top[1]]
            draft.author, draft.author_marked = Field(best.node, best.text), best.marked
            if best.node in draft.body and not draft.excerpt:
                at = draft.body.index(best.node)
                draft.body = draft.body[at + 1 :] if 2 * at < len(draft.body) - 1 or at == 0 else draft.body[:at]


def is_profile(link: str) -> bool:
    """Whether the address reads like that of a person's page."""
    return bool(_PROFILE.search(link))


def name_in(line: Sequence[TextRun], date: tuple[int, int]) -> str | None:
    """The first thing in a line that could be a name, given where the line's date is."""
    return next((text for text, _, _ in _pieces(_without(line, *date))), None)


def _names(regions: Regions, draft: Draft) -> Iterator[_Name]:
    """Every piece of text around the body that could be a name."""
    stamp, body = draft.stamp, set(draft.body)
    # Where the body shares its element with the header, the name may be its first or its last line.
    if stamp is None or regions.tree.holds(draft.container, regions.nodes[stamp.node].element):
        body.difference_update(draft.body[:1] + draft.body[-1:] if len(body) > 1 else ())
    lines = [
        node
        for node in draft.nodes
        if regions.nodes[node].text and (node not in body or (stamp and node == stamp.node))
    ]
    if len(lines) > _NODES_SEARCHED:
        anchor = stamp.node if stamp else draft.start
        lines = sorted(
            {*lines[: _NODES_SEARCHED // 2], *sorted(lines, key=lambda node: abs(node - anchor))[:_NODES_SEARCHED]}
        )
    pictured = _picture_links(regions, draft)
    order = 0
    for index in lines:
        node, holder = regions.nodes[index], regions.measures[index].holder
        in_body = not draft.excerpt and index in draft.body[:1] + draft.body[-1:]
        runs = _header_runs(node, index, draft)
        on_a_board = stamp is not None and index == stamp.node and _is_board_header(regions, stamp)
        if on_a_board:
            runs = [replace(run, text=_BOARD_SEPARATOR.sub("\t", run.text)) for run in runs]
        for text, run, worded in _pieces(runs):
            if in_body and len(node.text) > len(text) + _MAX_CREDIT_CHARACTERS:
                continue
            name = _without_number(regions, index, text)
            profile = run.link is not None and (run.link in pictured or is_profile(run.link))
            marked = worded or profile or _is_credited(regions, index)
            score = _MARKED * marked + _looks_like_a_name(name, run) + 0.8 / (1 + order) - in_body
            if stamp:
                score += 0.6 / (1 + abs(index - stamp.node)) - 1.5 * _credits_an_edit(regions, index, stamp.node)
            yield _Name(
                index,
                name,
                (len(regions.route(draft.root, holder)), regions.tag(holder), run.marks),
                score,
                marked,
                not order and (on_a_board or bool(run.marks & BOLD)),
            )
            order += 1


def _is_board_header(regions: Regions, stamp: Stamp) -> bool:
    text = regions.nodes[stamp.node].text
    numbered = _BOARD_HEADER.search(text[: stamp.start]) or _BOARD_HEADER.search(f"-{text[stamp.stop :]}")
    return bool(numbered) and is_timed(regions, stamp)


def _header_runs(node: Node, index: int, draft: Draft) -> list[TextRun]:
    """The node's runs, less the post's date and its own words."""
    if draft.stamp is None or draft.stamp.node != index:
        return _runs_of(node)
    spans = [(draft.stamp.start, draft.stamp.stop)]
    if said := "".join(run.text for run in draft.excerpt):
        start = max(node.text.find(said), 0)
        spans.append((start, start + len(said)))
    runs = _runs_of(node)
    for start, stop in sorted(spans, reverse=True):
        runs = _without(runs, start, stop)
    return runs


def _looks_like_a_name(text: str, run: TextRun) -> float:
    """A name is often a link or bold. It has few words, and is neither the initials on an avatar nor a mention."""
    initials = len(text) == 1 or (len(text) == 2 and text.isascii() and text.isupper())
    emphasis = (run.link is not None and "#" not in run.link) + bool(run.marks & BOLD)
    return 0.5 * emphasis - 0.4 * max(len(text.split()) - 2, 0) - 2 * initials - text.startswith("@")


def _without_number(regions: Regions, index: int, name: str) -> str:
    """Takes off the post's number, where only its own element keeps it apart from the name."""
    if not name[0].isdigit():
        return name
    tree, element = regions.tree, regions.nodes[index].element
    first = next((item for item in tree.snapshot.walk(element) if isinstance(item, str) and item.strip()), "").strip()
    return name.removeprefix(first).strip() or name if first.isdigit() else name


def _credits_an_edit(regions: Regions, index: int, stamp: int) -> bool:
    before = regions.nodes[index - 1].text if index and index - 1 != stamp else ""
    return bool(_EDITED.match(before) or (index != stamp and _EDITED.search(regions.nodes[index].text[:24])))


def _picture_links(regions: Regions, draft: Draft) -> set[str | None]:
    """Where the record's images link to. An avatar links to the same profile as the name does."""
    elements = regions.tree.elements
    images = (regions.nodes[node].element for node in draft.nodes if regions.nodes[node].image)
    links = {elements[regions.parents[image]].attrs.get("href") for image in images}
    return {link for link in links if link and "#" not in link}


def _is_credited(regions: Regions, index: int) -> bool:
    """Whether standard markup says that the line names an author."""
    lead = regions.measures[index].lead
    for element in (regions.tree.elements[lead], regions.tree.elements[regions.parents[lead]]):
        if element.tag == "cite" or "author" in (element.attrs.get("rel"), element.attrs.get("itemprop")):
            return True
    return False


def _runs_of(node: Node) -> list[TextRun]:
    """A table's cells are read as one line, laid out as in its text."""
    return list(node.runs) or [run for row in node.cells for cell in row for run in (*cell, TextRun("\t"))]


def _without(line: Sequence[TextRun], start: int, stop: int) -> list[TextRun]:
    """The runs, with a tab in place of some characters."""
    runs, offset = [], 0
    for run in line:
        end = offset + len(run.text)
        if offset < stop and end > start:
            run = TextRun(f"{run.text[: max(start - offset, 0)]}\t{run.text[stop - offset :]}", run.marks, run.link)
        runs.append(run)
        offset = end
    return runs


def _pieces(runs: Sequence[TextRun]) -> Iterator[tuple[str, TextRun, bool]]:
    """The parts of a line that may be names, each with its run and whether a word such as "by" or "says" marks it."""
    for at, run in enumerate(runs):
        if len(run.text) <= 3 * _MAX_NAME_CHARACTERS and (names := _names_in(run.text)):
            led = at > 0 and _ENDS_WITH_CREDIT.search(runs[at - 1].text[-_MAX_NAME_CHARACTERS:])
            followed = at + 1 < len(runs) and _AFTER_NAME.match(runs[at + 1].text)
            for name, worded in names:
                yield name, run, bool(worded or led or followed)


@lru_cache(maxsize=1024)  # the same ranks and buttons come in post after post
def _names_in(text: str) -> tuple[tuple[str, bool], ...]:
    names = []
    for piece in _SEPARATOR.split(text):
        before, after = _BEFORE_NAME.match(piece), _AFTER_NAME.search(piece)
        name = _EDGE.sub("", piece[before.end() if before else 0 : after.start() if after else len(piece)])
        if len(name) <= _MAX_NAME_CHARACTERS and name.count(" ") < _MAX_NAME_WORDS and not _NO_NAME.match(name):
            names.append((name, bool(before or after)))
    return tuple(names)
