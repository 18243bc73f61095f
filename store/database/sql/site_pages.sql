-- The pages of the sites in $sites, in the order of learning. A page that removals have emptied still teaches,
-- and so does a deleted page that has kept its document.
SELECT site, url, published, title, canonical_url, outline, profile,
    -- Schema 1 recorded no source, and a URL that held a secret may have been listed.
    coalesce(source IN ('listed', 'secret'), starts_with(url, 'http')) AS was_listed,
    status NOT IN ('ok', 'empty') AS is_gone
FROM pages JOIN ledger USING (page_id) JOIN (SELECT page_id, source FROM captures) USING (page_id)
WHERE site IN (SELECT unnest($sites)) AND outline IS NOT NULL
    AND (status IN ('ok', 'empty') OR page_id IN (SELECT page_id FROM documents))
ORDER BY site, published NULLS LAST, url
