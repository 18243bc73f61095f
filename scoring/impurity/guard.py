"""The guarded mode: a repeat is an impurity only if most of its pages show that it is about the publisher."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from blocks.lessons import ENCLOSED
from scoring.impurity.evidence import find_evidence
from scoring.impurity.outline import Outline
from scoring.impurity.sheet import Evidence, Repeat, marked

# The pages needed where the only evidence is a look or an image. On a larger site, chance repeats more.
MIN_PAGES, MAX_PAGES, SITE_PAGES_PER_PAGE = 2, 10, 20
MIN_IMAGE_PAGES, FEW_PAGES = 3, 4


def convict(outlines: Iterable[Outline], repeats: Mapping[int, Repeat], site_pages: int) -> dict[int, Evidence]:
    """The repeats that have evidence against them on enough pages, and on at least half of those that have them."""
    seen: Counter[int] = Counter()
    votes: defaultdict[int, Counter[Evidence]] = defaultdict(Counter)
    turns = set()
    for page in outlines:
        if page.turn in turns:
            continue
        turns.add(page.turn)
        places = marked(page, repeats)
        seen.update({page.keys[index] for index in places})
        found = find_evidence(page, places)
        against = {page.keys[index]: evidence for index, evidence in found.items()}
        for key, evidence in against.items():
            if evidence != "enclosed":
                votes[key][evidence] += 1
    needed = min(max(site_pages // SITE_PAGES_PER_PAGE, MIN_PAGES), MAX_PAGES)
    convicted: dict[int, Evidence] = {}
    for key, kinds in votes.items():
        evidence = max(sorted(kinds), key=lambda kind: kinds[kind])
        # Two articles on one subject often share a picture.
        least = {"look": needed, "image": max(needed, MIN_IMAGE_PAGES) if site_pages > FEW_PAGES else needed}
        if 2 * kinds.total() >= seen[key] and kinds.total() >= least.get(evidence, MIN_PAGES):
            convicted[key] = evidence
    return convicted


def sweep(page: Outline, impurities: Mapping[int, Repeat]) -> dict[int, int]:
    """Node id -> its key, or ENCLOSED. The evidence must be on this page too, whatever other pages showed."""
    found = find_evidence(page, marked(page, impurities))
    return {
        page.node_ids[index]: ENCLOSED if evidence == "enclosed" else page.keys[index]
        for index, evidence in sorted(found.items())
    }
