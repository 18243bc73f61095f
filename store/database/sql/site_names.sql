-- Rows of schemas 1 and 2 have no digest. Any that replace them will.
SELECT coalesce(teaches, page_id) FROM site_pages LEFT JOIN ledger USING (page_id) ORDER BY turn
