-- Each status, with its commonest cause and a page that had it.
WITH causes AS (SELECT status, error, count(*) AS pages, min(url) AS url FROM pages GROUP BY ALL)
SELECT
    status,
    sum(pages)::BIGINT AS total,
    left(first(error ORDER BY pages DESC, url), $characters),
    left(first(url ORDER BY pages DESC, url), $characters)
FROM causes GROUP BY status ORDER BY status <> 'ok', total DESC, status
