-- Each page's id, and the fields of a KnownPage.
SELECT page_id, status, grouped_as, round, incomplete, fetched_at, url, source
FROM pages JOIN ledger USING (page_id) JOIN (SELECT page_id, source FROM captures) USING (page_id)
