"""What a crawl reports, on the way and at the end."""

from typing import Protocol

from msgspec import Struct

from blocks.data import Status
from store.location import Location


class Progress(Protocol):
    def note(self, message: str) -> None: ...

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...


class Summary(Struct, frozen=True):
    statuses: dict[Status, int]  # of the listed pages, whichever run fetched them; the commonest first
    fetched: int  # by this run
    kept_earlier: int  # of those, the ones that left a better capture in place
    documents: int  # in the whole store
    impurities: int
    seconds: float
    db: Location
    out: Location | None
    incomplete: int = 0  # the listed pages whose documents may lack text
    may_mend: int = 0  # of those, the ones that `retry_failed` fetches again
