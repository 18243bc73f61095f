"""What a job asks of the place that keeps its pages: a database, or the dataset of a crawl on Ray."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from blocks.stages import Choices
from store.leads import Leads
from store.location import Location
from store.stored import KnownPage, Start


class Storage(Protocol):
    @property
    def path(self) -> Location:
        """What queries read."""

    def choices(self) -> Choices: ...

    def save_choices(self, choices: Choices) -> None: ...

    def starts(self) -> list[Start]: ...

    def save_starts(self, starts: list[Start]) -> None: ...

    def known_pages(self) -> Mapping[int, KnownPage]: ...

    def leads(self, ids: list[int]) -> Mapping[int, Leads]:
        """Those of the stored pages among these."""

    def finished_runs(self) -> int: ...

    def paged_captures(self, hosts: list[str]) -> Iterator[tuple[int, Sequence[bytes]]]:
        """The id and snapshots of each page of several parts on these hosts."""

    def forget(self, ids: list[int], shortened: Mapping[int, Sequence[bytes]]) -> None:
        """Removes these pages, and leaves the `shortened` ones only the given snapshots."""

    def forgotten_ids(self) -> set[int]:
        """The pages from whose documents anything has ever been forgotten."""
