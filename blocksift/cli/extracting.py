"""What `blocksift extract` does: it reads one page from a URL, a file or standard input."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from blocks.stages import Document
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
