"""Paged articles: joins the analyses of their parts, and finds the listed pages that another document holds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import xxhash
from msgspec import Struct
from msgspec.structs import replace

from blocks.incomplete import joined, reason
from blocks.metadata.continuation import continues, is_thread, part_key
from blocks.stages import Analysis, Metadata, Outcome, Status

REPEATED_OPENING = "repeats the opening of the article's first part"


class PartFacts(Struct, frozen=True):
    """What must be known of a page's outcome to follow an article from part to part."""

    status: Status
    metadata: Metadata = Metadata()
    thread: bool = False
    body_hash: int = 0


def part_facts(outcome: Outcome) -> PartFacts:
    if not (outcome.document and outcome.analysis):
        return PartFacts(outcome.status)
    body_hash = xxhash.xxh3_64_intdigest(outcome.document.markdown.encode())
    return PartFacts(outcome.status, outcome.analysis.metadata, is_thread(outcome.analysis), body_hash)


def failed_part(number: int, status: Status) -> str:
    return reason("part", f"part {number} could not be read ({status})")


def join_parts(parts: Sequence[Analysis]) -> Analysis:
    """Stacks each part under the one before, up to one that is a wall, an error or another article."""
    whole = first = parts[0]
    for number, part in enumerate(parts[1:], 2):
        if part.status != "ok":
            return replace(whole, incomplete=joined(whole.incomplete, failed_part(number, part.status)))
        thread = is_thread(first) or is_thread(part)
        if not continues(first.metadata, part.metadata, thread=thread):
            break
        whole = _append(whole, part if thread else _without_repeated_opening(part, first))
    return whole


def _without_repeated_opening(part: Analysis, first: Analysis) -> Analysis:
    """Many sites show the summary and the lead picture above every part. A repeat within the running text stays."""
    shared = 0
    ours, theirs = _content(part), _content(first)
    while shared < min(len(ours), len(theirs)) and part.nodes[ours[shared]].hash == first.nodes[theirs[shared]].hash:
        shared += 1
    if shared == len(ours):
        return part
    body_start = next(block.start for block in part.blocks if block.start <= ours[shared] < block.stop)
    repeated = {index for index in ours[:shared] if index < body_start}
    scores = {
        method: [0.0 if index in repeated else score for index, score in enumerate(values)]
        for method, values in part.scores.nodes.items()
    }
    reasons = [REPEATED_OPENING if index in repeated else text for index, text in enumerate(part.scores.reasons)]
    return replace(part, scores=replace(part.scores, nodes=scores, reasons=reasons))


def _content(analysis: Analysis) -> list[int]:
    return [index for index, role in enumerate(analysis.scores.roles) if role == "content"]


def _append(whole: Analysis, part: Analysis) -> Analysis:
    count, top = len(whole.nodes), whole.size[1]
    # Lists and quotations are told apart by element index, which starts again in each part.
    apart = len(whole.parts) << 24

    def lowered(box: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
        return box[0], box[1] + top, box[2], box[3]

    nodes = [
        replace(
            node, box=lowered(node.box), nesting=tuple(replace(n, container=n.container + apart) for n in node.nesting)
        )
        for node in part.nodes
    ]
    blocks = [replace(b, start=b.start + count, stop=b.stop + count, box=lowered(b.box)) for b in part.blocks]
    # An article's reader comments are often shown under each of its parts.
    seen = {_hashes(whole, *span) for span in whole.scores.comments}
    comments = [(a + count, b + count) for a, b in part.scores.comments if _hashes(part, a, b) not in seen]
    return replace(
        whole,
        metadata=replace(whole.metadata, next_page=part.metadata.next_page),
        size=(max(whole.size[0], part.size[0]), top + part.size[1]),
        nodes=whole.nodes + nodes,
        blocks=whole.blocks + blocks,
        parts=[*whole.parts, replace(part.parts[0], start=count)],
        incomplete=joined(whole.incomplete, part.incomplete),
        records=whole.records.followed_by(part.records, count, top),
        scores=replace(
            whole.scores,
            nodes={method: earlier + part.scores.nodes[method] for method, earlier in whole.scores.nodes.items()},
            roles=whole.scores.roles + part.scores.roles,
            reasons=whole.scores.reasons + part.scores.reasons,
            confidence=min(whole.scores.confidence, part.scores.confidence),
            comments=whole.scores.comments + comments,
        ),
    )


def _hashes(analysis: Analysis, start: int, stop: int) -> tuple[int, ...]:
    return tuple(node.hash for node in analysis.nodes[start:stop])


def find_holders(part_urls: dict[str, list[str]]) -> dict[str, str]:
    """Given the addresses of each page's parts, finds the pages that need no document, each with the one that holds it.

    A page keeps its document if that has a part which no other has, so no text is lost. The result does not depend on
    the order of the pages.
    """
    parts = {url: list(map(part_key, urls)) for url, urls in part_urls.items()}
    numbers = dict(_part_numbers(parts.values()))
    pages = sorted(parts, key=lambda url: (numbers.get(parts[url][0], 0), -len(parts[url]), len(url), url))
    holder_of: dict[str, str] = {}
    later = []
    for url in pages:
        if parts[url][0] in holder_of:
            later.append(url)
        elif len(parts[url]) > 1 or parts[url][0] in numbers:
            holder_of |= {key: url for key in parts[url] if key not in holder_of}
    held = {}
    for url in reversed(later):
        if all(key in holder_of for key in parts[url]):
            held[url] = holder_of[parts[url][0]]
        holder_of |= {key: url for key in parts[url] if key not in holder_of}
    return held


def _part_numbers(articles: Iterable[list[str]]) -> Iterator[tuple[str, int]]:
    """Each part's place in its article, counted from the earliest part that is known."""
    following = dict(sorted(pair for parts in articles for pair in pairwise(parts)))
    for start in sorted(following.keys() - following.values()):
        key: str | None = start
        number = 0
        while key:
            yield key, number
            key, number = following.pop(key, None), number + 1
