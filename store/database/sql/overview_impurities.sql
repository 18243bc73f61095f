-- The most widespread impurities of the largest sites that have any.
WITH chosen AS (
    SELECT site, pages AS site_pages, impurities AS total FROM site_totals
    WHERE impurities > 0 ORDER BY pages DESC, site LIMIT $sites
)
SELECT site, site_pages, total, kind, left(text, $characters), pages, retired
FROM impurities JOIN chosen USING (site)
QUALIFY row_number() OVER (PARTITION BY site ORDER BY pages DESC, hash) <= $each
ORDER BY site_pages DESC, site, pages DESC, hash
