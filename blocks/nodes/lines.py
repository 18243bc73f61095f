"""Sets pieces of inline text into a line, with white space as a browser shows it."""

import re
from collections.abc import Sequence
from itertools import groupby

from blocks.money import join_cents
from blocks.nodes.node import MATH, NOTE, SHIFTED, SUBSCRIPT, SUPERSCRIPT, Row, TextRun
from blocks.phrases import any_of
from blocks.text import CJK

BREAK = "\r"  # a forced line break; "\n" is a mere line break in the source
GAP = "\f"  # a space between two boxes, unless punctuation stands on one side of it
_SEAM = "\0"  # stands between pieces while their white space is collapsed together

_BLANK = " \f\n\r\t\xa0\u3000\u2002\u2003\u2028\u2029"
_EDGE = _BLANK + _SEAM
_BLANKS = re.compile(f"[{_BLANK}](?:{_SEAM}*[{_BLANK}])+|[{_BLANK[1:].replace(chr(0x3000), '')}]")
_UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff01-\uff60“”‘’…—]")
_IDEOGRAPHIC = re.compile(f"[{CJK}\u3000-\u303f\uff01-\uff60]")
_LOWERED_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ORDINAL = re.compile(any_of("nodes.ordinal"), re.IGNORECASE)
_TITLE_ENDING = re.compile(any_of("nodes.title_ending"))
_NUMBER = re.compile(r"[-+−]?\d+")
_FRACTION = re.compile(r"\s*\d+[/⁄]\d+\s*")
_ONE_TERM = re.compile(r"[-+−]?\w+")
_CENTS_WITH_MORE = re.compile(r"[.,]\d\d(?: ?[€$£])?|\d\d ?[€$£]")
_MAX_SHIFTED_CHARACTERS = 24


def _collapse(gap: re.Match[str]) -> str:
    blank, text = gap[0], gap.string
    seams = _SEAM * blank.count(_SEAM)
    if BREAK in blank:
        return "\n" + seams
    if "\n" in blank or GAP in blank:
        start, stop = gap.span()
        before, after = text[max(start - 8, 0) : start].rstrip(_SEAM)[-1:], text[stop : stop + 8].lstrip(_SEAM)[:1]
        if GAP in blank:
            return seams if before in "([（" or after in ".,;:!?)]。，；：！？）" else " " + seams
        if _UNSPACED.match(before) and _UNSPACED.match(after) and _IDEOGRAPHIC.search(before + after):
            return seams
    return " " + seams


def set_line(pieces: Sequence[tuple[str, int, str | None]]) -> tuple[TextRun, ...]:
    """Turns (text, marks, link) pieces into runs, joining neighbours that look the same."""
    if len(pieces) == 1:
        text, marks, link = pieces[0]
        text = _BLANKS.sub(_collapse, text.strip(_BLANK))
        return (TextRun(text, marks, link),) if text else ()
    joined = _SEAM.join([piece[0] for piece in pieces])
    trimmed = joined.lstrip(_EDGE)
    skipped = joined.count(_SEAM, 0, len(joined) - len(trimmed))
    texts = _BLANKS.sub(_collapse, trimmed.rstrip(_EDGE)).split(_SEAM)
    groups: list[tuple[list[str], int, str | None]] = []
    for text, (_, marks, link) in zip(texts, pieces[skipped:], strict=False):
        if groups and groups[-1][1] == marks and groups[-1][2] == link and not marks & (MATH | NOTE):
            groups[-1][0].append(text)
        elif text:
            groups.append(([text], marks, link))
    return tuple([TextRun("".join(parts), marks, link) for parts, marks, link in groups])


def plain(runs: Sequence[TextRun]) -> str:
    """The runs as plain text, with formulas between dollar signs, and raised or lowered text set apart."""
    if not any(run.marks & (SHIFTED | MATH) for run in runs):
        return "".join([run.text for run in runs])
    parts = [
        (shift, "".join([f"${run.text}$" if run.marks & MATH else run.text for run in group]))
        for shift, group in groupby(runs, lambda run: run.marks & SHIFTED)
    ]
    if len(parts) == 1:
        return parts[0][1]
    for place in range(len(parts) - 2):
        (raised, above), (_, stroke), (lowered, below) = parts[place : place + 3]
        if (raised, lowered) == (SUPERSCRIPT, SUBSCRIPT) and _FRACTION.fullmatch(above + stroke + below):
            gap = " " if place and parts[place - 1][1][-1:].isalnum() else ""
            parts[place : place + 3] = [(0, gap + above), (0, stroke), (0, below)]
    texts = ["", *(text for _, text in parts), ""]
    line = "".join(
        [
            _shifted(text, shift, texts[place][-1:], texts[place + 2][:1]) if shift else text
            for place, (shift, text) in enumerate(parts)
        ]
    )
    return line if any(run.marks & MATH for run in runs) else join_cents(line)


def table_text(rows: Sequence[Row]) -> str:
    """A line for each row that has text, with tabs between its cells."""
    lines = ("\t".join([plain(cell).replace("\n", " ") for cell in row]) for row in rows)
    return "\n".join([line.rstrip("\t") for line in lines if line.strip()])


def slice_runs(runs: Sequence[TextRun], start: int, stop: int) -> tuple[TextRun, ...]:
    """The runs between two offsets in their text. An offset before its start counts as 0."""
    sliced = []
    for run in runs:
        if stop <= 0:
            break
        if text := run.text[max(start, 0) : stop]:
            sliced.append(TextRun(text, run.marks, run.link))
        start, stop = start - len(run.text), stop - len(run.text)
    return tuple(sliced)


def _shifted(text: str, shift: int, before: str, after: str) -> str:
    """Spells 2^31, x^{n+1}, H₂O and x_i. What cannot be misread, such as "1st", "[2]" or "®", stays as it is."""
    core = text.strip()
    if before.isdigit() and _CENTS_WITH_MORE.fullmatch(text):
        return text if text[0] in ".," else f"^{text}"
    is_bracketed = core[:1] in "[(（【" and core[-1:] in "])）】"
    is_ending = _ORDINAL.fullmatch(core) if before.isdigit() else before == "M" and _TITLE_ENDING.fullmatch(core)
    if is_bracketed or (is_ending and shift & SUPERSCRIPT) or not any(map(str.isalnum, core)):
        return text
    start, _, end = text.partition(core)
    is_badge = not (start or before).strip() and not (end or after).strip() and not _NUMBER.fullmatch(core)
    if is_badge or len(core) > _MAX_SHIFTED_CHARACTERS:  # or small print
        return f"{start or ' ' * bool(before.strip())}{core}{end or ' ' * after.isalnum()}"
    if not shift & SUPERSCRIPT and core.isascii() and core.isdigit():
        return text.translate(_LOWERED_DIGITS)
    if not _ONE_TERM.fullmatch(core) or (not end and after.isalnum()):
        core = f"{{{core}}}"
    return f"{start}{'^' if shift & SUPERSCRIPT else '_'}{core}{end}"
