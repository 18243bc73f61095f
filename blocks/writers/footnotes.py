"""Pairs the footnotes among a document's nodes with the marks that refer to them."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from blocks.nodes.node import NOTE, Nest, Node, Run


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
            marks[note] = runs[0].text if node.runs and runs[0].marks & NOTE and len(node.nesting) == 1 else ""
    if not marks and not referred:
        return nodes
    paired = {mark for mark, count in Counter(marks.values()).items() if count == 1 and mark in referred}

    def loosen(runs: tuple[Run, ...]) -> tuple[Run, ...]:
        return tuple([Run(run.text) if run.marks & NOTE and run.text not in paired else run for run in runs])

    return [
        replace(
            node,
            runs=loosen(node.runs),
            cells=tuple([tuple(map(loosen, row)) for row in node.cells]),
            nesting=node.nesting[1:] if (note := _note_of(node)) and marks[note] not in paired else node.nesting,
        )
        for node in nodes
    ]


def _note_of(node: Node) -> Nest | None:
    return node.nesting[0] if node.nesting and node.nesting[0].tag == "note" else None
