"""The method, impurity mode and selectors that stay with a database."""

from typing import cast

import msgspec

from blocks.stages import Choices, ImpurityMode
from store.database.connections import Connection, read_setting, statement

CHOICES_KEY = "choices"
LEARNER_KEY = "learner"  # the release and the impurity mode of the last site pass


def stored_choices(connection: Connection) -> Choices:
    """Schema 1 recorded a run's choices only at its end. Those of an interrupted run are in the rows that it wrote."""
    if saved := read_setting(connection, CHOICES_KEY):
        return msgspec.json.decode(saved, type=Choices)
    [(basis, last_run)] = connection.execute(statement("last_choices")).fetchall()
    if basis:
        return decided_with(basis, learned_mode(connection))
    return msgspec.json.decode(last_run or "{}", type=Choices)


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
