"""Writes a document's tree as CommonMark, with GitHub's tables, task lists, alerts and footnotes, and TeX."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby

from msgspec.structs import replace

from blocks.document_tree import LISTS, QUOTES, Branch, Leaf
from blocks.nodes.node import BOLD, CODE, ITALIC, MATH, NOTE, SHIFTED, STRUCK, SUPERSCRIPT, TASK, TextRun
from blocks.nodes.note_pairs import note_name
from blocks.text import CJK

_MAY_BE_SPECIAL = re.compile(r"[\\`*\[\]$~<&_]")  # most text has none, and this search is far quicker
_SPECIAL = re.compile(r"[\\`*\[\]$~]|<(?![\s\d=])|&(?=#?\w+;|#?\w*$)|(?<![^\W_])_|_(?![^\W_])|<(?=\S*@)")
_LINE_START = re.compile(
    r"^(\d{1,9}(?=[.)](?:\s|$))|(?=#+(?:\s|$)|>|\+(?:\s|$)|-(?:[\s|:-]|$)|=+\s*$|[|:][\s|:-]*$))", re.M
)
_BARE_URL = re.compile(
    rf"(?<![A-Za-z\d!./@])(?:https?://|www\.)[^\s<>\"`\\\x00-\x1f\x7f{CJK}\u3000-\u303f\uff01-\uff60]+"
)
_IN_DESTINATION = re.compile(r"[\s<>()\\|`$\"]")
_EMPHASES = ((STRUCK, "~~", "del"), (BOLD, "**", "strong"), (ITALIC, "*", "em"))
_EMPHASIS = STRUCK | BOLD | ITALIC
_NOTE_INDENT = " " * 4


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text) if _MAY_BE_SPECIAL.search(text) else text


def _escape_prose(text: str) -> str:
    """GitHub makes a link of a bare URL, backslashes included. So one that would get any is written as a link."""
    escaped = escape(text)
    if escaped == text:
        return text
    parts, done = [], 0
    for found in _BARE_URL.finditer(text):
        url = found[0].rstrip(".,:;!?*_~'")
        if url.count("(") + url.count("[") < url.count(")") + url.count("]"):
            url = re.sub(r"[)\]][^)\]]*$", "", url)
        if escape(found[0]) != found[0] and ("://" in url or url.startswith("www.")):
            link = f"[{escape(url)}](http://{_destination(url)})" if url.startswith("www.") else f"<{url}>"
            parts += [escape(text[done : found.start()]), link]
            done = found.start() + len(url)
    return "".join([*parts, escape(text[done:])]) if parts else escaped


def _destination(url: str) -> str:
    return _IN_DESTINATION.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)


def _tex(source: str) -> str:
    """TeX that a reader without formula support cannot take for a tag, a link or the formula's end."""
    return re.sub(r"<(?=\S)|\](?=\()", r"\g<0> ", re.sub(r"(?<!\\)\$", r"\\$", source))


def _fence(code: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", code)), default=0))


def _is_punctuation_or_space(character: str) -> bool:
    return unicodedata.category(character)[0] in "PSZC"


def _emphasise(text: str, marks: int, before: str, after: str, write: Callable[[str], str]) -> str:
    """Punctuation that has a letter beside it goes outside the delimiters, since `**注意：**这` does not parse."""
    start, stop = len(text) - len(text.lstrip()), len(text.rstrip())
    stacked = bool(marks & STRUCK and marks & ~STRUCK & _EMPHASIS)
    if not start and before and not _is_punctuation_or_space(before):
        while start < stop and _is_punctuation_or_space(text[start]):
            start += 1
    if stop == len(text) and after and not _is_punctuation_or_space(after):
        while start < stop and _is_punctuation_or_space(text[stop - 1]):
            stop -= 1
    if start >= stop:
        return escape(text)
    core = write(text[start:stop])
    needs_tags = stacked or core != escape(text[start:stop]) or (not start and before in ("*", "~"))
    for bit, delimiter, tag in reversed(_EMPHASES):
        if marks & bit:
            core = f"<{tag}>{core}</{tag}>" if needs_tags else f"{delimiter}{core}{delimiter}"
    return escape(text[:start]) + core + escape(text[stop:])


def _look(marks: int, mask: int) -> int:
    """Code and formulas take no emphasis."""
    return marks & (MATH | CODE | SHIFTED) if marks & (MATH | CODE) else marks & mask


def _styled(runs: Sequence[TextRun], mask: int) -> str:
    """Runs that share a link."""
    write = _escape_prose if runs[0].link is None else escape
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
            part = _emphasise(text, marks, parts[-1][-1:], "a" if following[0] else following[1][0], write)
        else:
            part = write(text)
        if marks & SHIFTED:
            tag = "sup" if marks & SUPERSCRIPT else "sub"
            part = f"<{tag}>{part}</{tag}>"
        # After a bracket these would make a link or a definition of it.
        if index and looks[index - 1][0] & NOTE and part.startswith(("(", ":")):
            part = f"\\{part}"
        parts.append(part)
    return "".join(parts)


def _inline(runs: Sequence[TextRun], mask: int = -1) -> str:
    if len(runs) == 1 and not runs[0].marks & mask and runs[0].link is None:
        return _escape_prose(runs[0].text)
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


def _table(leaf: Leaf) -> str:
    rows = [
        "| "
        + " | ".join([_inline(cell, -1 if number else ~BOLD).replace("|", "\\|").replace("\n", "<br>") for cell in row])
        + " |"
        for number, row in enumerate(leaf.cells)
    ]
    return "\n".join([rows[0], "|" + " --- |" * len(leaf.cells[0]), *rows[1:]])


def _body(leaf: Leaf) -> str:
    if leaf.kind == "code":
        fence = _fence(leaf.text, 3)
        return f"{fence}{leaf.language or ''}\n{leaf.text}\n{fence}"
    if leaf.kind == "formula":
        return f"$${_tex(leaf.text[2:-2])}$$"
    if leaf.kind == "table":
        return _table(leaf)
    if leaf.image:
        title = ' "' + escape(" ".join(leaf.caption.split())).replace('"', '\\"') + '"' if leaf.caption else ""
        return f"![{escape(leaf.alt or '')}]({_destination(leaf.image)}{title})"
    if leaf.kind == "heading":
        words = re.sub(r"(?<!\S)(?=#+$)", r"\\", _inline(leaf.runs, ~BOLD).replace("\n", " "))
        return f"{'#' * leaf.level} {words}"
    return _LINE_START.sub(r"\1\\", _inline(leaf.runs)).replace("\n", "  \n")


def to_markdown(tree: Branch) -> str:
    lines: list[str] = []
    _write_branch(tree, "", "", lines)
    return "\n".join(lines)


def _write_branch(branch: Branch, opening: str, indent: str, lines: list[str]) -> None:
    """`opening` stands before the branch's first line, and `indent` before each later one."""
    children = branch.children
    if branch.kind in QUOTES:
        indent += "> "
        opening += f"> [!{branch.alert.upper()}]\n{indent}" if branch.alert else "> "
    elif first := branch.note_opening():
        opening, indent = f"{opening}[^{note_name(first.runs[0].text)}]: ", indent + _NOTE_INDENT
        children = [replace(first, runs=first.runs[2:]), *children[1:]]
    for at, child in enumerate(children):
        if at:
            opening = indent
            if not _is_tight(branch, children[at - 1], child):
                lines.append(indent.rstrip())
        if isinstance(child, Leaf):
            body = _body(child)
            lines.append(opening + (body.replace("\n", "\n" + indent) if indent else body))
        else:
            # Markdown counts only in digits, so an item with a letter is a bullet whose text starts with that.
            is_numbered = branch.kind == "ol" and not child.numbering
            marker = f"{child.number}. " if is_numbered else "- " if branch.kind in LISTS else ""
            _write_branch(child, opening + marker, indent + " " * len(marker), lines)


def _is_tight(parent: Branch, before: Leaf | Branch, child: Leaf | Branch) -> bool:
    """Whether the child opens a list item that can follow the previous line without a blank one."""
    if isinstance(child, Leaf):
        return False
    if parent.kind in ("ul", "ol"):
        while isinstance(before, Branch):
            before = before.children[-1]
        return before.kind == "list_item"
    first = child.children[0]
    starts_at_one = child.kind == "ol" and isinstance(first, Branch) and (first.number == 1 or bool(first.numbering))
    return before.kind == "list_item" and (child.kind == "ul" or starts_at_one)
