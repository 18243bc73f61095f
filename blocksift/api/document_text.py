"""A document as one piece of text, as the command prints it and the service sends it."""

import msgspec

from blocks.nodes.node import Node, Run
from blocks.stages import Document
from blocks.writers.markdown import to_markdown


def formatted(document: Document, form: str) -> str:
    if form == "json":
        return msgspec.json.encode(document).decode()
    return titled(document.markdown, document.title) if form == "markdown" else str(getattr(document, form))


def titled(markdown: str, title: str | None) -> str:
    """The body lacks the headline, unless a selector has kept it."""
    if not title:
        return markdown
    node = Node("heading", title, 0, 0, (0, 0, 0, 0), runs=(Run(title),), level=1)
    heading = to_markdown([node], {}).strip()
    return markdown if markdown.partition("\n")[0] == heading else f"{heading}\n\n{markdown}"
