"""A crawl's tables as DataFrames, its export, its rules, and forgetting pages."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Unpack

from blocks.stages import Rule
from blocksift.api.progress import Logged
from blocksift.jobs.export import Export, run_export
from blocksift.jobs.field_counts import FieldCount, count_fields
from blocksift.jobs.summary import Summary
from blocksift.option_table import DownloadOptions, Selectors, Source, as_sources
from store.choices import read_choices
from store.database import query
from store.export import formats
from store.export.subset import Dedupe
from store.location import locate

if TYPE_CHECKING:
    import pandas as pd

    from blocksift.jobs.amending import Amendment
    from blocksift.jobs.field_examples import Examples


@dataclass(frozen=True)
class Crawl:
    """A crawl's database, or an exported dataset's folder. It is open only during a call."""

    db: Source = "crawl.duckdb"
    summary: Summary | None = None  # of the run that returned this object

    def documents(self) -> "pd.DataFrame":
        """The main content and metadata of each ok page."""
        return query.table_frame(locate(self.db), "documents", "url")

    def pages(self) -> "pd.DataFrame":
        """One row for each listed or followed URL, with its status."""
        return query.table_frame(locate(self.db), "pages", "url")

    def blocks(self) -> "pd.DataFrame":
        """The visual regions of each page, kept or dropped."""
        return query.table_frame(locate(self.db), "blocks", "url, block_id")

    def nodes(self) -> "pd.DataFrame":
        """Each paragraph, heading, image and so on, with the reason for its verdict."""
        return query.table_frame(locate(self.db), "nodes", "url, node_id")

    def impurities(self) -> "pd.DataFrame":
        """What each site repeats inside its content."""
        return query.table_frame(locate(self.db), "impurities", "site, pages DESC, hash")

    def links(self) -> "pd.DataFrame":
        """Each page's links to other pages."""
        return query.table_frame(locate(self.db), "links", "url, target")

    def changes(self) -> "pd.DataFrame":
        """The pages that were added, changed or gone, the latest last."""
        return query.table_frame(locate(self.db), "changes", "seen_at, url")

    def sql(self, sql: str, parameters: query.Parameters = None) -> "pd.DataFrame":
        """Runs a read-only query. `parameters` fill its `?` or `$name` placeholders."""
        return query.frame(locate(self.db), sql, parameters)

    def export(
        self,
        out: Source | None = None,
        *,
        format: formats.Format = "parquet",
        where: str | None = None,
        since: str | date | None = None,
        dedupe: Dedupe | None = None,
        all: bool = False,
        shard_mb: float | None = None,
        replace: bool = False,
        chunk_size: int | None = None,
        images: bool = False,
        images_from: Source | Iterable[Source] = (),
        **options: Unpack[DownloadOptions],
    ) -> int:
        """Does what `blocksift export` does, and returns the number of documents. `out` is `dataset` by default."""
        chosen = (
            locate(self.db),
            None if out is None else locate(out),
            format,
            where,
            dedupe,
            since,
            shard_mb,
            replace,
            chunk_size,
        )
        return run_export(Export(*chosen, images, list(as_sources(images_from)), options, all), Logged()).documents

    def rules(self) -> list[Rule]:
        """Each site's own selectors."""
        return list(read_choices(locate(self.db)).rules)

    def add_rule(
        self,
        site: str,
        *,
        keep: Selectors = (),
        drop: Selectors = (),
        click: Selectors = (),
        wait_for: Selectors = (),
        out: Source | None = None,
        ray: str | None = None,
    ) -> Rule:
        """Does what `blocksift rules add` does, and returns the site's whole rule."""
        return self._amendment(out, ray).add_rule(site, keep, drop, click, wait_for)

    def remove_rule(
        self,
        site: str,
        *,
        keep: Selectors = (),
        drop: Selectors = (),
        click: Selectors = (),
        wait_for: Selectors = (),
        out: Source | None = None,
        ray: str | None = None,
    ) -> None:
        """Does what `blocksift rules remove` does: without selectors, the whole rule goes."""
        self._amendment(out, ray).remove_rule(site, keep=keep, drop=drop, click=click, wait_for=wait_for)

    def fields(self) -> list[FieldCount]:
        """Each site's fields, with the number of pages that have them."""
        return count_fields(locate(self.db), read_choices(locate(self.db)).fields)

    def learn_fields(
        self, examples: "Examples", *, out: Source | None = None, ray: str | None = None
    ) -> list[FieldCount]:
        """Does what `blocksift fields learn` does. The examples are a CSV file, or its rows as mappings."""
        return self._amendment(out, ray).learn_fields(examples)

    def add_field(
        self, site: str, name: str, selector: str, *, out: Source | None = None, ray: str | None = None
    ) -> FieldCount:
        """Does what `blocksift fields add` does."""
        return self._amendment(out, ray).add_field(site, name, selector)

    def remove_fields(
        self, site: str, name: str | None = None, *, out: Source | None = None, ray: str | None = None
    ) -> None:
        """Does what `blocksift fields remove` does."""
        self._amendment(out, ray).remove_fields(site, name)

    def forget(self, urls: Source | Iterable[Source], *, out: Source | None = None, ray: str | None = None) -> int:
        """Does what `blocksift forget` does, and returns the number of pages removed."""
        return self._amendment(out, ray).forget([os.fspath(url) for url in as_sources(urls)])

    def _amendment(self, out: Source | None, ray: str | None) -> "Amendment":
        from blocksift.jobs.amending import Amendment  # brings the browser's modules, which a query does not need

        return Amendment(locate(self.db), Logged(), None if out is None else locate(out), ray)
