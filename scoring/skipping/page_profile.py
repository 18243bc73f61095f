"""Makes a page's profile.

An excerpt runs a post's paragraphs together and cuts them short, so it is recognised by its sentences.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from zlib import crc32

import numpy as np

from blocks.digest import digest
from blocks.links.operations import read_address
from blocks.links.teasers import is_cut_short, other_page, teased_pages
from blocks.nodes.node import Node, TextRun
from blocks.stages import Outcome
from blocks.text import length
from scoring.skipping.page_signs import PageProfile, PageSign, address_hash

SENTENCE = np.dtype(
    [
        ("key", "<u4"),  # of its last letters, since an excerpt may put a heading in front of it
        ("length", "<u2"),
        ("linked", "<u2"),  # how much of it only stands for the page `target`
        ("target", "<u4"),
        ("marks", "u1"),
    ]
)
# Bits of `marks`. A row of a table, a line of code and an image each count as a sentence.
STARTS_LINE, TEASER, FULL_STOP, DATE, TABLE_ROW, DIGITS = 1, 2, 4, 8, 16, 32
DATUM = 64  # it has a long number or an e-mail address, and no date

KEY_BYTES = 32
MAX_LENGTH = 0xFFFF
IMAGE_LENGTH = 100
MAX_DATE_LENGTH = 60
MIN_PROSE_SENTENCE, MIN_PROSE_WITHOUT_STOP, MIN_PROSE = 25, 80, 250
MAX_TINY_LENGTH = 100
MIN_FORM_FIELDS = 2
MIN_CHANGE_LINKS = 2
MIN_CHANGE_SHARE = 1 / 3  # of the links, and of the text that is linked. Release notes have more text of their own.

_SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?=\s)|[。！？।]|$)", re.MULTILINE)
_NOT_LETTERS = re.compile(r"[\W_]+")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d月\d")
_DATUM = re.compile(r"(?:\d\D{0,3}){4}|\w@\w")
_DIGIT = re.compile(r"\d")
_STOPS = tuple(".!?。！？।")

Row = tuple[int, int, int, int, int]  # of SENTENCE
Linked = list[tuple[str, str | None]]  # pieces of text, each with the other page that it links to


def profile_of(outcome: Outcome) -> PageProfile | None:
    """None for a page on which nothing was selected."""
    capture, analysis, selected = outcome.capture, outcome.analysis, [verdict.selected for verdict in outcome.verdicts]
    if not (analysis and any(selected)):
        return None
    canonical, starts = analysis.metadata.canonical_url, [part.start for part in analysis.parts]
    own = [capture.final_url or capture.url, capture.url, *(part.url for part in analysis.parts if part.url)]

    def resolve(index: int, link: str) -> str | None:
        base = analysis.parts[bisect_right(starts, index) - 1].base
        return other_page(link, base, [*own, canonical] if canonical else own)

    teased = teased_pages(analysis.nodes, analysis.scores.roles, selected, resolve)
    for item in analysis.records.items:
        if item.url and item.cells is None and (page := resolve(item.start, item.url)):
            teased[item.start : item.stop] = [page] * (item.stop - item.start)
    lines = [(index, node) for index, node in enumerate(analysis.nodes) if selected[index]]
    rows: list[Row] = []
    links: set[str] = set()
    for index, node in lines:
        passages = [[(run.text, run.link and resolve(index, run.link)) for run in runs] for runs in _passages(node)]
        links.update(url for passage in passages for _, url in passage if url)
        rows += _line_rows(node, passages, teased[index])
    sentences = np.array(rows, SENTENCE)
    code = sum(len(node.text) for _, node in lines if node.kind == "code")
    signs = _content_signs(sentences, code, links) | _address_signs(own[0])
    signs |= PageSign.NOINDEX * ("noindex" in (*capture.opt_out, *analysis.metadata.opt_out))
    signs |= PageSign.FORM * (analysis.form_fields >= MIN_FORM_FIELDS)
    signs |= PageSign.PRODUCT * bool(analysis.scores.page_type == "product" and (sentences["marks"] & DIGITS).any())
    # Pages with little text may differ only in their titles.
    title = None if signs & PageSign.PROSE else analysis.metadata.title
    return PageProfile(
        list(dict.fromkeys(map(address_hash, own))),
        address_hash(canonical) if canonical else None,
        signs,
        read_address(own[0]).prefixed_name,
        digest([title, [node.hash for _, node in lines]]),
        sentences.tobytes(),
        np.array(sorted(set(map(address_hash, links))), "<u4").tobytes(),
    )


def _passages(node: Node) -> list[Sequence[TextRun]]:
    if node.cells:
        return [[run for cell in row for run in (*cell, TextRun(" "))] for row in node.cells]
    return [node.runs or (TextRun(node.text),)]


def _line_rows(node: Node, passages: list[Linked], teased: str | None) -> Iterator[Row]:
    marks = TEASER * bool(teased) | TABLE_ROW * bool(node.cells)
    rows = [row for passage in passages for row in _sentences(passage, is_whole=bool(node.cells))]
    if not node.text:
        rows = [(node.hash & 0xFFFFFFFF, IMAGE_LENGTH, 0, 0, 0)]
    # A teaser's picture, and an excerpt that was cut short, only stand for the page.
    stands_for = address_hash(teased) if teased and (not node.text or is_cut_short(node.text)) else 0
    for place, (key, size, linked, target, own_marks) in enumerate(rows):
        all_marks = own_marks | marks | STARTS_LINE * (not place)
        yield key, size, size if stands_for else linked, stands_for or target, all_marks


def _sentences(passage: Linked, is_whole: bool) -> Iterator[Row]:
    text = "".join(piece for piece, _ in passage)
    ends = list(accumulate(len(piece) for piece, _ in passage))
    for start, stop in [(0, len(text))] if is_whole else (found.span() for found in _SENTENCE.finditer(text)):
        sentence = text[start:stop].strip()
        if not (letters := _NOT_LETTERS.sub("", sentence)):
            continue
        links = [
            (length(text[max(start, ends[at] - len(passage[at][0])) : min(stop, ends[at])]), url)
            for at in range(bisect_right(ends, start), bisect_right(ends, stop - 1) + 1)
            if (url := passage[at][1])
        ]
        size = min(length(sentence), MAX_LENGTH)
        marks = FULL_STOP * sentence.endswith(_STOPS)
        if _DIGIT.search(sentence):
            marks |= DIGITS | DATE * bool(not marks and size <= MAX_DATE_LENGTH and _DATE.search(sentence))
        if not marks & DATE and _DATUM.search(sentence):
            marks |= DATUM
        linked, target = min(size, sum(part for part, _ in links)), address_hash(max(links)[1]) if links else 0
        yield crc32(letters.lower().encode()[-KEY_BYTES:]), size, linked, target, marks


def _content_signs(sentences: np.ndarray, code_length: int, links: set[str]) -> int:
    marks, plain = sentences["marks"], sentences["length"].astype(np.intp) - sentences["linked"]
    least = np.where(marks & FULL_STOP, MIN_PROSE_SENTENCE, MIN_PROSE_WITHOUT_STOP)
    prose = plain[(plain >= least) & (marks & TABLE_ROW == 0)].sum() + code_length
    changes = sum(read_address(url).shows_change for url in links)
    is_brief = plain.sum() < MIN_PROSE and not (marks & DATUM).any()
    is_linked = sentences["linked"].sum() >= MIN_CHANGE_SHARE * sentences["length"].sum()
    return (
        PageSign.PROSE * bool(prose >= MIN_PROSE)
        | PageSign.BRIEF * bool(is_brief)
        | PageSign.TINY * bool(is_brief and plain.sum() < MAX_TINY_LENGTH)
        | PageSign.LISTS_CHANGES * bool(is_linked and changes >= max(MIN_CHANGE_LINKS, MIN_CHANGE_SHARE * len(links)))
    )


def _address_signs(url: str) -> int:
    address = read_address(url)
    return (
        PageSign.OPERATION * bool(address.operation)
        | PageSign.COMMAND * address.is_command
        | PageSign.REVISION * address.has_revision
        | PageSign.COMMIT * address.has_commit
        | PageSign.HISTORY * address.is_history
        | PageSign.SEVERAL_FIELDS * (len(address.fields) > 1)
        | PageSign.GENERATED * bool(address.fields or address.prefixed_name)
    )
