"""Whether a page's document has changed, as opposed to its surroundings or our verdicts on it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import xxhash
from msgspec import Struct

from blocks.stages import Outcome
from blocks.text import comparable
from blocks.urls import page_url

_REFERENCE = re.compile(r"!\[((?:\\.|[^][\\])*+)\]\([^\s)]*|\]\(((?:\\.|[^\s)])+)")


class NodeText(Struct, frozen=True):
    """A node's text, and whether it is in the document."""

    value: str
    kept: bool


class Version(Struct, frozen=True):
    """All that was on the page at one time."""

    title: str | None
    nodes: list[NodeText]
    markdown: str
    opt_out: list[str] | None


def content_hash(title: str | None, markdown: str) -> str:
    return xxhash.xxh3_128_hexdigest("\n".join([title or "", *markdown.splitlines()]).encode())


def has_changed(old: Version, new: Version) -> bool:
    if (old.title or "", old.opt_out or None) != (new.title or "", new.opt_out or None):
        return True
    before, after = _kept_texts(old.nodes, new.nodes)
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
    return Counter(node.value for node in version.nodes if node.kept)


def _references(markdown: str) -> Iterator[str]:
    """What a node's text leaves out: each image's own text, and each link's target less its tracking parameters."""
    for alt, target in _REFERENCE.findall(markdown):
        yield f"{page_url(target)}#{target.partition('#')[2]}" if target else alt


def _kept_texts(old: Sequence[NodeText], new: Sequence[NodeText]) -> tuple[list[str], list[str]]:
    """The kept texts of each version, except those that are on both pages equally often and only changed verdict."""
    on_old, on_new = (Counter(node.value for node in page) for page in (old, new))
    kept_old, kept_new = ([node.value for node in page if node.kept] for page in (old, new))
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
    if document.product:  # its stock, for one, may be shown outside its text
        return False
    text = comparable("".join([document.title or "", document.text, *document.comments]))
    return not any(comparable(added) in text for added in capture.validators.added_texts)
