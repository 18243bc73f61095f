DELETE FROM memory.chosen WHERE page_id IN (
    SELECT page_id FROM documents WHERE duplicate_of IN (SELECT url FROM documents SEMI JOIN memory.chosen USING (page_id))
);

CREATE TEMP TABLE ranked AS
WITH digested AS (
    SELECT
        page_id,
        row_number() OVER (ORDER BY skip_reason IS NOT NULL, published NULLS LAST, length(url), url) AS rank,
        -- A post of pictures alone has no text, yet differs from the next one.
        md5(CASE WHEN text = '' THEN images::VARCHAR ELSE text END) AS digest
    FROM documents SEMI JOIN memory.chosen USING (page_id)
)
SELECT arg_min(page_id, rank) AS page_id, min(rank) AS rank FROM digested GROUP BY digest;

DELETE FROM memory.chosen WHERE page_id NOT IN (SELECT page_id FROM ranked);
