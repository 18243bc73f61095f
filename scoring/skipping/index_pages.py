"""Finds the pages whose text is only links to, and excerpts of, the site's other documents."""

import numpy as np

from blocks.layout import Ints
from scoring.impurity.repeat_signs import Flags
from scoring.skipping.page_profile import (
    DATE,
    DATUM,
    DIGITS,
    FULL_STOP,
    MIN_PROSE_SENTENCE,
    STARTS_LINE,
    TABLE_ROW,
    TEASER,
)
from scoring.skipping.page_signs import PageSign
from scoring.skipping.profiled_site import ProfiledSite, occurrences

MIN_BORROWED_SHARE = 0.5  # of its text, in links and teasers
MIN_COMPILED_PAGES = 3
MAX_COPIES = 12  # a line on more pages than this is the site's, and no page's own
MIN_EXCERPT_SHARE = 0.5  # of a teaser's line that another page must have, as an excerpt flattens lists and tables
MIN_LINKS = 2
MAX_LABEL_LENGTH = 40
LABELS_PER_LINK = 12  # in characters, for a count of comments or the like


def index_like(site: ProfiledSite, anchors: Ints) -> Flags:
    """The pages that are built like an index, or that hold several smaller pages, as a manual's print version does."""
    sentences, table = site.sentences, site.table
    borrowed = np.where(sentences["marks"] & (TEASER | DATE), sentences["length"], sentences["linked"])
    sizes = site.sums(sentences["length"])
    hashes = table.nodes["hash"][table.line_nodes]
    by_size = np.argsort(sizes)
    keys, smallest = np.unique(anchors[by_size], return_index=True)
    places = np.minimum(np.searchsorted(keys, hashes), len(keys) - 1)
    lines = np.flatnonzero(keys[places] == hashes)
    is_rare = np.bincount(places[lines])[places[lines]] <= MAX_COPIES
    holders = table.line_pages[lines]
    compiled = np.bincount(
        holders[is_rare & (2 * sizes[by_size[smallest[places[lines]]]] < sizes[holders])], minlength=len(sizes)
    )
    is_like = (site.sums(borrowed) >= MIN_BORROWED_SHARE * sizes) | (compiled >= MIN_COMPILED_PAGES)
    return is_like & ~site.has(PageSign.PRODUCT)


def index_pages(site: ProfiledSite, candidates: Flags, kept: Flags, documents: Flags) -> list[int]:
    """Those of the candidates that say nothing but what is in the `kept` pages, or in the candidates that stay."""
    asked = site.of_pages(candidates)
    sentences = site.sentences[asked]
    if not len(sentences):
        return []
    pages = np.repeat(np.arange(len(candidates)), site.sentence_counts * candidates)
    keys, marks, lengths = sentences["key"], sentences["marks"], sentences["length"].astype(np.intp)
    held = occurrences(keys, site.sentences["key"][site.of_pages(kept)]) > 0
    lines = np.cumsum(marks & STARTS_LINE)
    in_excerpt = (np.bincount(lines, lengths * held) >= MIN_EXCERPT_SHARE * np.bincount(lines, lengths))[lines]
    held |= in_excerpt & (marks & (TEASER | TABLE_ROW) == TEASER)
    known = [key for page in np.flatnonzero(documents).tolist() for key in site.profiles[page].addresses]
    leads = occurrences(sentences["target"], np.array(known, np.uint32)) > 0

    def by_page(values: np.ndarray) -> Ints:
        return np.bincount(pages, values, len(candidates)).astype(np.intp)

    links, excerpts = by_page(leads), by_page(held & (lengths >= MIN_PROSE_SENTENCE))
    # An entry has a date. A page with more dates than entries is a timeline.
    dates = marks & (DATE | TABLE_ROW) == DATE
    dates &= (marks & TEASER > 0) | leads | (by_page(dates & ~(held | leads)) <= links)[pages]
    own = np.where(held | dates, 0, lengths - sentences["linked"] * leads)
    # "Read more" or "Posted in", which a template repeats, is no content. An unlisted page's title is.
    is_short = own < np.where(marks & FULL_STOP, MIN_PROSE_SENTENCE, MAX_LABEL_LENGTH)
    is_template = is_short & (marks & (DIGITS | TABLE_ROW) == 0) & (leads | (sentences["linked"] == 0))
    own[is_template & (occurrences(keys, keys) > 1)] = 0
    says_more = ~is_short | ((marks & TABLE_ROW > 0) & (own > MAX_LABEL_LENGTH // 8))
    # Outside the entries, even a short sentence, a number or a dated line is the page's own.
    says_more |= (own > 0) & ~leads & (marks & (FULL_STOP | DATUM | DATE) > 0) & (marks & TEASER == 0)

    fits = candidates & ((links >= MIN_LINKS) | (excerpts > 0) | ((links > 0) & (by_page(own) == 0)))
    fits &= by_page(own * ~says_more) <= MAX_LABEL_LENGTH + LABELS_PER_LINK * links
    return _without_text_of_their_own(pages[says_more], keys[says_more], marks[says_more], fits, by_page(lengths))


def _without_text_of_their_own(pages: Ints, keys: Ints, marks: Ints, fits: Flags, sizes: Ints) -> list[int]:
    """The sentences given are those that no other page is known to keep. The smallest page that has one keeps it."""
    bounds = np.searchsorted(pages, np.arange(len(fits) + 1)).tolist()
    wanting = np.unique(pages)
    indexes: list[int] = np.setdiff1d(np.flatnonzero(fits), wanting).tolist()
    kept: set[int] = set()
    for page in wanting[np.argsort(sizes[wanting], kind="stable")].tolist():
        span = slice(bounds[page], bounds[page + 1])
        if fits[page] and kept.issuperset(keys[span].tolist()):
            indexes.append(page)
        else:
            kept.update(keys[span][marks[span] & TEASER == 0].tolist())
    return indexes
