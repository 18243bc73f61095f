-- One row for each thing that the report says of a page. Its counts and its lists are both made from these.
-- Details that differ only in a URL or a line number have one cause.
CREATE TEMP MACRO cause_of(detail) AS
    regexp_replace(regexp_replace(detail, '\w+://\S+', '…', 'g'), '\bline \d+', 'line …', 'g');

CREATE TEMP TABLE notes AS
WITH
    statuses AS (
        SELECT
            CASE WHEN is_failure(status) THEN 'failed' ELSE 'read' END AS topic, page_id, site, status AS kind,
            CASE WHEN status <> 'ok' THEN concat_ws(
                ': ',
                CASE WHEN http_status >= 400 AND NOT contains(coalesce(error, ''), http_status::VARCHAR)
                    THEN 'HTTP ' || http_status END,
                error
            ) END AS detail
        FROM pages
    ),
    reasons AS (
        SELECT 'incomplete' AS topic, page_id, site, unnest(string_split(incomplete, '; ')) AS reason FROM measured
        UNION ALL SELECT 'stale', page_id, site, stale FROM measured WHERE stale IS NOT NULL
    ),
    explained AS (
        FROM statuses
        UNION ALL
        SELECT DISTINCT topic, page_id, site, split_part(reason, ': ', 1), regexp_extract(reason, ': (.*)', 1) FROM reasons
    )
SELECT *, cause_of(detail) AS cause FROM explained
UNION ALL
SELECT 'skipped', page_id, site, skip_reason, coalesce('a copy of ' || duplicate_of, ''), ''
FROM measured WHERE skip_reason IS NOT NULL
UNION ALL
SELECT
    CASE WHEN field.type = 'NULL' THEN 'lacking' ELSE 'found' END, page_id, site, field.key,
    CASE WHEN field.type <> 'NULL' THEN field.value ->> '$' END, NULL
FROM documents, json_each(documents.fields) AS field WHERE documents.fields IS NOT NULL AND gone_at IS NULL
UNION ALL
SELECT 'changes', page_id, site, change, NULL, run::VARCHAR
FROM changes JOIN pages USING (page_id) WHERE run IN (SELECT run FROM latest_runs);
