SELECT
    count(*) AS pages,
    (SELECT count(*) FROM measured) AS documents,
    count(*) FILTER (is_failure(status)) AS failed,
    (SELECT count(incomplete) FROM measured) AS incomplete,
    (SELECT count(skip_reason) FROM measured) AS skipped,
    (SELECT count(*) FROM site_totals) AS sites,
    (SELECT count(*) FROM impurities) AS impurities,
    (SELECT count(*) FROM site_totals WHERE impurities > 0) AS impure_sites,
    (SELECT count(*) FROM nodes WHERE impurity IS NOT NULL OR reason LIKE '%of impurities') AS nodes_removed,
    (SELECT median(characters) FROM measured) AS median_characters,
    (SELECT median(confidence) FROM measured) AS median_confidence,
    median(elapsed_ms) FILTER (parts > 0) AS median_ms,
    quantile_cont(elapsed_ms, 0.95) FILTER (parts > 0) AS slow_ms
FROM pages
