"""Learns the lexicons. Each site has one vote on a word, and no page's features hear its own site's vote."""

from collections.abc import Sequence

import numpy as np

from blocks.layout import Floats, Ints
from scoring.features.lexicon import Lexicon
from scoring.features.page_type import PAGE_TYPES, PROSE_TYPES
from scoring.features.structure import Bags
from scoring.training.examples import Example

_MIN_SITES = 4
_PRIOR_SITES = 8
_LENGTH_BANDS = 10

Learned = tuple[Lexicon, list[Floats]]  # and the values of each example's tokens


def _learn(examples: Sequence[Example], bags: Sequence[Bags], surprises: Sequence[Floats]) -> Learned:
    """`surprises` has, for each bag, how far each outcome lay above the usual."""
    # Pages whose references are incomplete count as one site, which has no vote.
    sites = np.unique([example.site if example.complete else "" for example in examples], return_inverse=True)[1]
    voting = np.bincount(sites, [example.complete for example in examples]) > 0
    sizes = [len(bag.tokens) for bag in bags]
    vocabulary, token_ids = np.unique(np.concatenate([bag.tokens for bag in bags]), return_inverse=True)
    votes, vote_ids = np.unique(token_ids * len(examples) + np.repeat(sites, sizes), return_inverse=True)
    by_token = np.concatenate([np.repeat(rows, bag.sizes, axis=0) for bag, rows in zip(bags, surprises, strict=True)])
    opinions = np.column_stack([np.bincount(vote_ids, column) / np.bincount(vote_ids) for column in by_token.T])
    counted = voting[votes % len(examples)]
    opinions *= counted[:, None]
    totals = np.array([np.bincount(votes // len(examples), column) for column in opinions.T], dtype=np.float64).T
    voters = np.bincount(votes // len(examples), counted)[:, None]

    def value(total: Floats, count: Floats | Ints) -> Floats:
        return np.asarray(total / (count + _PRIOR_SITES) * (count >= _MIN_SITES))

    known = voters[:, 0] >= _MIN_SITES
    lexicon = Lexicon(vocabulary[known], value(totals, voters)[known].astype(np.float16))
    unheard = value(totals[token_ids] - opinions[vote_ids], voters[token_ids] - counted[vote_ids, None])
    return lexicon, np.split(unheard, np.cumsum(sizes)[:-1])


def _by_kind_of_page(example: Example, surprises: Floats) -> Floats:
    """A reply is content in a forum, and a price in a shop: so there is a column for each, beside the general one."""
    prose, forum = example.page_type in PROSE_TYPES, example.page_type == "forum"
    return np.asarray(surprises[:, None] * [1, forum, not prose and not forum])


def learn_words(examples: Sequence[Example]) -> Learned:
    """A word's worth is what it adds to the knowledge that long lines are content more often."""
    bands = [np.log2(e.features.structure.lengths + 1).astype(np.intp).clip(0, _LENGTH_BANDS - 1) for e in examples]
    every, labels = np.concatenate(bands), np.concatenate([example.labels for example in examples])
    usual = np.bincount(every, labels, _LENGTH_BANDS) / np.maximum(np.bincount(every, None, _LENGTH_BANDS), 1)
    surprises = [_by_kind_of_page(e, e.labels - usual[band]) for e, band in zip(examples, bands, strict=True)]
    return _learn(examples, [example.features.words for example in examples], surprises)


def learn_names(examples: Sequence[Example]) -> Learned:
    structures = [example.features.structure for example in examples]
    shares = [
        s.below(e.labels * s.lengths) / (s.below(s.lengths) + 1) for e, s in zip(examples, structures, strict=True)
    ]
    usual = np.concatenate(shares).mean()
    surprises = [_by_kind_of_page(example, share - usual) for example, share in zip(examples, shares, strict=True)]
    return _learn(examples, [structure.names for structure in structures], surprises)


def learn_types(examples: Sequence[Example]) -> Learned:
    types = np.eye(len(PAGE_TYPES))[[PAGE_TYPES.index(example.page_type) for example in examples]]
    bags = [example.features.typical for example in examples]
    return _learn(examples, bags, [np.tile(row, (3, 1)) for row in types - types.mean(axis=0)])
