-- Documents from before schema 4 count as revised by the next crawl, also if that removes them.
INSERT INTO revisions BY NAME SELECT page_id, 0 AS digest FROM documents ANTI JOIN revisions USING (page_id)
