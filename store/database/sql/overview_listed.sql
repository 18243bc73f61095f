-- The notes that the report lists. Sites and causes take turns, so that a bound cuts only the longest lists.
WITH
    placed AS (
        SELECT
            topic, page_id, kind, cause, detail,
            row_number() OVER (PARTITION BY topic, kind, cause, site ORDER BY page_id) AS turn
        FROM notes
    ),
    chosen AS (FROM placed QUALIFY row_number() OVER (PARTITION BY topic ORDER BY turn, page_id, kind) <= $pages)
SELECT
    topic, kind, left(cause, $characters), left(detail, $characters),
    page_id, url, pages.site, left(title, $characters), status, parts > 0, characters, round(confidence, 2)
FROM chosen JOIN pages USING (page_id) LEFT JOIN measured USING (page_id)
ORDER BY topic, kind = 'added', kind, url
