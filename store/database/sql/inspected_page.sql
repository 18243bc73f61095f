-- The page that was listed under one of the names, or else one that led there.
SELECT
    page_id, site, status, error, analyser, choices,
    NOT settled OR coalesce(site IN (FROM pending_sites), false) AS learning
FROM pages JOIN ledger USING (page_id)
WHERE list_contains($names, url) OR list_contains($names, final_url)
ORDER BY list_position($names, url) NULLS LAST, url
LIMIT 1
