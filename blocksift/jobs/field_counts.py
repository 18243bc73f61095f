"""On how many pages each field is found."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from blocks.fields.field import SiteField
from blocksift.messages import counted, printable
from store.database.field_queries import PagesByField, pages_by_field
from store.location import Location


class FieldCount(NamedTuple):
    """A site's field, found on `found` of the site's `pages`."""

    site: str
    name: str
    selector: str | None  # None if it was learned from examples
    found: int
    pages: int

    def __str__(self) -> str:
        name = f"{self.name} ({self.selector})" if self.selector else self.name
        return printable(f"{self.site}: {name} is on {self.found:,} of {counted(self.pages, 'page')}")


def count_fields(path: Location, fields: Sequence[SiteField]) -> list[FieldCount]:
    pages = pages_by_field(path) if fields else {}
    sizes = (list(map(len, pages.get((field.site, field.name), ((), ())))) for field in fields)
    return [FieldCount(f.site, f.name, f.selector, size[0], sum(size)) for f, size in zip(fields, sizes, strict=True)]


def lost_fields(before: PagesByField, path: Location) -> Iterator[str]:
    """Remarks on the fields that have gone from pages that had them, as they do when a site changes its template."""
    after = pages_by_field(path) if before else {}
    for site, name in sorted(before.keys() & after.keys()):
        had = before[site, name][0]
        if lost := len(had & after[site, name][1]):
            yield printable(
                f"{site}: {name} is no longer found on {lost:,} of the {counted(len(had), 'page')} that had it. "
                "If the site has changed, give `blocksift fields learn` a new example."
            )
