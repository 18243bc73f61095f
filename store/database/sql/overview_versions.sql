-- The two sides of the latest changes. What a change led to is what the page's next change replaced, or its document.
WITH chosen AS (
    SELECT page_id, run FROM changes WHERE change = 'changed' AND run IN (SELECT run FROM latest_runs)
    ORDER BY run DESC, url LIMIT $pages
),
versions AS (
    SELECT
        page_id, run, change, previous_title, previous_markdown,
        lead(previous_title IGNORE NULLS) OVER in_time AS next_title,
        lead(previous_markdown IGNORE NULLS) OVER in_time AS next_markdown
    FROM changes SEMI JOIN chosen USING (page_id)
    WINDOW in_time AS (PARTITION BY page_id ORDER BY seen_at)
)
-- An earlier release did not keep the title.
SELECT
    page_id, run,
    concat('Title: ' || previous_title, chr(10), previous_markdown),
    concat(
        CASE WHEN previous_title IS NOT NULL THEN 'Title: ' || coalesce(next_title, title) END,
        chr(10), coalesce(next_markdown, markdown)
    )
FROM versions SEMI JOIN chosen USING (page_id, run) LEFT JOIN documents USING (page_id)
WHERE change = 'changed'
