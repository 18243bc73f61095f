"""Finds formulas that still stand as TeX in the text, because the page's typesetter never ran."""

import re
from collections.abc import Iterator, Sequence

from blocks.nodes.node import CODE, MATH, TextRun
from blocks.snapshot import Snapshot

_TYPESETTER = re.compile("mathjax|katex", re.I)
# A lone dollar sign hugs its formula and has no digit after it, which sets prices apart.
_DELIMITED = re.compile(
    r"\$\$(?P<dollars>[^$]+)\$\$"
    r"|\\\[(?P<brackets>(?:[^\\]|\\[^\[\]])+)\\\]"
    r"|\\\((?P<parentheses>(?:[^\\]|\\[^()])+)\\\)"
    r"|(?<![\\$A-Za-z0-9])\$(?P<dollar>[^\s$][^$\n]*)(?<![\s\\])\$(?![A-Za-z0-9])"
)
_DISPLAYED = ("dollars", "brackets")


def has_typesetter(snapshot: Snapshot) -> bool:
    """Whether the page means its delimiters as TeX: elsewhere they are prices or regular expressions."""
    return any(map(_TYPESETTER.search, snapshot.widgets))


def displayed_formula(line: str) -> str | None:
    """The TeX of a line that is one displayed formula and nothing else."""
    match = _DELIMITED.fullmatch(line)
    return (_source(match) or None) if match and match.lastgroup in _DISPLAYED else None


def mark_formulas(runs: Sequence[TextRun]) -> tuple[TextRun, ...]:
    return tuple([part for run in runs for part in _split(run) if part.text])


def _source(match: re.Match[str]) -> str:
    return " ".join(match[match.lastindex or 0].split())


def _split(run: TextRun) -> Iterator[TextRun]:
    start = 0
    for match in () if run.marks & (CODE | MATH) else _DELIMITED.finditer(run.text):
        if source := _source(match):
            yield TextRun(run.text[start : match.start()], run.marks, run.link)
            yield TextRun(source, MATH, run.link)
            start = match.end()
    yield TextRun(run.text[start:], run.marks, run.link)
