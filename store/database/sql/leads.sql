-- The pages among $ids, each with its id and the fields of Leads.
WITH chosen AS (
    SELECT page_id, string_agg(text, chr(10) ORDER BY node_id) AS text
    FROM nodes WHERE (selected OR kept) AND page_id IN (SELECT unnest($ids::BIGINT[])) GROUP BY page_id
)
SELECT page_id, captures.status, captures.final_url, site, captures.links, part_urls, chosen.text, profile
FROM pages JOIN captures USING (page_id) JOIN ledger USING (page_id) LEFT JOIN chosen USING (page_id)
WHERE page_id IN (SELECT unnest($ids::BIGINT[]))
