"""Who wrote the page: the declared authors, or else the names in its byline."""

import re
from collections.abc import Iterator

from blocks.metadata.byline import Line, line_of, names_of
from blocks.metadata.dates import find_dates
from blocks.metadata.declared import Declared, tidy
from blocks.metadata.title import key
from blocks.nodes.node import Node
from blocks.phrases import any_of

_META_NAMES = (
    "citation_author", "author", "article:author", "og:article:author", "parsely-author", "sailthru.author",
    "dc.creator", "dcterms.creator", "byl", "article:author_name", "og:author", "cxenseparse:author", "authors",
)  # fmt: skip
_CREDIT = any_of("metadata.credit")
_LABEL = rf"{_CREDIT}|{any_of('metadata.by')}(?:\b:?|(?-i:(?=[A-Z][a-z])))"
_OPENING_LABEL = re.compile(rf"\W*(?:{_LABEL}|{any_of('metadata.weak_by')}\s)\s*", re.IGNORECASE)
_OPENING_CREDIT = re.compile(rf"[(（【]?(?:{_CREDIT})", re.IGNORECASE)
# A bare "by" must open a line or follow a date, or it would take in "Sort by" and "step-by-step".
_LABEL_IN_LINE = re.compile(
    rf"(?:(?:^|(?<=[\d|·•/–—（(【])\s*|(?<=\d [ap]m)\s+|^post\s)(?:{_LABEL})|\s(?:{_CREDIT}))\s*", re.IGNORECASE
)
_END_OF_NAMES = re.compile(
    rf"\s*(?:[|｜•·»(（)）【】<\n@]|\s[-–—/]\s|\s\d|{any_of('metadata.after_names')})", re.IGNORECASE
)
_AND = re.compile(rf",?\s+{any_of('metadata.and')}\s+|、")
_BETWEEN_NAMES = re.compile(rf"{_AND.pattern}|\s*[,;，]\s*")
_NO_NAME = re.compile(
    r"https?:|www\.|[{}\[\]=?!:：+~]|^[\d\W]*$"
    rf"|^{any_of('metadata.no_name')}$|\b{any_of('metadata.not_in_name')}\b",
    re.IGNORECASE,
)
_AUTHOR_MARK = re.compile(r"author(?!i[sztd])|byline|writer|autor(?![a-z]{3})|auteur|username")
_OTHER_MARK = re.compile(
    r"bio|desc|date|time|avatar|title|role|job|position|social|label|photo|image|caption|credit|testimonial"
)
_PROFILE_LINK = re.compile(r"/(?:authors?|autor(?:en)?|auteurs?|writers?|contributors?|staff|journalists?)/[^/]")
_HAS_DIGIT = re.compile("[0-9]")
_LOGIN_NAME = re.compile(r"[a-z\d._-]+")
_MAX_NAME_WORDS = 6
_MAX_NAME = 60
_MAX_AUTHORS = 30
_MAX_CREDIT_CHARACTERS = 80


def read_author(declared: Declared, nodes: list[Node], byline: list[Line], site_name: str | None) -> str | None:
    """The names, joined by semicolons. The site's own name or a login name counts only where no person is named."""
    fallback = None
    for written in _candidates(declared, nodes, byline):
        pieces = (name for text in written for name in ([text] if text == site_name else _AND.split(_bare(text))))
        names = [*dict.fromkeys(filter(_is_name, pieces))][:_MAX_AUTHORS]
        people = "; ".join(name for name in names if key(name) != key(site_name or ""))
        if people and not _LOGIN_NAME.fullmatch(people):
            # A forum's members have nothing but login names, and the next one named is someone else.
            return fallback if fallback and _LOGIN_NAME.fullmatch(fallback) and " " not in people else people
        fallback = fallback or people or next(iter(names), None)
    return fallback


def _candidates(declared: Declared, nodes: list[Node], byline: list[Line]) -> Iterator[list[str]]:
    yield declared.field(declared.works + declared.pages, "author")
    for name in _META_NAMES:
        yield declared.meta(name)
    for place, line in enumerate(byline):
        yield _marked_names(declared, line)
        if label := _LABEL_IN_LINE.search(line.text):
            # The label may be a node of its own, before the name.
            rest = line.text[label.end() :] or "".join(following.text for following in byline[place + 1 : place + 2])
            names = _shown_names(rest)
            # A sentence may begin with "By" too.
            yield (
                []
                if len(line.text.split()) > _MAX_NAME_WORDS and rest[:1].islower() and not _HAS_DIGIT.search(rest)
                else names
            )
        elif _AUTHOR_MARK.search(line.names) and not _OTHER_MARK.search(line.names):
            yield _shown_names(line.text)
    if "Written by" in declared.meta("twitter:label1"):
        yield declared.meta("twitter:data1")
    # A credit far from the headline counts only if it is the only one. Several would belong to teasers.
    short = (node for node in nodes if len(node.text) <= _MAX_CREDIT_CHARACTERS and _OPENING_CREDIT.match(node.text))
    credits = {tuple(_shown_names(node.text)) for node in short if line_of(declared.snapshot, node)}
    if len(credits) == 1:
        yield list(credits.pop())


def _marked_names(declared: Declared, line: Line) -> list[str]:
    """The text of links to authors' pages, or failing those of the innermost element marked as an author."""
    snapshot = declared.snapshot
    links, marked = [], []
    for index in line.elements:
        element = snapshot.elements[index]
        names = names_of(element)
        is_marked = _AUTHOR_MARK.search(names) and not _OTHER_MARK.search(names)
        if element.tag == "a" and (is_marked or _PROFILE_LINK.search(element.attrs.get("href", ""))):
            links.append(index)
        elif is_marked:
            marked = [index]
    return [name for index in links or marked for name in _shown_names(snapshot.text(index))]


def _shown_names(text: str) -> list[str]:
    """Text on the page may be anything, so it must look like names: capitalised, or one word."""
    text = _bare(text[: next((found.start for found in find_dates(text)), len(text))])
    names = _BETWEEN_NAMES.split(text)
    if not _AND.search(text):
        names = names[:1]  # what follows a lone comma is more often a job title than a second author
    return [
        name for name in names if name and (" " not in name or not (name[0].islower() or name.split()[-1].islower()))
    ]


def _bare(text: str) -> str:
    if label := _OPENING_LABEL.match(text):
        text = text[label.end() :]
    return tidy(_END_OF_NAMES.split(text, maxsplit=1)[0]).strip(" ,;:：，/-–—")


def _is_name(name: str) -> bool:
    pieces = _BETWEEN_NAMES.split(name)
    return not _NO_NAME.search(name) and all(len(p) <= _MAX_NAME and len(p.split()) <= _MAX_NAME_WORDS for p in pieces)
