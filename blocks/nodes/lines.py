"""Sets pieces of inline text into a line, with white space as a browser shows it."""

import re
from collections.abc import Sequence

from blocks.nodes.node import MATH, Run
from blocks.text import CJK

BREAK = "\r"  # a forced line break; "\n" is a mere line break in the source
_SEAM = "\0"  # stands between pieces while their white space is settled together

_BLANK = " \n\r\t\xa0\u3000\u2002\u2003\u2028\u2029"
_EDGE = _BLANK + _SEAM
_GAP = re.compile(f"[{_BLANK}](?:{_SEAM}*[{_BLANK}])+|[{_BLANK[1:].replace(chr(0x3000), '')}]")
_UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff01-\uff60“”‘’…—]")
_IDEOGRAPHIC = re.compile(f"[{CJK}\u3000-\u303f\uff01-\uff60]")


def _settle(gap: re.Match[str]) -> str:
    blank, text = gap[0], gap.string
    seams = _SEAM * blank.count(_SEAM)
    if BREAK in blank:
        return "\n" + seams
    if "\n" in blank:
        start, stop = gap.span()
        before, after = text[max(start - 8, 0) : start].rstrip(_SEAM)[-1:], text[stop : stop + 8].lstrip(_SEAM)[:1]
        if _UNSPACED.match(before) and _UNSPACED.match(after) and _IDEOGRAPHIC.search(before + after):
            return seams
    return " " + seams


def set_line(pieces: Sequence[tuple[str, int, str | None]]) -> tuple[Run, ...]:
    """Turns (text, marks, link) pieces into runs, joining neighbours that look the same."""
    if len(pieces) == 1:
        text, marks, link = pieces[0]
        text = _GAP.sub(_settle, text.strip(_BLANK))
        return (Run(text, marks, link),) if text else ()
    joined = _SEAM.join([piece[0] for piece in pieces])
    trimmed = joined.lstrip(_EDGE)
    skipped = joined.count(_SEAM, 0, len(joined) - len(trimmed))
    texts = _GAP.sub(_settle, trimmed.rstrip(_EDGE)).split(_SEAM)
    groups: list[tuple[list[str], int, str | None]] = []
    for text, (_, marks, link) in zip(texts, pieces[skipped:], strict=False):
        if groups and groups[-1][1] == marks and groups[-1][2] == link and not marks & MATH:
            groups[-1][0].append(text)
        elif text:
            groups.append(([text], marks, link))
    return tuple([Run("".join(parts), marks, link) for parts, marks, link in groups])


def plain(runs: Sequence[Run]) -> str:
    """The runs as plain text, with formulas between dollar signs."""
    return "".join([f"${run.text}$" if run.marks & MATH else run.text for run in runs])
