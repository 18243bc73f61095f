-- Each page's id, and the fields of a KnownPage.
SELECT page_id, status, grouped_as, round, incomplete, fetched_at FROM pages JOIN ledger USING (page_id)
