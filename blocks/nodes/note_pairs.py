"""Pairs the footnotes among a document's nodes with the marks that refer to them."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from msgspec.structs import replace

from blocks.nodes.node import NOTE, Nest, Node, TextRun


def note_name(mark: str) -> str:
    """A mark such as "[1]" or "[†]" as a name that Markdown and an `id` can take."""
    return re.sub(r"[\W_]", lambda sign: "-" if sign[0] == " " else f"{ord(sign[0]):x}", mark[1:-1])


def pair_notes(nodes: Iterable[Node]) -> list[Node]:
    """The nodes, with every mark and note that lacks its one partner made plain text.

    Markdown hides a note that nothing refers to, and shows only the first of two with the same name.
    """
    nodes = list(nodes)
    marks: dict[Nest, str] = {}
    referred: set[str] = set()
    for node in nodes:
        runs = [run for row in node.cells for cell in row for run in cell] if node.cells else node.runs
        note = _note_of(node)
        if note is None:
            referred.update([run.text for run in runs if run.marks & NOTE])
        elif note not in marks:
            marks[note] = runs[0].text if node.runs and runs[0].marks & NOTE and node.nesting[-1] == note else ""
    if not marks and not referred:
        return nodes
    paired = {mark for mark, count in Counter(marks.values()).items() if count == 1 and mark in referred}

    return [
        replace(
            node,
            runs=unmarked(node.runs, paired),
            cells=tuple([tuple([unmarked(cell, paired) for cell in row]) for row in node.cells]),
            nesting=tuple([nest for nest in node.nesting if nest.tag != "note" or marks[nest] in paired]),
        )
        for node in nodes
    ]


def unmarked(runs: tuple[TextRun, ...], but: Container[str] = ()) -> tuple[TextRun, ...]:
    """The runs, with footnote marks as plain text."""
    return tuple([TextRun(run.text) if run.marks & NOTE and run.text not in but else run for run in runs])


def _note_of(node: Node) -> Nest | None:
    return next((nest for nest in node.nesting if nest.tag == "note"), None) if node.nesting else None
