"""The guarded mode: from the classifier's odds to the lines that go."""

from itertools import pairwise

import numpy as np

from blocks.layout import Floats, Ints
from scoring.impurity.classifier import Perceptron
from scoring.impurity.outline import Shape, Trait
from scoring.impurity.repeat_signs import Flags, Lines, Signs, changes, spans_around

# As log-odds. Those of the network are overconfident, and in doubt a line stays.
MIN_ODDS, MIN_PLAIN_ODDS = 2.5, 0.5  # the latter where its wording alone would tell
KNOWN_ODDS = 3.5  # on its site's other pages, of an impurity that is met on a new page
LEANING, PLAIN = 0.5, 2  # of wording
RARE_PAGES, RARE_SHARE = 2, 0.12
MAX_ENCLOSED_LINES = 20
MAX_LABEL_LENGTH, MAX_PROMPT_LENGTH, MAX_STATEMENT_LENGTH = 27, 40, 130
BATCH_LINES = 100_000


def line_odds(lines: Lines, network: Perceptron) -> Floats:
    """The log-odds of each line on its own page; NaN for one that does not recur."""
    odds = np.full(len(lines.pages), np.nan)
    cuts = np.unique(np.append(np.searchsorted(lines.pages, lines.pages[::BATCH_LINES]), len(odds)))
    for start, stop in pairwise(cuts):
        signs = Signs(lines[start:stop])
        odds[start + signs.rows] = network.odds(network.inputs(signs.columns()))
    return odds


def site_odds(odds: Floats, groups: Ints, votes: Flags) -> Floats:
    """For each line, the mean odds of those lines of its group that have a vote."""
    votes = votes & ~np.isnan(odds)
    totals, counts = (np.bincount(groups, np.where(votes, values, 0)) for values in (odds, 1))
    return np.asarray((totals / np.maximum(counts, 1))[groups])


def sweep(lines: Lines, odds: Floats, odds_on_site: Floats | float) -> tuple[Flags, Flags]:
    """The lines that go as impurities, and the one-off lines that go with them."""
    plain = (lines.records["plea"] > PLAIN) & (lines.records["fact"] < 0)
    impure = (
        ((odds + odds_on_site) / 2 > np.where(plain, MIN_PLAIN_ODDS, MIN_ODDS))
        & lines.records["understood"]
        & ~_states_fact(lines)
    )
    impure &= ~_is_exposed(lines) | (lines.records["plea"] > LEANING)
    labels = lines.shaped(Shape.NUMBER) & lines.has(Trait.REFERENCE)  # the "[13]" above a reference
    impure |= _cited(lines, impure, labels) & lines.repeated & ~lines.shaped(Shape.DATA)
    impure &= ~labels & ~_cited(lines, ~impure, labels)
    impure &= ~_is_step(lines, impure)
    gone = impure | _enclosed(lines, impure)
    impure &= ~(_is_label(lines) & _below(lines, ~gone & ~lines.shaped(Shape.HEADING)))
    return impure, _enclosed(lines, impure) | (labels & _below(lines, impure))


def _states_fact(lines: Lines) -> Flags:
    """Whether its wording speaks for a line so clearly that no place, look or neighbour may outweigh it."""
    plea, least_plea, fact = (lines.records[name] for name in ("plea", "least_plea", "fact"))
    leans = fact > np.maximum(plea + LEANING, -LEANING)
    refilled = 2 * lines.seen["exact"] <= lines.seen["letters"]  # with other numbers or names on most pages
    # A plea at the end of a fact does not take it along.
    has_fact = (least_plea < -2 * LEANING) & (refilled | (fact > LEANING))
    short = lines.lengths <= MAX_STATEMENT_LENGTH  # a long blurb has some sentence that leans either way
    return np.asarray(((short & (leans | has_fact)) | (fact > np.maximum(plea, 0) + PLAIN)) & ~lines.has(Trait.LINKED))


def _is_exposed(lines: Lines) -> Flags:
    """Whether it stands where content often repeats: on a few pages of many, or alone within the page's own text."""
    rare = (lines.seen["share"] < RARE_SHARE) & (lines.seen["letters"] <= RARE_PAGES)
    return np.asarray(rare | (_above(lines, lines.own) & _below(lines, lines.own) & ~lines.shaped(Shape.IMAGE)))


def _is_step(lines: Lines, impure: Flags) -> Flags:
    """Whether it is an item of a list, next to an item that stays."""
    items = lines.has(Trait.LISTED) & ~lines.has(Trait.LINKED)
    return items & (_above(lines, items & ~impure) | _below(lines, items & ~impure))


def _is_label(lines: Lines) -> Flags:
    """Whether it introduces the line below, as a heading or an interview's question does."""
    plea = (lines.lengths > MAX_LABEL_LENGTH) & (lines.records["plea"] > PLAIN)  # only in large type
    prompt = lines.worded & (lines.lengths <= MAX_PROMPT_LENGTH) & _below(lines, lines.own)
    return np.asarray((lines.shaped(Shape.HEADING, Shape.LEAD) | prompt) & ~plea)


def _cited(lines: Lines, citing: Flags, labels: Flags) -> Flags:
    """The references that one of the `citing` lines points to."""
    citations, labelled = lines.records["citations"], _above(lines, labels)
    references = lines.has(Trait.REFERENCE) | labelled
    starts = changes(lines.pages)
    wanted = np.bitwise_or.reduceat(citations * (citing & ~references), np.flatnonzero(starts))[np.cumsum(starts) - 1]
    return np.asarray(references & (np.where(labelled, np.roll(citations, 1), citations) & wanted > 0))


def _enclosed(lines: Lines, impure: Flags) -> Flags:
    """Rows of links and signs that lie between two impurities, or that one announces at the end of the page."""
    loose = ~impure & ((lines.has(Trait.LINKED) & ~lines.shaped(Shape.DATA, Shape.IMAGE)) | lines.shaped(Shape.SIGN))
    rows = np.flatnonzero(loose)
    spans = spans_around(rows, changes(lines.pages) | changes(loose))
    first, last = spans.start, spans.stop - 1
    announced = _above(lines, impure & ~lines.shaped(Shape.SENTENCE))[first]
    ends_page = ~_below(lines, np.ones_like(impure))[last]
    headed = _above(lines, impure & lines.shaped(Shape.HEADING))[first]
    goes = (_above(lines, impure)[first] & _below(lines, impure)[last]) | (announced & ends_page) | headed
    loose[rows] = goes & (last - first < MAX_ENCLOSED_LINES)
    return np.asarray(loose)


def _above(lines: Lines, flags: Flags) -> Flags:
    """Whether the line above, on the same page, has the flag."""
    return np.asarray(np.roll(flags, 1) & ~changes(lines.pages))


def _below(lines: Lines, flags: Flags) -> Flags:
    return np.roll(flags & ~changes(lines.pages), -1)
