"""Writes nodes as CommonMark, with GitHub's tables, task lists, alerts and footnotes, and TeX between dollar signs."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from blocks.nodes.node import BOLD, CODE, ITALIC, MATH, NOTE, SHIFTED, STRUCK, SUPERSCRIPT, TASK, Nest, Node, Run
from blocks.writers.footnotes import note_name, pair_notes

_SPECIAL = re.compile(r"[\\`*\[\]$~]|<(?![\s\d=])|&(?=#?\w+;|#?\w*$)|(?<![^\W_])_|_(?![^\W_])|<(?=\S*@)")
_LINE_START = re.compile(
    r"^(\d{1,9}(?=[.)](?:\s|$))|(?=#+(?:\s|$)|>|\+(?:\s|$)|-(?:[\s|:-]|$)|=+\s*$|[|:][\s|:-]*$))", re.M
)
_IN_DESTINATION = re.compile(r"[\s<>()\\|`$\"]")
_EMPHASES = ((STRUCK, "~~", "del"), (BOLD, "**", "strong"), (ITALIC, "*", "em"))
_EMPHASIS = STRUCK | BOLD | ITALIC
_QUOTES = ("blockquote", "callout")
_NOTE_INDENT = " " * 4


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _destination(url: str) -> str:
    return _IN_DESTINATION.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)


def _tex(source: str) -> str:
    """TeX that a reader without formula support cannot take for a tag, a link or the formula's end."""
    return re.sub(r"<(?=\S)|\](?=\()", r"\g<0> ", re.sub(r"(?<!\\)\$", r"\\$", source))


def _fence(code: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", code)), default=0))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PSZC"


def _emphasise(text: str, marks: int, before: str, after: str) -> str:
    """A delimiter between a letter and punctuation does not parse, as in `**注意：**这`: the mark steps outside."""
    start, stop = len(text) - len(text.lstrip()), len(text.rstrip())
    stacked = bool(marks & STRUCK and marks & ~STRUCK & _EMPHASIS)
    if not start and before and not _is_mark(before):
        while start < stop and _is_mark(text[start]):
            start += 1
    if stop == len(text) and after and not _is_mark(after):
        while start < stop and _is_mark(text[stop - 1]):
            stop -= 1
    if start >= stop:
        return escape(text)
    core = escape(text[start:stop])
    crowded = stacked or (not start and before in ("*", "~"))
    for bit, delimiter, tag in reversed(_EMPHASES):
        if marks & bit:
            core = f"<{tag}>{core}</{tag}>" if crowded else f"{delimiter}{core}{delimiter}"
    return escape(text[:start]) + core + escape(text[stop:])


def _look(marks: int, mask: int) -> int:
    """Code and formulas take no emphasis."""
    return marks & (MATH | CODE | SHIFTED) if marks & (MATH | CODE) else marks & mask


def _styled(runs: Sequence[Run], mask: int) -> str:
    """Runs that share a link."""
    looks = [
        (marks, (" " if marks & MATH else "").join([run.text for run in group]))
        for marks, group in groupby(runs, lambda run: _look(run.marks, mask))
    ]
    parts = [""]
    for index, (marks, text) in enumerate(looks):
        if marks & MATH:
            part = f"${_tex(text)}$"
        elif marks & CODE:
            core = text.replace("\n", " ").strip()
            fence, pad = _fence(core, 1), " " * ("`" in core)
            part = (
                f"{' ' * text[0].isspace()}{fence}{pad}{core}{pad}{fence}{' ' * text[-1].isspace()}" if core else text
            )
        elif marks & NOTE:
            part = "".join([f"[^{note_name(mark)}]" for mark in re.findall(r"\[.*?\]", text)])
        elif marks & TASK:
            part = text
        elif marks & _EMPHASIS and not marks & SHIFTED:
            # What follows may shed its own punctuation or emphasis, so anything but a space counts as a letter.
            following = looks[index + 1] if index + 1 < len(looks) else (0, " ")
            part = _emphasise(text, marks, parts[-1][-1:], "a" if following[0] else following[1][0])
        else:
            part = escape(text)
        if marks & SHIFTED:
            tag = "sup" if marks & SUPERSCRIPT else "sub"
            part = f"<{tag}>{part}</{tag}>"
        # After a bracket these would make a link or a definition of it.
        if index and looks[index - 1][0] & NOTE and part.startswith(("(", ":")):
            part = f"\\{part}"
        parts.append(part)
    return "".join(parts)


def _inline(runs: Sequence[Run], mask: int = -1) -> str:
    if len(runs) == 1 and not runs[0].marks & mask and runs[0].link is None:
        return escape(runs[0].text)
    parts = [""]
    for link, group in groupby(runs, lambda run: run.link):
        text = _styled(list(group), mask)
        if link is not None and (label := text.strip()):
            if parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"
            start = text.index(label)
            text = f"{text[:start]}[{label}]({_destination(link)}){text[start + len(label) :]}"
        parts.append(text)
    return "".join(parts)


def _table(node: Node) -> str:
    rows = [
        "| "
        + " | ".join([_inline(cell, -1 if number else ~BOLD).replace("|", "\\|").replace("\n", "<br>") for cell in row])
        + " |"
        for number, row in enumerate(node.cells)
    ]
    return "\n".join([rows[0], "|" + " --- |" * len(node.cells[0]), *rows[1:]])


def _body(node: Node, caption: str | None) -> str:
    if node.kind == "code":
        fence = _fence(node.text, 3)
        return f"{fence}{node.language or ''}\n{node.text}\n{fence}"
    if node.kind == "formula":
        return f"$${_tex(node.text[2:-2])}$$"
    if node.kind == "table":
        return _table(node)
    if node.image:
        title = ' "' + escape(" ".join(caption.split())).replace('"', '\\"') + '"' if caption else ""
        return f"![{escape(node.alt or '')}]({_destination(node.image)}{title})"
    if node.kind == "heading":
        words = re.sub(r"(?<!\S)(?=#+$)", r"\\", _inline(node.runs, ~BOLD).replace("\n", " "))
        return f"{'#' * node.level} {words}"
    return _LINE_START.sub(r"\1\\", _inline(node.runs)).replace("\n", "  \n")


def _marker(nest: Nest) -> str:
    return "> " if nest.tag in _QUOTES else f"{nest.number}. " if nest.tag == "ol" else "- "


def _indent(nest: Nest) -> str:
    return "> " if nest.tag in _QUOTES else _NOTE_INDENT if nest.tag == "note" else " " * len(_marker(nest))


def shared_levels(first: Sequence[Nest], second: Sequence[Nest]) -> int:
    """How many levels of quotation and list item two nodes have in common."""
    return next(
        (level for level, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )


def to_markdown(nodes: Iterable[Node], captions: Mapping[str, str]) -> str:
    """`captions` holds, by image URL, the captions that are not among the nodes."""
    lines: list[str] = []
    previous: Node | None = None
    for node in pair_notes(nodes):
        nesting = node.nesting
        shared = shared_levels(previous.nesting, nesting) if previous else 0
        indents, markers = [_indent(nest) for nest in nesting], [_marker(nest) for nest in nesting]
        if nesting and not shared and nesting[0].tag == "note":
            markers[0] = f"[^{note_name(node.runs[0].text)}]: "
            node = replace(node, runs=node.runs[2:])
        for level, nest in enumerate(nesting[shared:], shared):
            if nest.alert:
                markers[level] = f"> [!{nest.alert.upper()}]\n{''.join(indents[: level + 1])}"
        body = _body(node, captions.get(node.image or ""))
        if previous and not _is_tight(previous, nesting, shared):
            lines.append("".join(indents[:shared]).rstrip())
        opening = "".join(indents[:shared] + markers[shared:])
        lines.append(opening + (body.replace("\n", "\n" + "".join(indents)) if nesting else body))
        previous = node
    return "\n".join(lines)


def _is_tight(previous: Node, nesting: Sequence[Nest], shared: int) -> bool:
    """Whether the node opens a list item that can follow the previous line without a blank one."""
    if previous.kind != "list_item" or shared == len(nesting) or nesting[shared].tag not in ("ul", "ol"):
        return False
    if shared < len(previous.nesting):
        return previous.nesting[shared].container == nesting[shared].container
    return nesting[shared].tag == "ul" or nesting[shared].number == 1
