"""blocksift as a step of a datatrove pipeline: documents whose text is HTML go in, and their main content comes out.

    LocalPipelineExecutor([WarcReader("archives"), BlocksiftExtractor(), JsonlWriter("clean")]).run()

The step sees one page at a time. To lose what a site repeats as well, pass as `db` an earlier crawl of those sites.
"""

from datatrove.data import DocumentsPipeline
from datatrove.pipeline.base import PipelineStep

import blocksift

METADATA = ("title", "author", "published", "language", "site", "page_type", "confidence")


class BlocksiftExtractor(PipelineStep):
    """Each task keeps one browser. `options` are those of `blocksift.Extractor`."""

    type = "EXTRACT"
    name = "blocksift"

    def __init__(self, **options: object) -> None:
        super().__init__()
        self.options = options

    def run(self, data: DocumentsPipeline, rank: int = 0, world_size: int = 1) -> DocumentsPipeline:
        with blocksift.Extractor(**self.options) as extractor:
            for page in data:
                self.stat_update("total")
                try:
                    with self.track_time():
                        document = extractor.extract(html=page.text, url=page.metadata.get("url"))
                except blocksift.PageFailure as failure:
                    self.stat_update("dropped", f"dropped_{failure.status}")
                    continue
                page.text = document.text
                page.metadata |= {name: value for name in METADATA if (value := getattr(document, name)) is not None}
                self.stat_update("forwarded")
                self.update_doc_stats(page)
                yield page
