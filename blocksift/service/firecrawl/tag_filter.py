"""Applies `includeTags`, `excludeTags` and `onlyMainContent: false`. It runs in a worker, which can be killed."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from blocks.impurities import Impurity
from blocks.selectors import match
from blocks.snapshot import Element, Snapshot, pack, unpack
from blocks.stages import Capture, Choices, Document
from blocksift.pipeline.page import sift, without_impurities


class TagFilter(msgspec.Struct, frozen=True):
    only_main: bool = True
    include: tuple[str, ...] = ()  # CSS selectors: all that they match is kept, and nothing else
    exclude: tuple[str, ...] = ()


def filtered(
    capture: Capture, choices: Choices, impurities: Sequence[Impurity], tags: TagFilter, failure: str | None = None
) -> Document | str | None:
    """The document of what the tags leave, if they leave any text, or else why it could not be made.

    The document has a title only if its headline is still to be put before its text.
    """
    if failure:
        return failure
    takes_all = bool(tags.include) or not tags.only_main
    snapshots = tuple(_filtered_part(packed, tags) for packed in capture.snapshots)
    capture = replace(capture, snapshots=snapshots)
    choices = replace(choices, keep=(":root",)) if takes_all else choices
    outcome = sift(capture, choices)
    if outcome.analysis and outcome.analysis.status != "ok":  # what is left of a page may look like a wall
        outcome = sift(capture, choices, replace(outcome.analysis, status="ok"))
    if outcome.status == "crashed":
        return outcome.error
    outcome = without_impurities(outcome, choices, impurities)
    has_headline = any(verdict.role == "title" and not verdict.kept for verdict in outcome.verdicts)
    if outcome.document and (takes_all or not has_headline):
        return replace(outcome.document, title=None)
    return outcome.document


def _filtered_part(packed: bytes, tags: TagFilter) -> bytes:
    snapshot = unpack(packed)
    if not (snapshot.elements and (tags.include or tags.exclude)):
        return packed
    verdicts, _ = match(snapshot, tags.include, tags.exclude)
    kept = [not tags.include if verdict is None else verdict for verdict in verdicts]
    return pack(msgspec.json.encode(_pruned(snapshot, kept)).decode())


def _pruned(snapshot: Snapshot, kept: list[bool]) -> Snapshot:
    """Cuts the tree, and not its nodes, since a selector may match a few words. Ancestors stay, without their text."""
    stays = [True, *kept[1:]]
    for index in range(len(stays) - 1, 0, -1):
        stays[snapshot.elements[index].parent] |= stays[index]
    places = {index: place for place, index in enumerate(index for index, each in enumerate(stays) if each)}

    def moved(index: int) -> Element:
        element = snapshot.elements[index]
        children: list[int | str] = [
            (child if kept[index] else " ") if isinstance(child, str) else places.get(child, " ")
            for child in element.children
        ]
        return replace(element, parent=places.get(element.parent, -1), children=children)

    return replace(snapshot, elements=list(map(moved, places)))
