-- The readable pages of the changed sites that have a page of several parts, or a page that was found to be a part.
WITH readable AS (
    SELECT site, url, part_urls, part_of FROM pages JOIN ledger USING (page_id) SEMI JOIN pending_sites USING (site)
    WHERE part_urls IS NOT NULL
)
FROM readable WHERE site IN (SELECT site FROM readable WHERE len(part_urls) > 1 OR part_of IS NOT NULL)
ORDER BY site
