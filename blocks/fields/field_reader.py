"""Reads a site's fields from one page."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from blocks.fields.cuts import apply_cut, has_letters
from blocks.fields.field import Place, SiteField, Value
from blocks.fields.spots import FieldPage, Spot, is_indexed
from blocks.selectors import compile_selector, mirror_tree
from blocks.snapshot import Snapshot

MIN_SCORE = 0.3
OWN_LABEL = "label within"  # the trait of a spot whose own text has the label
_MAX_GAP_CHARACTERS = 20


class FieldReading(NamedTuple):
    score: float
    values: list[str]
    spots: list[Spot]


def read_fields(snapshot: Snapshot, fields: Sequence[SiteField]) -> dict[str, Value | None]:
    page, values = FieldPage(snapshot), dict[str, Value | None]()
    for field in fields:
        found = [value for reading in read_field(page, field) for value in reading.values]
        values[field.name] = (found if field.is_list or found[1:] else found[0]) if found else None
    return values


def read_field(page: FieldPage, field: SiteField) -> list[FieldReading]:
    """One reading for each match of its selector, or the best one for each part of its value."""
    if field.selector:
        mirror = mirror_tree(page.tree.snapshot)
        matches = set(compile_selector(field.selector)(mirror[0]) if mirror else ())
        spots = [page.spot_of(index) for index, element in enumerate(mirror) if element in matches]
        texts = [" ".join(page.text[spot.start : spot.stop].split()) for spot in spots]
        return [FieldReading(1, [text], [spot]) for text, spot in zip(texts, spots, strict=True) if text]
    best: dict[int, FieldReading] = {}
    for place in field.places:
        if (reading := read_place(page, place)) and reading.score > best.get(place.part, FieldReading(0, [], [])).score:
            best[place.part] = reading
    return list({reading.spots[0]: reading for _, reading in sorted(best.items())}.values())


def candidates(
    page: FieldPage, place: Place, among: Iterable[Spot] | None = None
) -> Iterator[tuple[Spot, frozenset[str]]]:
    """The spots that have the place's tag or its label, with their traits."""
    is_labelled = has_letters(place.cut.before)
    for spot in page.spots(place.unit) if among is None else among:
        if page.tree.elements[spot.element].tag == place.tag or (place.required and page.label(spot) in place.weights):
            if not is_labelled:
                yield spot, page.traits(spot)
            elif page.text.find(place.cut.before, spot.start, spot.stop) >= 0:
                yield spot, page.traits(spot) - {page.label(spot)} | {OWN_LABEL}


def read_place(page: FieldPage, place: Place) -> FieldReading | None:
    """The spot that is most like the place, unless it is too little like it."""
    # Traits are costly, so the spots with the place's label or path are tried first. Mostly no other could win.
    score, spot = _likest(page, place, page.spots_with(place.unit, place.weights))
    others = {trait for trait in place.weights if trait == OWN_LABEL or not is_indexed(trait)}
    could_win = round(sum([place.weights[trait] for trait in others]), 6) >= max(score, MIN_SCORE)
    if could_win and not (place.required and others.isdisjoint(place.required)):
        score, spot = _likest(page, place, page.spots(place.unit))
    if spot is None or score < MIN_SCORE:
        return None
    spots = run_from(page, place, spot) if place.run else [spot]
    values = [value for each in spots for value in apply_cut(place.cut, page.text[each.start : each.stop])]
    return FieldReading(score, values, spots) if values else None


def _likest(page: FieldPage, place: Place, spots: Iterable[Spot]) -> tuple[float, Spot | None]:
    scored = (
        (round(sum([place.weights[trait] for trait in traits.intersection(place.weights)]), 6), spot)
        for spot, traits in candidates(page, place, spots)
        if (not place.required or not traits.isdisjoint(place.required)) and page.is_struck(spot) == place.struck
    )
    return max(scored, key=itemgetter(0), default=(0.0, None))


def run_from(page: FieldPage, place: Place, first: Spot) -> list[Spot]:
    """A spot and the like ones after it, up to the next label or heading."""
    run = [first]
    for spot in page.spots(place.unit):
        if spot.start >= run[-1].stop and page.paths[spot.element] == page.paths[first.element]:
            gap = page.text[run[-1].stop : spot.start]
            if len(gap) > _MAX_GAP_CHARACTERS or (has_letters(gap) and not {":", "：", "\n"}.isdisjoint(gap)):
                break
            run.append(spot)
    return run
