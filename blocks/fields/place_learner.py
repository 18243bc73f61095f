"""Learns where a field stands, from its values on a page or two and from what the site's other pages have in common.

Each occurrence of an example is a possible place. Its traits are weighed by how well each singles out one spot on the
other pages. The place that also gives the other examples, and agrees most with the other places, is kept.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from blocks.fields.cuts import COMMON, apply_cut, has_letters, learn_cut
from blocks.fields.field import Cut, Place, SiteField, Unit
from blocks.fields.field_reader import OWN_LABEL, candidates, read_field, read_place, run_from
from blocks.fields.spots import FieldPage, Spot
from blocks.text import CJK

# How much each kind of trait can count.
_KIND_WEIGHTS = {"path": 3.0, "label": 2.5, "order": 1.0, "beside": 0.7, "shape": 0.7, "look": 0.7}
_MAX_OCCURRENCES = 12
_MAX_PEERS = 20
_SAME_TEMPLATE = 0.3  # the share of their paths that two pages have in common
_LABEL_PAGES = 3  # words that stand before a value on this many pages are a label
_SINGLES_OUT = 0.85
_MAX_SEPARATOR = 3
_FULLY_USED = 3  # examples; each further one is used only if it is read wrongly
_OWN_TEMPLATE_SCORE = 0.6


class FieldExample(NamedTuple):
    page: FieldPage
    values: list[str]


def learn_field(old: SiteField, examples: Sequence[FieldExample], others: Sequence[FieldPage]) -> SiteField | None:
    """None if no example can be found. What `old` has learned for other templates stays."""
    readings = ((place, [read_place(each.page, place) for each in examples]) for place in old.places)
    kept = [place for place, found in readings if all(each.score < _OWN_TEMPLATE_SCORE for each in found if each)]
    is_list = any(example.values[1:] for example in examples) or (old.is_list and bool(kept))
    places = _learn_places(examples, others, is_list)
    return SiteField(old.site, old.name, None, (*places, *kept), is_list) if places else None


def _learn_places(examples: Sequence[FieldExample], others: Sequence[FieldPage], is_list: bool) -> list[Place]:
    places: list[Place] = []
    for number, example in enumerate(examples):
        if number >= _FULLY_USED:
            readings = read_field(example.page, SiteField("", "", None, tuple(places)))
            if _forms([value for each in readings for value in each.values]) == _forms(example.values):
                continue
        rest = [each for each in examples if each is not example][:_MAX_PEERS]
        peers = _peers(example.page, [*(each.page for each in rest), *others])
        if together := list(islice(_places(example, example.values, peers, is_list), _MAX_OCCURRENCES)):
            places.append(_best(together, rest, peers))
            continue
        for part, value in enumerate(example.values if example.values[1:] else ()):
            if apart := list(islice(_places(example, [value], peers, False), _MAX_OCCURRENCES)):
                same_part = [each._replace(values=each.values[part : part + 1]) for each in rest]
                places.append(replace(_best(apart, same_part, peers), part=part))
    return places


def occurrences(page: FieldPage, value: str) -> list[tuple[int, int]]:
    """Where the page shows a value. Spaces may differ; case and punctuation only if it is nowhere as written."""
    signs = "".join(value.split())
    exact = r"\s*".join(map(re.escape, signs))
    loose = r"[\W_]{0,4}".join(re.escape(sign) for sign in signs if sign.isalnum())
    for pattern, flags in ((exact, re.NOFLAG), (exact, re.IGNORECASE), (loose, re.IGNORECASE)):
        spans = [found.span() for found in re.finditer(pattern, page.text, flags)] if pattern else []
        if whole := [span for span in spans if all(_is_boundary(page, at) for at in span)]:
            return whole
    return []


def _is_boundary(page: FieldPage, at: int) -> bool:
    """Whether no word or number goes on across a place."""
    inside = re.compile(rf"(?<=\d)[.,]?\d|(?<=\d[.,])\d|(?<=[^\W\d_{CJK}])[^\W\d_{CJK}]").match(page.text, at)
    return not inside or page.piece_stop(at - 1) == at


def _peers(page: FieldPage, others: Sequence[FieldPage]) -> list[FieldPage]:
    """The pages of the same template. Others can share its menus, so the most alike are taken."""
    own = set(page.paths)
    shared = {other: len(own.intersection(other.paths)) for other in others if other is not page}
    alike = [other for other, count in shared.items() if count >= _SAME_TEMPLATE * len(own)]
    return sorted(alike, key=lambda other: -shared[other])[:_MAX_PEERS]


def _places(example: FieldExample, values: list[str], peers: list[FieldPage], is_list: bool) -> Iterator[Place]:
    """A place for each occurrence from which all the values can be read. Those that fill their spot come first."""
    page, found = example.page, []
    for start, stop in occurrences(page, values[0])[: 10 * _MAX_OCCURRENCES]:
        separator = ""
        if values[1:] and (listed := _listed_after(page, stop, values[1:])):
            stop, separator = listed
        unit, spot = _spot_around(page, start, stop)
        found.append((spot.stop - spot.start - stop + start, start, stop, unit, spot, separator))
    for _, start, stop, unit, spot, separator in sorted(found):
        cut = replace(_cut(page, unit, spot, start, stop, peers), separator=separator)
        tag = page.tree.elements[spot.element].tag
        place = Place(unit, tag, cut, {}, struck=page.is_struck(spot), run=is_list and not separator)
        spots = run_from(page, place, spot) if place.run else [spot]
        read = [value for each in spots for value in apply_cut(cut, page.text[each.start : each.stop])]
        if _forms(read) == _forms(values):
            yield _weighed(place, page, spot, peers)
        elif place.run and _forms(read[: len(values)]) == _forms(values) and not values[1:]:
            yield _weighed(replace(place, run=False), page, spot, peers)


def _listed_after(page: FieldPage, stop: int, values: list[str]) -> tuple[int, str] | None:
    """The end of a list that one text node has, and its separator."""
    rest = "".join(rf"(\W{{1,{_MAX_SEPARATOR}}}){re.escape(value)}" for value in values)
    found = re.compile(rest).match(page.text, stop, page.piece_stop(stop - 1))
    return (found.end(), found[1].strip() or " ") if found else None


def _spot_around(page: FieldPage, start: int, stop: int) -> tuple[Unit, Spot]:
    """The smallest spot, and of equals the element."""
    options: list[tuple[Unit, Spot]] = [("element", page.spot_of(page.holder(start, stop)))]
    for unit in ("text", "line"):
        options += [(unit, spot) for spot in page.spots(unit) if spot.start <= start and stop <= spot.stop]
    return min(options, key=lambda option: option[1].stop - option[1].start)


def _cut(page: FieldPage, unit: Unit, spot: Spot, start: int, stop: int, peers: list[FieldPage]) -> Cut:
    path = page.paths[spot.element]
    elsewhere = [
        "\n".join(peer.text[each.start : each.stop] for each in peer.spots(unit) if peer.paths[each.element] == path)
        for peer in peers
    ]
    return learn_cut(page.text[spot.start : start], page.text[start:stop], page.text[stop : spot.stop], elsewhere)


def _weighed(place: Place, page: FieldPage, spot: Spot, peers: list[FieldPage]) -> Place:
    """A trait counts by how many pages have it, and by how few spots of a page do."""
    own = dict(candidates(page, place)).get(spot, frozenset())
    counts = [Counter(t for _, traits in candidates(each, place) for t in traits & own) for each in (page, *peers)]
    has_colon = OWN_LABEL in own or not set(":：").isdisjoint(page.text[max(spot.start - 3, 0) : spot.start + 1])
    sharpness, merit = {}, {}
    for trait in own:
        having = [count[trait] for count in counts if trait in count]
        sharpness[trait] = sum(1 / number for number in having) / len(having)
        share = (len(having) - 1) / len(peers) if peers else 1.0
        if trait.startswith("label"):  # an optional field's label is on few pages
            share = 1.0 if has_colon or len(having) >= _LABEL_PAGES else min(share / COMMON, 1.0)
        merit[trait] = sharpness[trait] ** 0.5 * share
    by_kind = defaultdict(list)
    for trait in sorted(own):
        by_kind[trait.partition(" ")[0]].append(trait)
    weights: dict[str, float] = {}
    for kind, traits in by_kind.items():
        best, total = max(merit[trait] for trait in traits), sum(merit[trait] ** 2 for trait in traits)
        weights |= {trait: _KIND_WEIGHTS[kind] * best * merit[trait] ** 2 / total for trait in traits if total}
    total = sum(weights.values())
    weights = {trait: share for trait, weight in weights.items() if (share := round(weight / total, 3))}
    # A value that only its label tells from its neighbours must have that label.
    label = page.label(spot)
    required: tuple[str, ...] = ()
    if label in own and page.has_label(spot) and has_letters(label[6:]) and merit[label] >= _SINGLES_OUT**2:
        required = (
            label,
            *(trait for trait in by_kind["path"] if sharpness[trait] >= _SINGLES_OUT and trait in weights),
        )
    return replace(place, weights=weights, required=required)


def _best(places: list[Place], examples: Sequence[FieldExample], peers: list[FieldPage]) -> Place:
    def values(page: FieldPage, place: Place) -> tuple[tuple[str, ...], float]:
        reading = read_place(page, place)
        return (_forms(reading.values), reading.score) if reading else ((), 0)

    if len(places) == 1:
        return places[0]
    readings = [[values(peer, place) for peer in peers] for place in places]
    votes = [Counter(found for found, _ in each if found) for each in zip(*readings, strict=True)]

    def merit(at: int) -> tuple[int, float]:
        right = sum(values(each.page, places[at])[0] == _forms(each.values) for each in examples)
        sure = sum(score for _, score in readings[at])
        agreed = sum(vote[found] / vote.total() for (found, _), vote in zip(readings[at], votes, strict=True) if found)
        varied = len({found for found, _ in readings[at]}) > 1  # a menu has the same words on every page
        cut = places[at].cut
        return right, (sure + agreed + 1) * (1 + varied) * (0.7 if cut.pattern else 0.9 if cut.after else 1)

    return places[max(range(len(places)), key=merit)]


def _forms(values: Sequence[str]) -> tuple[str, ...]:
    return tuple("".join(filter(str.isalnum, unicodedata.normalize("NFKC", value).casefold())) for value in values)
