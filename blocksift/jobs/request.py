"""What a crawl is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from blocks.links.link import Follow
from blocksift.option_table import Source
from blocksift.settings import Settings
from store.location import Location


@dataclass(frozen=True)
class Job:
    """What the user asked for. The fields after `settings` are the flags of `blocksift crawl`."""

    sources: Sequence[Source]
    settings: Settings
    db: Path
    out: Location | None
    ray: str | None = None
    retry_failed: bool = False
    refresh: bool = False
    defaults: bool = False
    replace: bool = False
    follow: Follow | None = None
