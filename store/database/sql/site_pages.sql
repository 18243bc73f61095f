-- The pages of the sites in $sites, in the order of learning. A page that removals have emptied still teaches,
-- and so does a deleted page that has kept its document.
CREATE OR REPLACE TEMP TABLE site_pages AS
SELECT
    row_number() OVER (ORDER BY site, published NULLS LAST, url) AS turn,
    page_id, site, url, published, title, canonical_url
FROM pages
WHERE site IN (SELECT unnest($sites)) AND (status IN ('ok', 'empty') OR page_id IN (SELECT page_id FROM documents));
