"""Recognises the heading of a page's comments."""

import re

from blocks.nodes.node import Node
from blocks.phrases import any_of

_MAX_HEADING_CHARACTERS = 120
_MAX_LABEL_CHARACTERS = 24
_COMMENTS_HEADING = re.compile(
    rf"^\W*(?:\w+\s){{0,2}}?\W?{any_of('posts.comments')}\b"
    rf"(?:\W*\d*\W*$|\s?(?:{any_of('posts.after_comments')}|[“\"«„(])|\W+\d)"
    f"|^.{{0,12}}{any_of('posts.comments_unspaced')}.{{0,20}}$|[》”」].{{0,6}}{any_of('posts.comments_after_title')}",
    re.IGNORECASE,
)


def announces_comments(node: Node) -> bool:
    if node.kind != "heading" and (
        len(node.text) > _MAX_LABEL_CHARACTERS
        or node.kind == "list_item"
        or any(run.link is not None for run in node.runs)
    ):
        return False
    return 2 <= len(node.text) <= _MAX_HEADING_CHARACTERS and bool(_COMMENTS_HEADING.search(node.text))
