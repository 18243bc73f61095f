-- Each field of each site, with its commonest values.
SELECT
    site, kind, count(*) FILTER (topic = 'found'), count(*) FILTER (topic = 'lacking'),
    coalesce(approx_top_k(left(detail, $characters), $values), [])
FROM notes WHERE topic IN ('found', 'lacking') GROUP BY site, kind ORDER BY site, kind LIMIT $fields
