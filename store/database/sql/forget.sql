-- Notes what the removal of the `unwanted` pages, or of parts of them, leaves to do.
INSERT INTO pending_sites SELECT site FROM pages SEMI JOIN unwanted USING (page_id) WHERE site <> '' EXCEPT FROM pending_sites;
DELETE FROM forgotten WHERE page_id IN (SELECT page_id FROM pages SEMI JOIN unwanted USING (page_id));
INSERT INTO forgotten BY NAME
SELECT page_id, url, now() AS forgotten_at FROM pages SEMI JOIN unwanted USING (page_id)
WHERE page_id IN (SELECT page_id FROM documents UNION SELECT page_id FROM revisions);
