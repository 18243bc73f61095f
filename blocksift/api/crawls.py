"""A crawl's tables as DataFrames, and its export."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

from blocksift.jobs.summary import Summary
from blocksift.messages import logger
from blocksift.options import Source
from blocksift.settings import check_choice
from store.database import query
from store.export import formats
from store.location import locate

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Crawl:
    """A crawl's database, or an exported dataset's folder. It is open only during a call."""

    db: Source = "crawl.duckdb"
    summary: Summary | None = None  # of the run that returned this object

    def documents(self) -> "pd.DataFrame":
        """The main content and metadata of each ok page."""
        return self.sql("FROM documents ORDER BY url")

    def pages(self) -> "pd.DataFrame":
        """One row for each listed URL, with its status."""
        return self.sql("FROM pages ORDER BY url")

    def blocks(self) -> "pd.DataFrame":
        """The visual regions of each page, kept or dropped."""
        return self.sql("FROM blocks ORDER BY url, block_id")

    def nodes(self) -> "pd.DataFrame":
        """Each paragraph, heading, image and so on, with the reason for its verdict."""
        return self.sql("FROM nodes ORDER BY url, node_id")

    def impurities(self) -> "pd.DataFrame":
        """What each site repeats inside its content."""
        return self.sql("FROM impurities ORDER BY site, pages DESC, hash")

    def sql(self, sql: str, parameters: query.Parameters = None) -> "pd.DataFrame":
        """Runs a read-only query. `parameters` fill its `?` or `$name` placeholders."""
        return query.frame(locate(self.db), sql, parameters)

    def export(
        self,
        out: Source = "dataset",
        *,
        format: formats.Format = "parquet",
        where: str | None = None,
        dedupe: formats.Dedupe | None = None,
        shard_mb: float = formats.SHARD_MB,
        replace: bool = False,
    ) -> int:
        """Does what `blocksift export` does, and returns the number of documents."""
        check_choice("format", format, get_args(formats.Format))
        check_choice("dedupe", dedupe, (*get_args(formats.Dedupe), None))
        return formats.export(locate(self.db), locate(out), format, where, dedupe, shard_mb, logger.warning, replace)
