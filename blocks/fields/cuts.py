"""Cuts a value out of the text around it, and learns how from an example."""

import re
from collections import Counter
from collections.abc import Sequence

from blocks.fields.field import Cut
from blocks.text import CJK

COMMON = 0.25  # the share of a template's pages from which a text is the template's own

_TOKEN = re.compile(rf"\s*(?:[{CJK}]|[^\W{CJK}]+|\S)\s*")
_PATTERN_TOKEN = re.compile(r"(?P<number>\d(?:[\d.,]*\d)?)|(?P<word>[^\W\d]+)|.", re.DOTALL)
_PATTERNS = {"number": r"\d(?:[\d.,]*\d)?", "word": r"[^\W\d]+"}
_LABEL = re.compile(r"(?:[^\W\d][\w-]*\.? ?){1,3}[:：]\W{0,3}$")
_LABEL_WORD = re.compile(r"\b[^\W\d]\w*(?=\.? ?[:：])")
_MAX_TOKENS = 5


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def learn_cut(before: str, value: str, after: str, elsewhere: Sequence[str]) -> Cut:
    """The marks are the longest texts beside the value that are also `elsewhere`: at its path on the other pages."""
    leading, trailing = _TOKEN.findall(before)[-_MAX_TOKENS:], _TOKEN.findall(after)[:_MAX_TOKENS]
    openings = ["".join(leading[at:]).lstrip() for at in range(len(leading))]
    closings = [after[: len("".join(trailing[:at]).rstrip())] for at in range(len(trailing), 0, -1)]

    def mark(texts: list[str]) -> str:
        fixed = (text for text in texts if not has_letters(text) or _is_common(text, elsewhere))
        return next((text for text in fixed if not any(map(str.isdigit, text))), "")

    start = _label(before, elsewhere) or mark(openings)
    # The words after a value are often the next one's label, which a page may lack.
    end = closings[-1] if closings and not closings[-1].strip().isalnum() else mark(closings)
    is_open = (before.strip() and not start) or (after.strip() and not end)
    pattern = "".join(_PATTERNS.get(t.lastgroup or "") or re.escape(t[0]) for t in _PATTERN_TOKEN.finditer(value))
    return Cut(
        start, before.count(start) - 1 if start else 0, end, value.count(end) if end else 0, pattern if is_open else ""
    )


def _is_common(text: str, elsewhere: Sequence[str]) -> bool:
    return sum(text in each for each in elsewhere) > COMMON * len(elsewhere)


def _label(before: str, elsewhere: Sequence[str]) -> str:
    """The words and the colon before a value. However rare, they are a label unless each page has its own there."""
    if not (found := _LABEL.search(before[-60:])):
        return ""
    # The first words can be the end of the value before it.
    endings = [found[0][word.start() :] for word in re.finditer(r"(?<![^ ])\w", found[0])]
    if known := [text for text in endings if _is_common(text, elsewhere)]:
        return known[0]
    pages_by_word = Counter(word for text in elsewhere for word in set(_LABEL_WORD.findall(text)))
    unique = sum(pages == 1 for pages in pages_by_word.values())
    if unique > max(pages_by_word.total() / 2, len(elsewhere) / 2, 1):
        return ""
    return found[0] if found[0] == before else endings[-1]


def apply_cut(cut: Cut, text: str) -> list[str]:
    """The values in a text. There are none if it lacks their label, or anything of their pattern."""
    if cut.before:
        parts = text.split(cut.before, cut.skipped + 1)
        if len(parts) == 1 and has_letters(cut.before):
            return []
        text = parts[-1]
    if cut.after and len(parts := text.split(cut.after)) > 1:
        text = cut.after.join(parts[: min(cut.within + 1, len(parts) - 1)])
    elif _LABEL_WORD.search(cut.after) and (label := _LABEL_WORD.search(text)):  # the page lacks the usual next field
        text = text[: label.start()]
    if cut.pattern:
        text = found[0] if (found := re.search(cut.pattern, text)) else ""
    values = text.split(cut.separator) if cut.separator else [text]
    return [" ".join(value.split()) for value in values if any(map(str.isalnum, value))]
