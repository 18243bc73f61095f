"""A field as it is kept with a crawl's choices. Users' stores hold these records, so only add to them."""

from typing import Literal

from msgspec import Struct

Value = str | list[str]
# What holds a value: all of an element's text, one text node, or one line of an element that has several.
Unit = Literal["element", "text", "line"]


class Cut(Struct, frozen=True, omit_defaults=True):
    """How a value is cut out of a longer text."""

    before: str = ""
    skipped: int = 0  # earlier occurrences of `before`
    after: str = ""
    within: int = 0  # occurrences of `after` in the value itself
    pattern: str = ""  # of the value, where no fixed text marks one of its ends
    separator: str = ""  # between the values of a list


class Place(Struct, frozen=True, omit_defaults=True):
    """Where one example stood."""

    unit: Unit
    tag: str
    cut: Cut
    weights: dict[str, float]  # of its traits, which sum to 1: see `blocks.fields.spots`
    required: tuple[str, ...] = ()  # traits of which a value must have one
    struck: bool = False
    run: bool = False  # whether like elements that follow it are further values
    part: int = 0  # its place in a list whose values are not built alike


class SiteField(Struct, frozen=True, omit_defaults=True):
    """A named value of one site's pages."""

    site: str
    name: str
    selector: str | None = None
    places: tuple[Place, ...] = ()
    is_list: bool = False
