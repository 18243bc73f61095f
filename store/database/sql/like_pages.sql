WITH read AS (SELECT page_id, site, string_split(url, '/') AS steps FROM pages WHERE status = 'ok')
SELECT own.page_id, own.site, min_by(
    other.page_id,
    (own.steps[4] IS DISTINCT FROM other.steps[4], len(own.steps) <> len(other.steps), other.page_id),
    $count
)
FROM read AS own JOIN read AS other USING (site)
WHERE own.page_id IN (SELECT unnest($ids::BIGINT[]))
GROUP BY ALL
