-- The two sides of the latest changes. What a change led to is what the page's next change replaced, or its document.
WITH chosen AS (
    SELECT page_id, run FROM changes WHERE change = 'changed' AND run IN (SELECT run FROM latest_runs)
    ORDER BY run DESC, url LIMIT $pages
),
versions AS (
    SELECT
        page_id, run, change, previous_markdown,
        lead(previous_markdown IGNORE NULLS) OVER (PARTITION BY page_id ORDER BY seen_at) AS next_markdown
    FROM changes SEMI JOIN chosen USING (page_id)
)
SELECT page_id, run, coalesce(previous_markdown, ''), coalesce(next_markdown, markdown, '')
FROM versions SEMI JOIN chosen USING (page_id, run) LEFT JOIN documents USING (page_id)
WHERE change = 'changed'
