-- Those of the pages in $ids that are stored, each with its site and the fields of a Quality.
SELECT page_id, site, merit, incomplete, fetched_at, gist
FROM ledger JOIN pages USING (page_id)
WHERE page_id IN (SELECT unnest($ids))
