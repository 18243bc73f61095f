"""Cuts a value out of the text around it, and learns how from an example."""

import re
from collections.abc import Callable

from blocks.fields.field import Cut
from blocks.text import CJK

_TOKEN = re.compile(rf"\s*(?:[{CJK}]|[^\W{CJK}]+|\S)\s*")
_PATTERN_TOKEN = re.compile(r"(?P<number>\d(?:[\d.,]*\d)?)|(?P<word>[^\W\d]+)|.", re.DOTALL)
_PATTERNS = {"number": r"\d(?:[\d.,]*\d)?", "word": r"[^\W\d]+"}
_LABEL = re.compile(r"(?:[^\W\d][\w-]*\.? ?){1,3}[:：] ?$")
_MAX_TOKENS = 5


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def learn_cut(before: str, value: str, after: str, is_common: Callable[[str], bool]) -> Cut:
    """The marks are the longest texts beside the value that the site's other pages have there too."""
    leading, trailing = _TOKEN.findall(before)[-_MAX_TOKENS:], _TOKEN.findall(after)[:_MAX_TOKENS]
    openings = ["".join(leading[at:]).lstrip() for at in range(len(leading))]
    closings = [after[: len("".join(trailing[:at]).rstrip())] for at in range(len(trailing), 0, -1)]

    def mark(texts: list[str]) -> str:
        fixed = (text for text in texts if not has_letters(text) or is_common(text))
        return next((text for text in fixed if not any(map(str.isdigit, text))), "")

    label = _LABEL.search(before[-60:])
    start = label[0] if label and is_common(label[0]) else mark(openings) or (label[0] if label else "")
    # The words after a value are often the next one's label, which a page may lack.
    end = closings[-1] if closings and not closings[-1].strip().isalnum() else mark(closings)
    is_open = (before.strip() and not start) or (after.strip() and not end)
    pattern = "".join(_PATTERNS.get(t.lastgroup or "") or re.escape(t[0]) for t in _PATTERN_TOKEN.finditer(value))
    return Cut(
        start, before.count(start) - 1 if start else 0, end, value.count(end) if end else 0, pattern if is_open else ""
    )


def apply_cut(cut: Cut, text: str) -> list[str]:
    """The values in a text. There are none if it lacks their label, or anything of their pattern."""
    if cut.before:
        parts = text.split(cut.before, cut.skipped + 1)
        if len(parts) == 1 and has_letters(cut.before):
            return []
        text = parts[-1]
    if cut.after and len(parts := text.split(cut.after)) > 1:
        text = cut.after.join(parts[: min(cut.within + 1, len(parts) - 1)])
    if cut.pattern:
        text = found[0] if (found := re.search(cut.pattern, text)) else ""
    values = text.split(cut.separator) if cut.separator else [text]
    return [" ".join(value.split()) for value in values if any(map(str.isalnum, value))]
