"""Recognises code blocks and reads their exact text and language."""

import re

from blocks.nodes.diffs import as_diff, changed_elements
from blocks.phrases import any_of
from blocks.text import printable
from blocks.tree import Tree

_CODE_NAME = re.compile(r"code|highlight|hljs|syntax|cm-content|view-lines", re.I)
_SIGNATURE_NAME = re.compile(r"(?:^|[\s_-])(?:sig|signature|memproto|code-header)(?:\s|$)")
_SOURCE_LINK = re.compile(rf"\s*\[{any_of('nodes.source_link')}\]$")
_MAX_SIGNATURE_CHARACTERS = 3000
_DECLARED_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|brush:\s*|src-)([\w+#-]+)")
# These prefixes also begin names such as "highlight-line", and a bare name may be anything: it must be a known one.
_POSSIBLE_LANGUAGE = re.compile(r"(?:^|\s)(?:highlight-|code-snippet__)?([\w+#-]+)")
_KNOWN_LANGUAGE = re.compile(
    r"ada|apache|asm|awk|bash|bat|c|c\+\+|c#|clojure|cmake|console|cpp|csharp|css|cuda|cython|dart|diff|django|docker(file)?"
    r"|elixir|elm|erlang|fortran|fsharp|go|gradle|graphql|groovy|haskell|hcl|html|http|ini|ipython3?|java|javascript|jinja"
    r"|js|json|jsx|julia|kotlin|latex|less|lisp|lua|make(file)?|markdown|matlab|md|nginx|nix|objectivec|ocaml|perl|php"
    r"|powershell|properties|protobuf|py|pycon|python3?|r|rb|rst|ruby|rust|sass|scala|scheme|scss|sh|shell(-session)?"
    r"|solidity|sql|swift|tex|toml|ts|tsx|typescript|vim|vue|xml|yaml|yml|zig|zsh"
)
_NO_LANGUAGE = re.compile(r"default|none|plain(text)?|te?xt|nohighlight|undefined|null|unknown|auto|container|-.*|\d+")
_LANGUAGE_ATTRIBUTES = ("data-lang", "data-language", "data-code-language", "data-tagsearch-lang")
_SHIFT_SIGNS = {"sup": "^", "sub": "_"}
_LANGUAGE_LEVELS = 7
_MONOSPACE_SHARE = 0.9


def is_code(tree: Tree, index: int) -> bool:
    """Whether this block is one piece of code."""
    element = tree.elements[index]
    if tree.monospace_characters[index] <= _MONOSPACE_SHARE * tree.characters[index]:
        # The font may be a web font whose name says nothing.
        inside = tree.elements[index : min(index + 3, tree.stop[index])] if element.tag == "pre" else ()
        return any(_CODE_NAME.search(f"{other.tag} {other.attrs.get('class')}") for other in inside)
    if element.tag in ("pre", "code", "xmp"):
        return True
    if tree.has_monospaced_prose:
        return False
    below = tree.elements[index + 1 : tree.stop[index]]
    lines = [other for other in below if other.tag == "pre"]
    if lines:
        return len(lines) > 1 and all("line" in line.attrs.get("class", "").lower().split("-") for line in lines)
    return tree.style(index).white_space == "preserve" or bool(_CODE_NAME.search(element.attrs.get("class", "")))


def is_signature(tree: Tree, index: int) -> bool:
    """Whether this block is the declaration that heads an entry of an API reference."""
    element, characters = tree.elements[index], tree.characters[index]
    if not 0 < characters <= _MAX_SIGNATURE_CHARACTERS:
        return False
    if _SIGNATURE_NAME.search(element.attrs.get("class", "")):
        return element.tag == "dt" or 2 * tree.monospace_characters[index] > characters
    below = tree.elements[index + 1 : tree.stop[index]] if element.tag == "dt" else ()
    return any("descname" in other.attrs.get("class", "") for other in below)


def signature_text(tree: Tree, index: int) -> str:
    is_laid_out = tree.has_tag(index, {"pre"})
    code = _tidied("".join(_code_parts(tree, index)[0]))
    return _SOURCE_LINK.sub("", code if is_laid_out or "\n " in code else " ".join(code.split()))


def _is_line(tree: Tree, index: int) -> bool:
    """Whether the element ends a line. Boxes that stand side by side, such as a row's cells, share one."""
    element = tree.elements[index]
    if tree.inline_styles[element.style] or tree.styles[element.style].display == "table-cell":
        return False
    parent = tree.elements[element.parent]
    is_row = (
        tree.styles[parent.style].display == "flex" and parent.height < 2 * tree.styles[element.style].font_size + 8
    )
    return not (is_row and tree.characters[index] and parent.height <= 1.5 * element.height)


def read_code(tree: Tree, index: int) -> tuple[str, str | None]:
    """A block's text and language."""
    parts, holders = _code_parts(tree, index)
    changed = changed_elements(tree, index)
    changes = {place: changed[holder] for place, holder in holders.items() if holder in changed}
    diff = as_diff(parts, changes) if changes else None
    return (_tidied(diff), "diff") if diff else (_tidied("".join(parts)), _language(tree, index))


def _tidied(code: str) -> str:
    text = printable(code).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r"\A\s*\n", "", text).rstrip()


def _code_parts(tree: Tree, index: int) -> tuple[list[str], dict[int, int]]:
    """The pieces of a block's text, and by their places the elements that hold them."""
    elements = tree.elements
    children = elements[index].children
    # Some editors write one <code> a line, and leave it to a stylesheet to stack them.
    stacked = len(children) > 1 and all(isinstance(child, int) and elements[child].tag == "code" for child in children)
    parts: list[str] = []
    holders: dict[int, int] = {}
    # Highlighters that make a block of each line often keep the source's line break after it as well.
    after_line = False
    # A text comes with its holder. None is a line's start, or with True its end.
    pending: list[tuple[int | str | None, int]] = [(index, True)]
    while pending:
        item, flag = pending.pop()
        at_line_start = not parts or parts[-1].endswith("\n")
        if item is None:
            parts += [] if at_line_start else ["\n"]
            after_line = bool(flag)
        elif isinstance(item, str):
            piece = item.removeprefix("\n") if after_line else item
            preserved = tree.style(flag).white_space != "collapse"
            if piece and (preserved or piece.strip(" \n") or not at_line_start):
                holders[len(parts)] = flag
                parts.append(piece if preserved else piece.replace("\n", " "))
            after_line = False
        else:
            element = elements[item]
            is_line = item == index or _is_line(tree, item) or (stacked and element.parent == index)
            if element.tag == "br" or (is_line and not tree.characters[item] and element.height):
                parts.append("\n" if at_line_start or element.tag == "br" else "\n\n")
                after_line = element.tag != "br"
                continue
            if element.tag in _SHIFT_SIGNS and not at_line_start:
                parts.append(_SHIFT_SIGNS[element.tag])
            inside = [(child, item) for child in reversed(element.children)]
            pending += [(None, bool(tree.characters[item])), *inside, (None, False)] if is_line else inside
    return parts, holders


def _language(tree: Tree, index: int) -> str | None:
    holders = [child for child in tree.elements[index].children[:3] if isinstance(child, int)][:2]
    holders = [child for child in holders if tree.elements[child].tag != "span"]
    characters = tree.characters[index]
    for _ in range(_LANGUAGE_LEVELS):
        holders.append(index)
        index = tree.elements[index].parent
        if index < 0 or tree.characters[index] > characters + 40:
            break
    for holder in holders:
        attrs = tree.elements[holder].attrs
        names = attrs.get("class", "").lower()
        declared = [attrs.get(name, "").lower() for name in _LANGUAGE_ATTRIBUTES] + _DECLARED_LANGUAGE.findall(names)
        possible = [attrs.get("lang", "").lower(), *_POSSIBLE_LANGUAGE.findall(names)]
        for name in (*declared, *filter(_KNOWN_LANGUAGE.fullmatch, possible)):
            if re.fullmatch(r"[\w+#-]+", name) and not _NO_LANGUAGE.fullmatch(name):
                return str(name)
    return None
