"""What is measured of each node."""

from msgspec import Struct


class Measure(Struct, frozen=True, gc=False):
    """The sums that a node adds to the densities, and where it stands."""

    holder: int  # the block-level element whose line or lines it fills
    lead: int  # the element that holds its longest piece of text
    length: int = 0
    punctuation: int = 0
    link_length: int = 0
    link_count: int = 0
    pieces: int = 0  # text nodes
