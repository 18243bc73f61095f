"""Who wrote the page: the declared authors, or else the names in its byline."""

import re
from collections.abc import Iterator

from blocks.dates import find_dates
from blocks.metadata.byline import Line, names_of
from blocks.metadata.declared import Declared, tidy
from blocks.metadata.title import key
from blocks.text import CJK

_META_NAMES = (
    "citation_author", "author", "article:author", "og:article:author", "parsely-author", "sailthru.author",
    "dc.creator", "dcterms.creator", "byl", "article:author_name", "og:author", "cxenseparse:author", "authors",
)  # fmt: skip
_LABEL = (
    r"(?:(?:written|posted|published|story|words|text|article|reported|submitted)\s+)?by\b:?|authors?\s*:|autor(?:in)?\s*:"
    r"|(?:作\s*者|撰文|撰稿|執筆|著者)\s*[:：/／|｜丨\s]|文\s*[:：/／|｜丨]|(?:本报|本報)?[记記]者[:：\s]|автор\s*:"
)
_OPENING_LABEL = re.compile(rf"\W*(?:{_LABEL}|(?:von|par|por|door|av|di|author)\s)\s*", re.IGNORECASE)
_LABEL_IN_LINE = re.compile(
    rf"(?:^|(?<=[\d|·•/–—（(【-])\s*|(?<=[ap]m)\s+|\s(?=[{CJK}]|(?-i:By)|written|posted))(?:{_LABEL})\s*", re.IGNORECASE
)
_END_OF_NAMES = re.compile(
    r"\s*(?:[|｜•·(（)）【】\n@]|\s[-–—/]\s|\b(?:last\s+)?(?:updated|published|posted|reviewed|edited|modified)\b"
    r"|\s(?:on|in|at|for|from)\s|\s\d|来源|來源|时间|時間|日期|编辑|編輯|责编|发布|发表|点击|浏览|阅读|字号)",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"\s*[,;、，]\s*(?:and\s+)?|\s+(?:and|und|et|&)\s+")
_NO_NAME = re.compile(
    r"https?:|www\.|[@{}<>=?!:：]|^\W*$|^[\d\W]+$|^(?:admin(?:istrator)?|authors?|unknown|anonymous|null|none|undefined"
    r"|user|by|follow|share|佚名|未知|匿名|作者)$|\b(?:about|view|more|posts|comments?|min read|profile)\b",
    re.IGNORECASE,
)
_AUTHOR_MARK = re.compile(r"author|byline|writer|autor|auteur")
_OTHER_MARK = re.compile(r"bio|desc|date|time|avatar|title|role|job|position|social|label|photo|image|caption|credit")
_PROFILE_LINK = re.compile(r"/(?:authors?|autor(?:en)?|auteurs?|writers?|contributors?|by|staff|journalists?)/[^/]")
_MAX_NAME_WORDS = 5
_MAX_NAME = 60
_MAX_AUTHORS = 30


def read_author(declared: Declared, byline: list[Line], site_name: str | None) -> str | None:
    """The names, joined by semicolons. The site's own name counts only where no one else is named."""
    house = None
    for names in _candidates(declared, byline):
        names = [*dict.fromkeys(name for name in map(_bare, names) if _is_name(name))][:_MAX_AUTHORS]
        if people := [name for name in names if key(name) != key(site_name or "")]:
            return "; ".join(people)
        house = house or next(iter(names), None)
    return house


def _candidates(declared: Declared, byline: list[Line]) -> Iterator[list[str]]:
    yield declared.field(declared.works + declared.pages, "author")
    for name in _META_NAMES:
        yield declared.meta(name)
    for place, line in enumerate(byline):
        yield _marked_names(declared, line)
        if label := _LABEL_IN_LINE.search(line.text):
            # A label may stand in a box of its own.
            rest = line.text[label.end() :] or "".join(following.text for following in byline[place + 1 : place + 2])
            yield _shown_names(rest)
        elif _AUTHOR_MARK.search(line.names) and not _OTHER_MARK.search(line.names):
            yield _shown_names(line.text)
    if "Written by" in declared.meta("twitter:label1"):
        yield declared.meta("twitter:data1")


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
    if len(names) > 1 and not re.search(r"\s(?:and|und|et|&)\s|、", text):
        names = names[:1]  # what follows a lone comma is more often a job title than a second author
    return [
        name for name in names if name and (" " not in name or not (name[0].islower() or name.split()[-1].islower()))
    ]


def _bare(text: str) -> str:
    if label := _OPENING_LABEL.match(text):
        text = text[label.end() :]
    if _NO_NAME.match(text):
        return ""
    return tidy(_END_OF_NAMES.split(text, maxsplit=1)[0]).strip(" ,;:：，/-–—")


def _is_name(name: str) -> bool:
    parts = _BETWEEN_NAMES.split(name)
    return not _NO_NAME.search(name) and all(len(p) <= _MAX_NAME and len(p.split()) <= _MAX_NAME_WORDS for p in parts)
