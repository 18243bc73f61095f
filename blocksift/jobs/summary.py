"""What a crawl reports, on the way and at the end."""

from typing import Protocol

from msgspec import Struct

from blocks.stages import Status
from store.location import Location


class Progress(Protocol):
    def note(self, message: str) -> None: ...

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...

    def resize(self, total: int) -> None: ...


class Unfollowed(Struct, frozen=True):
    """How many URLs in scope were found and not fetched, by the reason."""

    max_pages: int = 0
    depth: int = 0
    traps: int = 0
    actions: int = 0
    action_urls: tuple[str, ...] = ()
    junk: int = 0  # of kinds whose pages proved to be copies or utilities
    junk_examples: tuple[str, ...] = ()  # one of each kind


class Changes(Struct, frozen=True):
    """What a refresh found, in pages. One that could not be read this time is in none of the counts."""

    added: int
    changed: int
    unchanged: int
    gone: int


class Summary(Struct, frozen=True):
    statuses: dict[Status, int]  # of the listed and followed pages, whichever run fetched them; the commonest first
    fetched: int  # by this run
    kept_earlier: int  # of those, the ones that left a better capture in place
    documents: int  # in the whole store
    impurities: int
    seconds: float
    db: Location
    out: Location | None
    incomplete: int = 0  # the listed pages whose documents may lack text
    may_mend: int = 0  # of those, the ones that `retry_failed` fetches again
    unfollowed: Unfollowed = Unfollowed()
    could_follow: int = 0  # after a crawl of one page, the other pages of its site that it links to
    changes: Changes | None = None  # after a refresh
    stale: dict[str, int] = {}  # of the `ok` pages, those that their latest fetch could not confirm, by the cause
    skipped: dict[str, int] = {}  # of the store's documents, those that are no content pages, by their `skip_reason`

    @property
    def confirmed_nothing(self) -> bool:
        """Whether this was a refresh that failed for every stored document."""
        found = self.changes
        return bool(found and self.stale and not (found.changed or found.unchanged or found.gone))
