-- Counts the `exported` documents for which `pages` has neither the same capture nor one that could have replaced it.
SELECT count(*)
FROM exported ANTI JOIN forgotten USING (page_id) ANTI JOIN (
    SELECT
        page_id,
        strftime(make_timestamp(epoch_us(fetched_at)), '%Y-%m-%dT%H:%M:%SZ') AS date,
        status IN ('ok', 'joined', 'empty') OR page_id IN (SELECT page_id FROM documents) AS rendered
    FROM pages
) AS stored
ON exported.page_id = stored.page_id AND (
    exported.date IS NULL
    OR stored.date = exported.date
    OR rendered AND (stored.date > exported.date OR exported.incomplete IS NOT NULL)
)
