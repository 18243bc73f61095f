"""The regions that each node is judged with: those that hold it, those next to it, and the nodes that are like it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Flags, Floats
from scoring.features.columns import Matrix
from scoring.features.page_features import Features

# A way to group the nodes, how many groups further on the node looks, and the family of evidence that it finds there.
VIEWS = (
    ("node", -1, "container"),
    ("node", 1, "container"),
    ("parent", 0, "container"),
    ("path", 0, "repeats"),
    ("block", -1, "container"),
    ("block", 1, "container"),
    ("grandparent", 0, "container"),
    ("page", 0, "page"),
    ("section", 0, "container"),
    ("look", 0, "font"),
    ("record", 0, "repeats"),
    ("outer", 0, "container"),
)
_STEPS = np.array([step for _, step, _ in VIEWS])
_LEAST_SAY = 0.2  # of a node that the survey thinks little of


@dataclass(frozen=True, slots=True)
class Neighbours:
    """Each array is row x view. Groups are numbered across all views, and group 0 is empty."""

    members: NDArray[np.int32]  # the group that the row belongs to
    shares: Matrix  # its weight in that group's mean
    seen: NDArray[np.int32]  # the group that it looks at
    groups: int


def find_neighbours(features: Features, survey: Floats, rows: Flags) -> Neighbours:
    """Of the nodes in `rows`, among themselves."""
    structure, regions, index = features.structure, features.regions, np.arange(len(rows))
    groupings = {
        "node": index,
        "parent": structure.ancestors[0],
        "grandparent": structure.ancestors[1],
        "outer": structure.ancestors[2],
        "page": index * 0,
        "section": index - features["order.from_heading"],
        "block": regions.blocks,
        "record": np.where(regions.runs > 0, regions.records, len(regions.starts) + regions.blocks),
        "path": structure.paths,
        "look": features["id.look"],
    }
    keys = np.array([groupings[name] for name, _, _ in VIEWS], dtype=np.intp).T[rows]
    span = keys.max(initial=0) + 1
    distinct, members = np.unique(keys + span * np.arange(len(VIEWS)), return_inverse=True)
    members = members.reshape(keys.shape) + 1
    views = np.concatenate([[-1], distinct // span, [-1]])
    seen = np.where(views[members + _STEPS] == views[members], members + _STEPS, 0)
    says = (np.sqrt(structure.lengths) * (survey + _LEAST_SAY))[rows]
    shares = says[:, None] / np.bincount(members.ravel(), says.repeat(len(VIEWS)))[members]
    return Neighbours(members.astype(np.int32), shares.astype(np.float32), seen.astype(np.int32), len(distinct) + 1)
