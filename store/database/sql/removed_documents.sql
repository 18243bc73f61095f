-- The `revised` pages that have no `chosen` document, with what an index may know them by.
CREATE TABLE memory.main.removed AS
SELECT
    page_id, NULL::VARCHAR AS id, coalesce(pages.url, forgotten.url) AS url,
    coalesce(revised_at, forgotten_at, now()) AS gone_at
FROM memory.main.revised ANTI JOIN memory.main.chosen USING (page_id)
LEFT JOIN pages USING (page_id)
LEFT JOIN revisions USING (page_id) LEFT JOIN forgotten USING (page_id)
