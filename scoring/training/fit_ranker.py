"""Fits the weights by which `blocks.metadata.ranker` chooses a title, an author and a date."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from blocks.metadata.author import author_mentions
from blocks.metadata.byline import Bylines
from blocks.metadata.declared import Declared
from blocks.metadata.language import read_language
from blocks.metadata.locales import page_locale
from blocks.metadata.published import date_mentions
from blocks.metadata.ranker import Mention, Weights, best_value
from blocks.metadata.site_names import SiteNames
from blocks.metadata.title import choose_title, title_mentions
from blocks.nodes.node import Node
from blocks.snapshot import Snapshot
from scoring.training.softmax import LabelledChoice, fit_folds, fold_of

_MIN_SITES = 8  # that have a feature; a rarer one would only memorise them
_PENALTY = 2.0
_WORD_PENALTY = 8.0  # of a class name or a word, which say less about pages in other languages
_WORD_FEATURE = re.compile("(?:own|name|word):")
_JOINING_WORDS = {"and", "und", "by", "von"}
# Added to the weight of "none". Labels leave out many values that pages do give, so it is learned too high.
_NONE_SHIFT = {"title": 0.0, "author": -0.5, "published": -1.0}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


_FORMS: dict[str, Callable[[str], object]] = {
    "title": lambda text: "".join(_words(text)),
    "author": lambda text: set(_words(text)) - _JOINING_WORDS,
    "published": lambda text: text[:10],
}
FIELDS = tuple(_FORMS)


def agrees(field: str, found: str | None, wanted: str | None) -> bool:
    return _FORMS[field](found) == _FORMS[field](wanted) if found and wanted else not found and not wanted


@dataclass(frozen=True, slots=True)
class MetadataPage:
    source: str  # the name of its set
    site: str
    labels: dict[str, str | None]  # None says that the page gives no value; a field that is absent is not labelled
    snapshot: Snapshot
    nodes: list[Node]

    @property
    def fold(self) -> int:
        return fold_of(self.site)


def fit_rankers(pages: Sequence[MetadataPage]) -> tuple[dict[str, Weights], list[dict[str, str | None]]]:
    """The weights by field, and for each page the values chosen by weights that were fitted without its site."""
    declared = [Declared(page.snapshot) for page in pages]
    sites = [SiteNames(each, page.nodes) for each, page in zip(declared, pages, strict=True)]
    titles = [title_mentions(each, page.nodes, site) for each, page, site in zip(declared, pages, sites, strict=True)]
    weights, held_out = {}, {}
    weights["title"], by_fold = _fit_folds("title", _choices("title", pages, titles))
    chosen = [choose_title(mentions, by_fold[page.fold]) for mentions, page in zip(titles, pages, strict=True)]
    held_out["title"] = [title.text for title in chosen]
    copies = [(_undeclared(page), title) for page, title in zip(pages, chosen, strict=True) if "author" in page.labels]
    taught = [*zip(pages, chosen, strict=True), *copies]
    found = [_byline_mentions(page, title.node) for page, title in taught]
    for field in ("author", "published"):
        mentions = [each[field] for each in found]
        weights[field], by_fold = _fit_folds(field, _choices(field, [page for page, _ in taught], mentions))
        held_out[field] = [best_value(own, by_fold[page.fold]) for own, page in zip(mentions, pages, strict=False)]
    return weights, [dict(zip(held_out, values, strict=True)) for values in zip(*held_out.values(), strict=True)]


def _undeclared(page: MetadataPage) -> MetadataPage:
    """A copy that only shows its byline. Most labelled pages also declare it, and so teach little about its look."""
    return replace(page, snapshot=msgspec.structs.replace(page.snapshot, meta=[], json_ld=[]))


def _byline_mentions(page: MetadataPage, headline: int | None) -> dict[str, list[Mention]]:
    if page.labels.keys() <= {"title"}:
        return {"author": [], "published": []}
    declared = Declared(page.snapshot)
    locale = page_locale(read_language(declared, page.nodes), page.snapshot.language)
    lines = Bylines(declared, page.nodes, headline, locale)
    return {"author": author_mentions(lines, SiteNames(declared, page.nodes)), "published": date_mentions(lines)}


def _choices(field: str, pages: Sequence[MetadataPage], found: Iterable[list[Mention]]) -> list[LabelledChoice]:
    return [
        LabelledChoice(page.source, page.site, own, [agrees(field, each.value, page.labels[field]) for each in own])
        for page, own in zip(pages, found, strict=True)
        if field in page.labels
    ]


def _fit_folds(field: str, choices: list[LabelledChoice]) -> tuple[Weights, list[Weights]]:
    fits = fit_folds(choices, _MIN_SITES, lambda name: _WORD_PENALTY if _WORD_FEATURE.search(name) else _PENALTY)
    for weights in fits:
        weights["none"] = round(weights.get("none", 0) + _NONE_SHIFT[field], 2)
    return fits[-1], list(fits[:-1])
