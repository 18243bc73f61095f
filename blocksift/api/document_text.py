"""A document as one piece of text, as the command prints it and the service sends it."""

from typing import Any

import msgspec

from blocks.document_tree import Branch, Leaf
from blocks.nodes.node import TextRun
from blocks.stages import Document
from blocks.writers.markdown import to_markdown


def formatted(document: Document, form: str) -> str:
    if form == "json":
        return msgspec.json.encode(json_fields(document)).decode()
    return titled(document.markdown, document.title) if form == "markdown" else str(getattr(document, form))


def json_fields(document: Document) -> dict[str, Any]:
    """Without the tree, which would only say again what the Markdown does."""
    return {name: value for name, value in msgspec.structs.asdict(document).items() if name != "tree"}


def titled(markdown: str, title: str | None) -> str:
    """The body lacks the headline, unless a selector has kept it."""
    if not title:
        return markdown
    heading = to_markdown(Branch("document", [Leaf("heading", title, runs=(TextRun(title),), level=1)])).strip()
    return markdown if markdown.partition("\n")[0] == heading else f"{heading}\n\n{markdown}"
