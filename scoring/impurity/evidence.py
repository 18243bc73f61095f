"""Which of one page's repeats are about the publisher, by their wording, their look and their neighbours.

Being repeated is no evidence, and neither is being at the page's head or tail: the place only lets a look count.
"""

from collections.abc import Iterator

from blocks.look import parse_look
from scoring.impurity.contrast import Contrast
from scoring.impurity.neighbours import spread
from scoring.impurity.outline import FACTUAL, LISTED, Outline, Shape
from scoring.impurity.sheet import INTRODUCTIONS, WORDLESS, Found, Repeat, Sheet, runs
from scoring.impurity.wording import is_about

MAX_RULED_LINES = 3  # more than this behind a rule are a section
ORNAMENT_PAGES = 4  # an image on this many pages illustrates none of them

_STATEMENTS = (Shape.PROSE, Shape.PHRASE)


def find_evidence(page: Outline, repeats: dict[int, Repeat]) -> Found:
    """`repeats` holds the page's repeats by their place."""
    if not repeats:
        return {}
    sheet = Sheet(page, repeats)
    found: Found = dict.fromkeys(_pleas(sheet), "wording")
    found |= _images(sheet, found)
    for index in list(_set_apart(sheet, found)):
        found.setdefault(index, "look")
    if found:
        spread(sheet, found)
    return dict.fromkeys(_pleas(sheet), "wording") if _is_the_subject(sheet, found) else found


def _pleas(sheet: Sheet) -> Iterator[int]:
    for index, repeat in sheet.repeats.items():
        if not sheet.is_plea(index) or sheet.is_numbered(index) or sheet.is_step(index):
            continue
        heads_bibliography = (
            repeat.opens_list and index + 1 not in sheet.repeats and sheet.has_trait(index + 1, FACTUAL)
        )
        if not heads_bibliography:
            yield index


def _images(sheet: Sheet, pleas: Found) -> Found:
    images: Found = {}
    for index, repeat in sheet.repeats.items():
        if sheet.shapes[index] != Shape.IMAGE or sheet.is_protected(index):
            continue
        if index - 1 in pleas or index + 1 in pleas:
            images[index] = "neighbours"
        elif repeat.pages >= ORNAMENT_PAGES or sheet.at_edge(index):
            images[index] = "image"
    return images


def _set_apart(sheet: Sheet, found: Found) -> Iterator[int]:
    """The lines at the head or tail that are muted or ruled off, or stressed and in the publisher's voice."""
    ruled = set(_ruled_off(sheet))

    def is_voiced(index: int) -> bool:
        return sheet.repeats[index].voiced and sheet.shapes[index] != Shape.HEADING

    def is_apart(index: int) -> bool:
        contrast = sheet.contrast(index)
        return contrast == Contrast.MUTED or index in ruled or (contrast == Contrast.STRESSED and is_voiced(index))

    for run in runs(index for index in sheet.repeats if sheet.at_edge(index) and is_apart(index)):
        above = run[0] - 1
        captions = sheet.has_shape(above, Shape.IMAGE) and above not in sheet.repeats
        introduced = sheet.has_shape(above, *INTRODUCTIONS) and above not in found
        for index in filter(sheet.may_go, run):
            loose = sheet.shapes[index] in _STATEMENTS and not sheet.has_trait(index, LISTED)
            if is_voiced(index) or (loose and not (captions or introduced or sheet.labels_content(index, found))):
                yield index


def _ruled_off(sheet: Sheet) -> Iterator[int]:
    """The few lines that a horizontal rule parts from a text which has no rules of its own."""
    if len({parse_look(look).rules for look in set(sheet.page.looks)}) == 1:
        return
    rules = [parse_look(look).rules for look in sheet.page.looks]
    own = {rules[index] for index in sheet.own if sheet.shapes[index] in (Shape.PROSE, Shape.PROTECTED)}
    if len(own) != 1:
        return
    for run in runs(index for index, count in enumerate(rules) if count not in own):
        shapes = [sheet.shapes[index] for index in run if sheet.shapes[index] not in WORDLESS]
        if len(shapes) <= MAX_RULED_LINES and all(shape in _STATEMENTS for shape in shapes):
            yield from run


def _is_the_subject(sheet: Sheet, found: Found) -> bool:
    """Whether the lines that are no plain pleas outweigh all that would stay, and use the words of the title."""
    lines = [index for index, evidence in found.items() if evidence != "wording" and index in sheet.repeats]
    if sheet.length(lines) <= sum(sheet.page.lengths) - sheet.length(found):
        return False
    return is_about(" ".join(sheet.repeats[at].text for at in lines if not sheet.is_plea(at)), sheet.page.title)
