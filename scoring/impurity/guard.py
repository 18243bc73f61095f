"""The guarded mode: a repeat is an impurity only if most of its pages show that it is about the publisher."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from blocks.digest import digest
from blocks.lessons import ENCLOSED
from scoring.impurity.evidence import ORNAMENT_PAGES, find_evidence
from scoring.impurity.outline import Outline
from scoring.impurity.sheet import Evidence, Repeat

# The pages needed where the only evidence is a look or an image. On a larger site, chance repeats more.
MIN_PAGES, MAX_PAGES, SITE_PAGES_PER_PAGE = 2, 10, 20
MIN_IMAGE_PAGES, FEW_PAGES = 3, 4

_DIGITS = re.compile(r"\d+")


class Votes(Struct, frozen=True):
    """Numbers of distinct pages, by the key of a repeat."""

    seen: dict[int, int]
    against: dict[int, dict[Evidence, int]]


def vote(pages: Iterable[tuple[Outline, dict[int, Repeat]]]) -> Votes:
    """Each page comes with its repeats, by their place."""
    seen: Counter[int] = Counter()
    against: defaultdict[int, Counter[Evidence]] = defaultdict(Counter)
    for page, places in pages:
        seen.update({page.keys[index] for index in places})
        found = {page.keys[index]: evidence for index, evidence in find_evidence(page, places).items()}
        for key, evidence in found.items():
            if evidence != "enclosed":
                against[key][evidence] += 1
    return Votes(dict(seen), {key: dict(kinds) for key, kinds in against.items()})


def convict(all_votes: Iterable[Votes], site_pages: int) -> dict[int, Evidence]:
    """The repeats that have evidence against them on enough pages, and on at least half of those that have them."""
    seen: Counter[int] = Counter()
    against: defaultdict[int, Counter[Evidence]] = defaultdict(Counter)
    for votes in all_votes:
        seen.update(votes.seen)
        for key, counts in votes.against.items():
            against[key].update(counts)
    needed = min(max(site_pages // SITE_PAGES_PER_PAGE, MIN_PAGES), MAX_PAGES)
    convicted: dict[int, Evidence] = {}
    for key, kinds in against.items():
        evidence = max(sorted(kinds), key=lambda kind: kinds[kind])
        # Two articles on one subject often share a picture.
        least = {"look": needed, "image": max(needed, MIN_IMAGE_PAGES) if site_pages > FEW_PAGES else needed}
        if 2 * kinds.total() >= seen[key] and kinds.total() >= least.get(evidence, MIN_PAGES):
            convicted[key] = evidence
    return convicted


def sweep(page: Outline, impurities: dict[int, Repeat]) -> dict[int, int]:
    """Node id -> its key, or ENCLOSED. The evidence must be on this page too, whatever other pages showed."""
    return {
        page.node_ids[index]: ENCLOSED if evidence == "enclosed" else page.keys[index]
        for index, evidence in sorted(find_evidence(page, impurities).items())
    }


def bearing(repeat: Repeat) -> int:
    """A digest of all that `find_evidence` can tell of a repeat. A further page or edition seldom changes it."""
    body = "" if repeat.is_plea else _DIGITS.sub("0", repeat.text)
    return digest(replace(repeat, text=body, pages=min(repeat.pages, ORNAMENT_PAGES), last_turn=0))
