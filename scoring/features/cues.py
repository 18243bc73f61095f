"""Words that mark a kind of boilerplate, in several languages. The model learns how much each kind counts.

The learned lexicon knows a word only once several training sites have used it, which leaves out most languages.
"""

import numpy as np

from blocks.layout import Ints
from blocks.phrases import topic_lists
from scoring.features.columns import Columns, window
from scoring.features.structure import Bags, Structure
from scoring.features.text_features import words_of

_CUES = topic_lists("cues")  # the model has a column for each list, in this order
_HASHED = [words_of(" ".join(words)) for words in _CUES.values()]
_TOKENS = np.unique(np.concatenate(_HASHED))
_KINDS = np.column_stack([np.isin(_TOKENS, hashed) for hashed in _HASHED])  # token x kind of cue

_BRANCH_CUES = ("offer", "legal", "comment", "related")

CUE_COLUMNS = tuple(f"wording.{cue}_cue" for cue in _CUES)


def cue_columns(structure: Structure, words: Bags, headings: Ints, opening: int) -> Columns:
    """How much of each node, of its heading and of its surroundings is made of each kind of cue.

    `opening` is the node that the page's text most likely begins with.
    """
    places = np.minimum(np.searchsorted(_TOKENS, words.tokens), len(_TOKENS) - 1)
    found = np.flatnonzero(_TOKENS[places] == words.tokens)
    owners = np.repeat(np.arange(len(words.sizes)), words.sizes)[found]
    counts = np.zeros((len(words.sizes), len(_CUES)))
    np.add.at(counts, owners, _KINDS[places[found]])
    shares = dict(zip(_CUES, (counts / np.sqrt(words.sizes + 1)[:, None]).T, strict=True))
    # A node's branch is its highest ancestor that does not hold the opening: a box in the text, or a section after it.
    spine = structure.above(structure.elements[opening])
    branch = structure.nearest(spine[structure.parents] & ~spine)
    branch = np.where(branch > 0, branch, len(spine) + np.arange(len(branch)))
    branch_words, branch_nodes = np.bincount(branch, words.sizes)[branch], np.bincount(branch)[branch]
    in_branch = {
        cue: np.bincount(branch, own)[branch] / np.sqrt(branch_words + 10) * (np.arange(len(branch)) != opening)
        for cue, own in zip(_CUES, counts.T, strict=True)
        if cue in _BRANCH_CUES
    }
    return {
        **{f"wording.branch_{cue}": values for cue, values in in_branch.items()},
        "wording.branch_notice": (in_branch["offer"] + in_branch["legal"]) / np.log2(branch_nodes + 7),
        "wording.opening_notice": shares["offer"][opening] + shares["legal"][opening],
        "container.opening_branch_nodes": branch_nodes,
        **dict(zip(CUE_COLUMNS, shares.values(), strict=True)),
        **{f"wording.heading_{cue}": shares[cue][headings] for cue in ("related", "comment", "offer", "legal")},
        **{f"wording.up0_{cue}": structure.means(shares[cue])[0] for cue in ("offer", "legal")},
        "wording.offers_around": window(shares["offer"], 3, 3),
        "wording.comments_around": window(shares["comment"], 6, 6),
    }
