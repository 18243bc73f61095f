-- All the impurities of the largest sites that have any. The bound falls between two sites.
WITH chosen AS (
    SELECT site, pages AS site_pages FROM site_totals WHERE impurities > 0
    QUALIFY sum(impurities) OVER (ORDER BY pages DESC, site) - impurities < $impurities
)
SELECT site, site_pages, kind, text, pages, retired, evidence, removed_from
FROM impurities JOIN chosen USING (site)
ORDER BY site_pages DESC, site, pages DESC, hash
