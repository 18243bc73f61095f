"""What differs between two versions of a document's Markdown: by line, and then by word in the edited lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Literal

from rapidfuzz.distance import Indel, Levenshtein, Opcode

CONTEXT_CHARACTERS = 80
MAX_ALIGNED = 10_000  # lines or words: the best alignment takes memory by the square of this
MAX_BRIDGED_CHARACTERS = 2  # so little unchanged text between two changes is read as a part of both
MIN_SHARED = 0.4  # of two texts' characters; with less, one was replaced by the other and not edited into it

Mark = Literal["same", "removed", "added"]
Passage = list[tuple[Mark, str]]

# Scripts from Thai on are mostly written without spaces, so each of their characters stands alone.
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\u0e00-\U0010ffff]+|.", re.DOTALL)
_ESCAPE_OR_CODE = re.compile(r"\\([!-/:-@\[-`{-~])|(`++).*?\2", re.DOTALL)


def differences(old: str, new: str) -> Iterator[Passage]:
    """Each run of lines that differ, with a little of the unchanged text beside each change."""
    before, after = _lines(old), _lines(new)
    distance = Indel if max(len(before), len(after)) <= MAX_ALIGNED else Levenshtein
    for same, removed, added in _runs(distance.opcodes(before, after), lambda opcode: opcode.tag == "equal"):
        if not same:
            yield _by_word("\n".join(before[removed]), "\n".join(after[added]))


def _lines(markdown: str) -> list[str]:
    unescaped = _ESCAPE_OR_CODE.sub(lambda found: found[1] or found[0], markdown)
    return [line for line in unescaped.splitlines() if line.strip()]


def _runs(opcodes: Iterable[Opcode], is_same: Callable[[Opcode], bool]) -> Iterator[tuple[bool, slice, slice]]:
    """Whether each stretch is the same in both, and where it is in the old and in the new."""
    for same, group in groupby(opcodes, is_same):
        run = list(group)
        yield same, slice(run[0].src_start, run[-1].src_end), slice(run[0].dest_start, run[-1].dest_end)


def _by_word(old: str, new: str) -> Passage:
    before, after = _WORD.findall(old), _WORD.findall(new)

    def is_same(opcode: Opcode) -> bool:
        is_first = opcode.src_start == opcode.dest_start == 0
        is_last = (opcode.src_end, opcode.dest_end) == (len(before), len(after))
        is_long = len("".join(before[opcode.src_start : opcode.src_end])) > MAX_BRIDGED_CHARACTERS
        return opcode.tag == "equal" and (is_first or is_last or is_long)

    edited: Passage = []
    if max(len(before), len(after)) <= MAX_ALIGNED:
        for same, removed, added in _runs(Indel.opcodes(before, after), is_same):
            was, now = "".join(before[removed]), "".join(after[added])
            edited += [("same", now)] if same else [("removed", was), ("added", now)]
    if 2 * sum(len(text) for mark, text in edited if mark == "same") < MIN_SHARED * (len(old) + len(new)):
        edited = [("removed", old), ("same", "\n" if old and new else ""), ("added", new)]
    last = len(edited) - 1
    return [
        (mark, _context(text, at > 0, at < last) if mark == "same" else text)
        for at, (mark, text) in enumerate(edited)
        if text
    ]


def _context(text: str, follows_change: bool, precedes_change: bool) -> str:
    head, tail = text[:CONTEXT_CHARACTERS] * follows_change, text[-CONTEXT_CHARACTERS:] * precedes_change
    return min(text, f"{head} … {tail}", key=len)
