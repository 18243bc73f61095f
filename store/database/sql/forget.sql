-- Notes what the removal of the `unwanted` pages leaves to do.
INSERT INTO pending_sites SELECT site FROM pages SEMI JOIN unwanted USING (page_id) WHERE site <> '' EXCEPT FROM pending_sites;
INSERT INTO forgotten SELECT page_id FROM documents SEMI JOIN unwanted USING (page_id) EXCEPT FROM forgotten;
