"""The self-contained HTML files: the inspector of one page, and the report on a crawl."""
