"""The commands `serve` and `mcp`. They import the service, and the libraries of its extra, only when they run."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from blocksift.cli import flags
from blocksift.cli.terminal import say

if TYPE_CHECKING:
    from blocksift.service.shared_extractor import SharedExtractor

EXTRA_MODULES = ("mcp", "re2", "starlette", "uvicorn")

learning = click.option(
    "--db", metavar="FILE|DATASET", type=flags.PATH, help="Apply this crawl's choices, impurities and rules."
)


@click.command()
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Any but loopback needs BLOCKSIFT_TOKEN.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@click.option(
    "--jobs", metavar="FOLDER", type=flags.PATH, default="blocksift-jobs", help="Keeps the crawls that callers start."
)
@learning
@flags.choosing
@flags.pacing
@flags.rendering_for_others
def serve(host: str, port: int, jobs: Path, db: Path | None, **options: Any) -> None:
    """Answer HTTP requests for pages, Firecrawl's API at /v2, and MCP at /mcp.

    \b
    Examples:
      blocksift serve --db crawl.duckdb
      curl "localhost:8000/extract?url=https://example.com/article&format=markdown"
    """
    extractor = _extractor(db, options)
    import asyncio

    from blocksift.service import web

    asyncio.run(web.serve(extractor, host, port, jobs.expanduser().absolute(), say))


@click.command()
@learning
@flags.choosing
@flags.pacing
@flags.rendering_for_others
def mcp(db: Path | None, **options: Any) -> None:
    """Give an MCP client the tools read_page and map_site, over standard input and output.

    \b
    Example, in the client's configuration:
      {"mcpServers": {"blocksift": {"command": "blocksift", "args": ["mcp"]}}}
    """
    extractor = _extractor(db, options)
    import asyncio

    from blocksift.service.stdio import serve_stdio

    asyncio.run(serve_stdio(extractor))


def _extractor(db: Path | None, options: Any) -> "SharedExtractor":
    flags.settings(options)
    if not all(map(find_spec, EXTRA_MODULES)):
        raise click.ClickException(
            "this command needs more libraries: in blocksift's clone, run pip install '.[serve]'"
        )
    from blocksift.service.shared_extractor import SharedExtractor

    return SharedExtractor(db, **options)
