"""The method, impurity mode and selectors that stay with a database."""

from typing import cast

import msgspec

from blocks.stages import Choices, ImpurityMode
from store.database.connections import Connection, read_setting

CHOICES_KEY = "choices"
LEARNER_KEY = "learner"  # the release and the impurity mode of the last site pass


def stored_choices(connection: Connection) -> Choices:
    return msgspec.json.decode(read_setting(connection, CHOICES_KEY) or "{}", type=Choices)


def learned_mode(connection: Connection) -> ImpurityMode:
    """The mode in which the stored impurities were learned."""
    learner = read_setting(connection, LEARNER_KEY)
    return cast(ImpurityMode, learner.split()[-1]) if learner else Choices().impurity


def decided_with(basis: str | None, impurity: ImpurityMode) -> Choices:
    """The choices behind a page's rows, from its `Basis.choices`, which leaves out the impurity mode."""
    if not basis:
        return Choices(impurity=impurity)
    _, method, keep, drop, *_ = msgspec.json.decode(basis)
    return Choices(method, impurity, tuple(keep), tuple(drop))
