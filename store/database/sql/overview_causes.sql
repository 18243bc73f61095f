-- How many pages have each cause of each status, and of each reason to be incomplete, stale or skipped.
WITH
    counted AS (FROM notes WHERE topic IN ('read', 'failed', 'incomplete', 'stale', 'skipped')),
    kinds AS (SELECT topic, kind, count(DISTINCT page_id) AS total FROM counted GROUP BY ALL)
SELECT topic, kind, total, left(cause, $characters) AS shown, count(DISTINCT page_id) AS pages
FROM counted JOIN kinds USING (topic, kind)
GROUP BY topic, kind, total, shown
ORDER BY kind <> 'ok', total DESC, kind, shown = 'rarer causes', pages DESC, shown
