"""What `blocksift extract` does: it reads one page, and writes its document in one of the formats."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import msgspec

from blocks.data import Document
from blocks.nodes.node import Node, Run
from blocks.writers.markdown import to_markdown
from blocksift.api.extraction import AsyncExtractor, only_target
from blocksift.cli.terminal import say
from render.sources.targets import html_target, read_sources
from render.target import Target


def extract_page(source: str, url: str | None, site: str | None, db: Path | None, options: Any) -> Document:
    target = replace(_target(source, url), site=site)

    async def run() -> Document:
        async with AsyncExtractor(db, **options) as extractor:
            return await extractor.extract_target(target)

    return asyncio.run(run())


def _target(source: str, url: str | None) -> Target:
    if source != "-" and not url:
        return only_target(source, read_sources([source], say))
    try:
        with click.open_file(source, "rb") as file:
            return html_target(file.read(), url)
    except OSError as error:
        raise click.ClickException(f"cannot read {source}: {error.strerror}") from error


def formatted(document: Document, form: str) -> str:
    if form == "json":
        return msgspec.json.encode(document).decode()
    return _titled_markdown(document) if form == "markdown" else str(getattr(document, form))


def _titled_markdown(document: Document) -> str:
    """The body lacks the headline, unless a selector has kept it."""
    if not document.title:
        return document.markdown
    title = Node("heading", document.title, 0, 0, (0, 0, 0, 0), runs=(Run(document.title),), level=1)
    heading = to_markdown([title], {}).strip()
    return document.markdown if document.markdown.partition("\n")[0] == heading else f"{heading}\n\n{document.markdown}"
