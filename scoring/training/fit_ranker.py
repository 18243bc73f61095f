"""Fits the weights by which `blocks.metadata.ranker` chooses a title, an author and a date."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash
from scipy.optimize import minimize
from scipy.sparse import csr_array

from blocks.layout import Floats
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

FOLDS = 5
_MIN_SITES = 8  # that have a feature; a rarer one would only memorise them
_PENALTY = 2.0
_WORD_PENALTY = 8.0  # of a class name or a word, which say less about pages in other languages
_LEAST_WEIGHT = 0.03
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
        return xxhash.xxh3_64_intdigest(self.site.encode()) % FOLDS


class _Choice(NamedTuple):
    page: MetadataPage
    mentions: list[Mention]
    right: list[bool]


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


def _choices(field: str, pages: Sequence[MetadataPage], found: Iterable[list[Mention]]) -> list[_Choice]:
    """A page teaches only if some of its candidates are right and some wrong."""
    choices = []
    for page, mentions in zip(pages, found, strict=True):
        right = [field in page.labels and agrees(field, mention.value, page.labels[field]) for mention in mentions]
        if any(right) and not all(right):
            choices.append(_Choice(page, mentions, right))
    return choices


def _fit_folds(field: str, choices: list[_Choice]) -> tuple[Weights, list[Weights]]:
    fits = [_fit([choice for choice in choices if choice.page.fold != fold]) for fold in range(FOLDS + 1)]
    for weights in fits:
        weights["none"] = round(weights.get("none", 0) + _NONE_SHIFT[field], 2)
    return fits[-1], list(fits[:-1])


def _fit(choices: list[_Choice]) -> dict[str, float]:
    """A softmax over each page's mentions, fitted to give the right ones the most chance between them."""
    seen = {(choice.page.site, name) for choice in choices for mention in choice.mentions for name in mention.features}
    names = sorted(name for name, sites in Counter(name for _, name in seen).items() if sites >= _MIN_SITES)
    if not names:
        return {}
    columns = {name: column for column, name in enumerate(names)}
    rows = [sorted({columns[f] for f in each.features if f in columns}) for c in choices for each in c.mentions]
    indices = [column for row in rows for column in row]
    matrix = csr_array((np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])), (len(rows), len(names)))
    right = np.concatenate([choice.right for choice in choices])
    owners = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    pages_a_site = Counter(choice.page.site for choice in choices)
    pages_a_set = Counter(choice.page.source for choice in choices)
    shares = np.array([(pages_a_site[page.site] * pages_a_set[page.source]) ** -0.5 for page, _, _ in choices])
    shares /= shares.mean()
    penalties = np.array([_WORD_PENALTY if _WORD_FEATURE.search(name) else _PENALTY for name in names])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(matrix @ weights)
        every, good = np.bincount(owners, odds), np.bincount(owners, odds * right)
        gradient = matrix.T @ (shares[owners] * odds * (1 / every[owners] - right / good[owners]))
        return shares @ np.log(every / good) + penalties @ weights**2 / 2, gradient + penalties * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    return {
        name: weight
        for name, weight in zip(names, fitted.round(2).tolist(), strict=True)
        if abs(weight) >= _LEAST_WEIGHT
    }
