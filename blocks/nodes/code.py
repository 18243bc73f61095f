"""Recognises code blocks and reads their exact text and language."""

import re

from blocks.text import printable
from blocks.tree import Tree

_CODE_NAME = re.compile(r"code|highlight|hljs|syntax|cm-content|view-lines", re.I)
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|code-snippet__"
    r"|(?:hljs|highlight|sourceCode) (?!lang))"
    r"([\w+#-]+)"
)
_NO_LANGUAGE = frozenset(
    [
        "default",
        "none",
        "plain",
        "plaintext",
        "text",
        "nohighlight",
        "undefined",
        "hljs",
        "highlight",
        "notranslate",
        "fix",
        "outer",
        "wrap",
        "line",
    ]
)
_LANGUAGE_LEVELS = 7


def is_code(tree: Tree, index: int) -> bool:
    """Whether this element, a block set wholly in a monospaced font, is one piece of code."""
    element = tree.elements[index]
    if element.tag in ("pre", "code", "xmp"):
        return True
    if tree.has_monospaced_prose:
        return False
    below = tree.elements[index + 1 : tree.stop[index]]
    lines = [other for other in below if other.tag == "pre"]
    if lines:
        return len(lines) > 1 and all("line" in line.attrs.get("class", "").lower().split("-") for line in lines)
    return tree.style(index).white_space == "preserve" or bool(_CODE_NAME.search(element.attrs.get("class", "")))


def code_text(tree: Tree, index: int) -> str:
    elements = tree.elements
    children = elements[index].children
    # Some editors write one <code> a line, and leave it to a stylesheet to stack them.
    stacked = len(children) > 1 and all(isinstance(child, int) and elements[child].tag == "code" for child in children)
    parts: list[str] = []
    pending: list[tuple[int | str | None, bool]] = [(index, True)]
    while pending:
        item, preserved = pending.pop()
        at_line_start = not parts or parts[-1].endswith("\n")
        if item is None:
            if not at_line_start:
                parts.append("\n")
        elif isinstance(item, str):
            if preserved:
                parts.append(item)
            elif item.strip(" \n") or not at_line_start:
                parts.append(item.replace("\n", " "))
        else:
            element = elements[item]
            is_line = not tree.inline_styles[element.style] or (stacked and element.parent == index)
            if element.tag == "br" or (is_line and not element.children and element.height):
                parts.append("\n" if at_line_start or element.tag == "br" else "\n\n")
                continue
            edge = [(None, True)] if is_line else []
            preserved = tree.styles[element.style].white_space != "collapse"
            pending += edge + [(child, preserved) for child in reversed(element.children)] + edge
    text = printable("".join(parts)).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r"\A\s*\n", "", text).rstrip()


def code_language(tree: Tree, index: int) -> str | None:
    holders = [child for child in tree.elements[index].children[:3] if isinstance(child, int)][:2]
    characters = tree.characters[index]
    for _ in range(_LANGUAGE_LEVELS):
        holders.append(index)
        index = tree.elements[index].parent
        if index < 0 or tree.characters[index] > characters + 40:
            break
    for holder in holders:
        attrs = tree.elements[holder].attrs
        declared = attrs.get("data-lang") or attrs.get("data-language") or ""
        for name in (declared, *_LANGUAGE.findall(attrs.get("class", ""))):
            if re.fullmatch(r"[\w+#-]+", name) and name.lower() not in _NO_LANGUAGE:
                return name.lower()
    return None
