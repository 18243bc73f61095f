"""Whether a page's document has changed, as opposed to its surroundings or our verdicts on it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import xxhash
from msgspec import Struct

from blocks.stages import Outcome
from blocks.urls import page_url

_REFERENCE = re.compile(r"!\[((?:\\.|[^][\\])*+)\]\([^\s)]*|\]\(((?:\\.|[^\s)])+)")


class Piece(Struct, frozen=True):
    """A node's text, and whether it is in the document."""

    value: str
    kept: bool


class Version(Struct, frozen=True):
    """All that was on the page at one time."""

    title: str | None
    nodes: list[Piece]
    markdown: str
    opt_out: list[str] | None


def content_hash(title: str | None, markdown: str) -> str:
    return xxhash.xxh3_128_hexdigest("\n".join([title or "", *markdown.splitlines()]).encode())


def has_changed(old: Version, new: Version) -> bool:
    if (old.title or "", old.opt_out or None) != (new.title or "", new.opt_out or None):
        return True
    before, after = _comparable(old.nodes, new.nodes)
    if before != after:
        return True
    before, after = list(_references(old.markdown)), list(_references(new.markdown))
    dropped, gained = _kept(old) - _kept(new), _kept(new) - _kept(old)
    if not (dropped or gained):
        return before != after
    # A node whose verdict has changed takes its references with it, or brings them.
    lost, added = Counter(before) - Counter(after), Counter(after) - Counter(before)
    return bool((lost and added) or (lost and not dropped) or (added and not gained))


def _kept(version: Version) -> Counter[str]:
    return Counter(piece.value for piece in version.nodes if piece.kept)


def _references(markdown: str) -> Iterator[str]:
    """What a node's text leaves out: each image's own text, and each link's target less its tracking parameters."""
    for alt, target in _REFERENCE.findall(markdown):
        yield f"{page_url(target)}#{target.partition('#')[2]}" if target else alt


def _comparable(old: Sequence[Piece], new: Sequence[Piece]) -> tuple[list[str], list[str]]:
    """What each document has, less what both pages have equally often and only our verdict has changed for."""
    on_old, on_new = (Counter(piece.value for piece in page) for page in (old, new))
    kept_old, kept_new = ([piece.value for piece in page if piece.kept] for page in (old, new))
    in_old, in_new = Counter(kept_old), Counter(kept_new)
    rejudged = {value for value in in_old | in_new if in_old[value] != in_new[value] and on_old[value] == on_new[value]}
    return [each for each in kept_old if each not in rejudged], [each for each in kept_new if each not in rejudged]


def is_as_served(outcome: Outcome) -> bool:
    """Whether all of the document came in one response, so that its validators can vouch for it."""
    capture, document = outcome.capture, outcome.document
    if not (capture.validators and document) or document.incomplete or len(capture.snapshots) > 1:
        return False
    if not capture.validators.added_texts:
        return True
    text = _squeezed("".join([document.title or "", document.text, *document.comments]))
    return not any(_squeezed(added) in text for added in capture.validators.added_texts)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
