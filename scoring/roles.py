"""Names what each node is, from the model's choice and from what the markup hints."""

import numpy as np

from blocks.layout import Flags, Floats
from blocks.stages import Role
from scoring.features.hints import HINTS
from scoring.features.page_features import Features

_BYLINE_LENGTH = 160
_BYLINE_REACH = 6
_LOCAL_SHARE = 0.6
_LABEL_LENGTH = 20


def read_roles(features: Features, scores: Floats) -> list[Role]:
    structure = features.structure

    def has(*hints: str) -> Flags:
        return structure.has(*hints, under=_LOCAL_SHARE)

    index, lengths = np.arange(len(scores)), structure.lengths
    content = scores > 0.5
    linked = (features["links.density"] > 0.5) | ((lengths == 0) & (features["links.count"] > 0))
    short = (lengths > 0) & (lengths < _BYLINE_LENGTH)
    dated = (features["wording.dated"] > 0) & (lengths < _BYLINE_LENGTH / 2)
    near_title = (features.title >= 0) & (np.abs(index - features.title) <= _BYLINE_REACH)
    after_content = index > (np.flatnonzero(content)[0] if content.any() else -1)
    in_comments = structure.has("comment", under=0.98) & after_content & ~structure.has("<nav>", "related", under=0.1)
    # Names, dates, buttons and the reply form stand around each comment's own words.
    trimming = structure.has(
        "byline", "signature", "share", "signup", "<form>", "<button>", "<time>", "<footer>", under=0.05
    )
    said = (lengths > 0) & ~linked & ~dated & (features["tags.level"] == 0) & ~(trimming & short)
    comments = in_comments & said & ~has("<form>")
    conditions: list[tuple[Role, Flags]] = [
        ("title", index == features.title),
        ("content", content),
        ("dialog", structure.has("<dialog>") | has("dialog")),
        ("comment", comments & ~_heads_comments(features, comments)),
        ("byline", short & (in_comments | near_title) & (dated | has("byline")) & ~has("navigation", "<nav>")),
        ("advert", structure.has("advert", under=0.2)),
        ("related", has("related") & ~has("<nav>")),
        ("footer", has("footer", "<footer>") & after_content),
        ("related", linked & (lengths > 30) & after_content & ~has("<nav>", "navigation")),
        ("navigation", linked | has("navigation", "<nav>")),
        ("other", index >= 0),
    ]
    chosen = np.argmax([condition for _, condition in conditions], axis=0)
    return [conditions[number][0] for number in chosen.tolist()]


def _heads_comments(features: Features, comments: Flags) -> Flags:
    """Short labels, such as a count or a sort order, that stand in the comment section before its first comment."""
    structure = features.structure
    heads = np.zeros_like(comments)
    said = np.flatnonzero(comments)
    if len(said):
        holders = structure.nearest(structure.marked("comment"))[said]
        first = int(np.argmax(holders != holders[0]))
        if structure.within(holders[0])[said].all():
            heads[said[:first]] = structure.lengths[said[:first]] < _LABEL_LENGTH
    return heads


def comment_ranges(features: Features, roles: list[Role]) -> list[tuple[int, int]]:
    """Each reader comment as a range of nodes: neighbours that the same comment element holds."""
    holders = features.structure.hints[:, HINTS.index("comment")].tolist()
    parents = features.structure.ancestors[0].tolist()
    ranges: list[tuple[int, int]] = []
    for index, role in enumerate(roles):
        if role != "comment":
            continue
        if (
            ranges
            and ranges[-1][1] == index
            and (holders[index], parents[index]) == (holders[index - 1], parents[index - 1])
        ):
            ranges[-1] = (ranges[-1][0], index + 1)
        else:
            ranges.append((index, index + 1))
    return ranges
