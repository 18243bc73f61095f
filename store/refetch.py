"""Whether a new fetch of a page replaces the stored one. The database and a cluster's shards both decide by this.

A site may answer HTTP 200 with a queue, a notice or its home page in place of an article. No words are needed to
suspect that: the stored document tells what the page used to be. It stays until the site says the same an hour later.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from datetime import timedelta
from typing import NamedTuple

from blocks import urls
from blocks.digest import digest
from blocks.incomplete import is_only_bounded
from blocks.text import length
from store.stored import FAILED, HAS_CONTENT, NOT_MODIFIED, Check, Deletion, Gist, Quality

CONFIRM_AFTER = timedelta(hours=1)
FEW_LINES_LENGTH = 800
SHRUNK_SHARE = 1 / 3  # of the stored text's length
MUCH_SHORTER_SHARE = 3 / 4

_NUMBERED_WORD = re.compile(r"\b[a-z-]{0,40}\d[\da-z-]*|\d+", re.IGNORECASE)


class PageState(NamedTuple):
    """What is stored of a page, and what later fetches have found without replacing it."""

    best: Quality
    deletion: Deletion | None = None
    check: Check | None = None


def gist_of(nodes: Iterable[tuple[str, int]], title: str | None, final_url: str) -> Gist:
    """From the text and hash of each content node. A notice varies its waiting time or reference, so numbers go."""
    listed = list(nodes)
    lines = [_NUMBERED_WORD.sub("", text) if text else key for text, key in listed]
    return Gist(digest(lines), sum(length(text) for text, _ in listed), digest(title), final_url)


def is_rewritten(old: Quality, new: Quality) -> bool:
    """Whether a live fetch has other text than the stored document."""
    return bool(old.gist and new.gist and new.gist.is_live and new.gist.text != old.gist.text)


def may_be_notice(old: Quality, new: Quality) -> bool:
    """Whether the fetch would be held back if other pages said the same."""
    return bool(old.gist and new.gist and is_rewritten(old, new) and _is_another_page(old.gist, new.gist))


def shared_texts(pages: Iterable[tuple[PageState, Quality | None]]) -> set[int]:
    """The texts that pages which used to differ now have in common. Each page comes with this run's fetch, if any.

    Pages that have moved are compared only with each other, since one page may well be merged into another.
    """
    before: defaultdict[tuple[int, bool], set[int]] = defaultdict(set)
    for state, fetch in pages:
        if not (old := state.best.gist):
            continue
        if fetch and fetch.gist:
            before[fetch.gist.text, _has_moved(old, fetch.gist)].add(old.text)
        else:
            before[(state.check and state.check.found) or old.text, False].add(old.text)
    return {text for (text, _), earlier in before.items() if len(earlier) > 1}


def after_fetch(
    state: PageState, fetch: Quality, deletion: Deletion | None, shared: Container[int]
) -> tuple[bool, PageState]:
    """Whether the fetch is taken, and the page's new state. `deletion` is the fetch's own."""
    best, check = state.best, state.check
    is_taken = fetch.merit != NOT_MODIFIED and is_better(fetch, best)
    if is_taken and (held := _held(state, fetch, shared)):
        return False, state._replace(check=held)
    if is_taken:
        best, check = fetch, None
    elif best.merit == HAS_CONTENT:
        check = _checked(state, fetch, confirmed=fetch.merit == NOT_MODIFIED or bool(deletion))
    return is_taken, PageState(best, _latest_deletion(state.deletion, deletion, fetch, best), check)


def is_better(new: Quality, old: Quality) -> bool:
    """Content beats a failure, then a whole capture an incomplete one, then the later the earlier.

    So the order of runs does not matter. Only between equals, as when an archive is read again, does `new` win.
    A page that has outgrown our bounds counts as whole, since no fetch will bring more of it.
    """

    def rank(quality: Quality) -> tuple[int, bool, float]:
        is_whole = not quality.incomplete or is_only_bounded(quality.incomplete)
        return quality.merit, is_whole, quality.fetched_at.timestamp() if quality.fetched_at else 0

    return rank(new) >= rank(old)


def _checked(state: PageState, fetch: Quality, confirmed: bool) -> Check | None:
    """After a fetch that was not taken. An older one, as from an archive, says nothing of the stored document."""
    check, when = state.check, fetch.fetched_at
    last = check.checked_at if check else state.best.fetched_at
    if not when or (last and when <= last):
        return check
    if confirmed:
        return Check(when)
    stale = fetch.failure or f"incomplete: {fetch.incomplete}"
    return Check(when, stale, check.found, check.found_at) if check else Check(when, stale)


def _held(state: PageState, fetch: Quality, shared: Container[int]) -> Check | None:
    """The check that keeps a suspect fetch out, or None if the fetch is believed."""
    old, new, check, when = state.best.gist, fetch.gist, state.check, fetch.fetched_at
    if not (old and new and when and is_rewritten(state.best, fetch)):
        return None
    found = new.text
    if _has_moved(old, new) and new.redirect == "temporary":
        # The query may hold a new ticket each time.
        found, stale = digest(new.final_url.partition("?")[0]), f"redirected: for now it leads to {new.final_url}"
    elif _has_shrunk(old, new):
        stale = "shrunk: its text gave way to a few lines"
    elif fetch.incomplete and not state.best.incomplete and _is_much_shorter(old, new):
        stale = f"incomplete: {fetch.incomplete}"
    elif (new.text in shared or (check and check.found == found)) and _is_another_page(old, new):
        stale = "same_text: other pages now say the same"
    else:
        return None
    since = check.found_at if check and check.found == found and check.found_at else when
    return Check(when, stale, found, since) if when - since < CONFIRM_AFTER else None


def _has_moved(old: Gist, new: Gist) -> bool:
    return bool(new.redirect) and urls.page_key(new.final_url) != urls.page_key(old.final_url)


def _has_shrunk(old: Gist, new: Gist) -> bool:
    is_cut = new.length < old.length * SHRUNK_SHARE or (new.title != old.title and _is_much_shorter(old, new))
    return is_cut and new.length <= FEW_LINES_LENGTH


def _is_much_shorter(old: Gist, new: Gist) -> bool:
    return new.length < old.length * MUCH_SHORTER_SHARE


def _is_another_page(old: Gist, new: Gist) -> bool:
    """Two addresses of one busy page also differ on one day and agree on the next, but keep their title and size."""
    return new.title != old.title or _is_much_shorter(old, new)


def _latest_deletion(old: Deletion | None, new: Deletion | None, fetch: Quality, best: Quality) -> Deletion | None:
    """The deletion that holds after a fetch: the latest, unless the page has been seen since."""
    latest = max(filter(None, (new, old)), key=lambda deletion: deletion.fetched_at, default=None)
    seen = [each.fetched_at for each in (fetch, best) if each.merit > FAILED and each.fetched_at]
    return latest if latest and all(time < latest.fetched_at for time in seen) else None
