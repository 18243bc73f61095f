"""How a line's look differs from that of the page's own text."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from blocks.look import Look, parse_look

MIN_BODY_SHARE = 0.2  # of the page's own text, for a look to count as the body's
SIZE_RATIO = 0.9  # a font this much smaller, or as much larger, is another size to a reader
COLOR_STEP = 48  # of 255, in any channel
BACKGROUND_STEP = 6
MAX_GREY_SPREAD = 40  # between a colour's channels


class Contrast(IntEnum):
    NONE = 0
    STRESSED = 1  # bold, larger, coloured or boxed, as a promotion may be and a warning too
    MUTED = 2  # smaller, paler, italic, centred or in a footer's container: marked as no part of the text


class Body:
    """The looks in which a page's own text is set."""

    def __init__(self, lines: Iterable[tuple[str, int]]) -> None:
        """`lines` gives the stored look and the length of each line of that text."""
        lengths: dict[Look, int] = {}
        for stored, run in groupby(lines, itemgetter(0)):
            look = style(stored)
            lengths[look] = lengths.get(look, 0) + sum(map(itemgetter(1), run))
        least = min(MIN_BODY_SHARE * sum(lengths.values()), max(lengths.values(), default=0))
        self._looks = [look for look, length in lengths.items() if length >= least]

    def contrast(self, stored: str) -> Contrast:
        return min((_contrast(style(stored), look) for look in self._looks), default=Contrast.NONE)


@lru_cache(maxsize=1 << 12)
def style(stored: str) -> Look:
    """A look less its place on the page."""
    return parse_look(stored)._replace(rules=0)


def look_alike(one: str, other: str) -> bool:
    return _contrast(style(one), style(other)) == _contrast(style(other), style(one)) == Contrast.NONE


@lru_cache(maxsize=1 << 12)
def _contrast(look: Look, body: Look) -> Contrast:
    if look.container == "publisher" != body.container:
        return Contrast.MUTED
    shaded = _distance(look.background, body.background) >= BACKGROUND_STEP
    recolored = _distance(look.color, body.color) >= COLOR_STEP
    paler = recolored and _is_grey(look.color) and _legibility(look) < _legibility(body) - COLOR_STEP / 2
    if (recolored and not _is_grey(look.color)) or look.size * SIZE_RATIO >= body.size:
        return Contrast.STRESSED
    stresses = (shaded or look.borders > body.borders) + (look.weight == "bold" != body.weight)
    smaller = look.size <= SIZE_RATIO * body.size
    signs = paler + smaller + (look.slant == "italic" != body.slant) + (body.align != look.align != "start")
    # A theme's notes and quotations are often boxed and a little smaller, or boxed and italic.
    if signs > stresses:
        return Contrast.MUTED
    return Contrast.STRESSED if stresses or recolored or look.container != body.container else Contrast.NONE


def _channels(color: str) -> bytes:
    return bytes.fromhex(color[1:])


def _distance(one: str, other: str) -> int:
    """0 if either colour is unknown."""
    return max((abs(ours - theirs) for ours, theirs in zip(_channels(one), _channels(other), strict=False)), default=0)


def _is_grey(color: str) -> bool:
    return max(_channels(color)) - min(_channels(color)) <= MAX_GREY_SPREAD


def _legibility(look: Look) -> int:
    return _distance(look.color, look.background or "#ffffff")
