"""Why some of a page's text may be missing, as `documents.incomplete` says it: `CAUSE: detail`, joined by "; "."""

from typing import Literal

Cause = Literal[
    "wait",  # something that could have added text was given up on
    "bound",  # a limit on time, scrolling or parts was reached
    "part",  # a further part of the page could not be read
    "paywall",  # the page shows only the opening of its text
    "login",  # a press would have acted in the user's name
    "unopened",  # a control in the content could not be pressed, or did not answer
    "archive",  # the saved copy lacks some of the page's bytes
    "file",  # some pages or parts of a file are scans, or could not be read
]

# Matches, in Python and in DuckDB alike, the reasons that another fetch may mend.
MAY_MEND = r"(^|; )(wait|part): "
CONFIDENCE_FACTOR = 0.5


def reason(cause: Cause, detail: str) -> str:
    return f"{cause}: {detail.replace('; ', ', ')}"


def joined(*reasons: str | None) -> str | None:
    """Each reason once, in order, or None if there is none."""
    return "; ".join(dict.fromkeys(each for text in reasons if text for each in text.split("; "))) or None


def is_only_bounded(reasons: str) -> bool:
    return all(each.startswith(("bound: ", "unopened: ")) for each in reasons.split("; "))
