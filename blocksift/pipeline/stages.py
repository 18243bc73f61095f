"""What happens to one page after the browser: pure functions that run in a worker, a thread or a cluster alike.

The analysis and Arrow are imported late, since a process that only hands out this work needs neither.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache

import msgspec
import xxhash

from blocks.data import Analysis, Capture, Choices, Outcome, Status
from blocks.hosts import site_of
from blocks.lessons import Impurity
from blocks.snapshot import Element, Snapshot, Style, pack
from blocksift import __version__
from store.data import Basis, PageRows, StoredPage, unpack_analysis

ERROR_CHARACTERS = 500  # an exception may quote the whole page


class Trail(msgspec.Struct, frozen=True):
    """What the joining of a paged article needs to know of an outcome."""

    status: Status
    next_page: str | None
    body_hash: int


def sift(
    capture: Capture, choices: Choices, known: Analysis | bytes | None = None, removals: Mapping[int, int] = {}
) -> Outcome:
    """The boundary of one page: whatever goes wrong within becomes its status. `known` is its analysis, if at hand."""
    from blocksift.pipeline.page import analyse, decide

    try:
        analysis = unpack_analysis(known) if isinstance(known, bytes) else known or analyse(capture)
        return decide(capture, analysis, choices, removals)
    except Exception as error:  # noqa: BLE001
        return crashed(capture, f"analysis failed: {error!r}"[:ERROR_CHARACTERS])


def without_impurities(outcome: Outcome, choices: Choices, impurities: Sequence[Impurity]) -> Outcome:
    """Applies to one new page what its site has taught."""
    from blocksift.pipeline.page import site_page
    from scoring.impurity.learning import recognise

    removals = recognise(site_page(outcome), impurities, choices.impurity)
    return sift(outcome.capture, choices, outcome.analysis, removals) if removals else outcome


def crashed(capture: Capture, error: str) -> Outcome:
    return Outcome(capture, "crashed", error, capture.site or site_of(capture.final_url or capture.url) or None)


def trail(outcome: Outcome) -> Trail:
    document = outcome.document
    if document is None:
        return Trail(outcome.status, None, 0)
    return Trail(outcome.status, document.next_page, xxhash.xxh3_64_intdigest(document.markdown.encode()))


def to_rows(page: StoredPage, choices: Choices, failure: str | None = None) -> tuple[PageRows, Trail]:
    """From a capture to its rows. With a `failure`, the page is recorded as crashed without being looked at."""
    from store.database.rows import page_rows

    outcome = crashed(page.capture, failure) if failure else sift(page.capture, choices, page.analysis, page.removals)
    return page_rows(page, outcome, basis(choices)), trail(outcome)


def basis(choices: Choices) -> Basis:
    """The impurity mode is no part of it: that reaches a page through its removals."""
    from blocksift.pipeline.page import analyser_digest

    chosen = [__version__, choices.method, choices.keep, choices.drop]
    return Basis(analyser_digest(), msgspec.json.encode(chosen).decode())


@cache
def warm_up() -> None:
    """Analyses a page of one line, which loads the model and whatever else the first real page would wait for."""
    from blocksift.pipeline.page import analyse

    children: list[list[int | str]] = [[1], [2], ["Warm."]]
    elements = [
        Element(tag, at - 1, 0, 0, 0, 99, 20, 1, {}, children[at]) for at, tag in enumerate(("html", "body", "p"))
    ]
    url = "https://example.com/"
    snapshot = Snapshot(url, url, elements, [Style("block", "static", "visible", 16, 400, "rgb(0, 0, 0)")], 99, 20)
    analyse(Capture(url, "ok", datetime.now(UTC), url, snapshots=(pack(msgspec.json.encode(snapshot).decode()),)))


def warm_up_rows(choices: Choices) -> Basis:
    import store.database.rows  # noqa: F401

    warm_up()
    return basis(choices)
