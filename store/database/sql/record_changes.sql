-- `differing` holds the pages whose documents have changed, and `this_run` the time and the run's number.
UPDATE documents SET changed_at = earlier.changed_at, gone_at = earlier.gone_at
FROM earlier WHERE documents.page_id = earlier.page_id AND documents.changed_at IS NULL;

CREATE TEMP TABLE noticed AS
WITH compared AS (
    SELECT
        page_id, url, changed_at, gone_at, coalesce(starts_with(round, 'refresh'), false) AS refreshed,
        page_id IN (FROM differing) AS differs,
        page_id IN (SELECT page_id FROM deletions) AS deleted
    FROM documents JOIN ledger USING (page_id)
)
SELECT *, CASE WHEN changed_at IS NULL OR gone_at IS NOT NULL AND NOT deleted THEN 'added' WHEN differs THEN 'changed' END AS change
FROM compared WHERE changed_at IS NULL OR differs OR deleted <> (gone_at IS NOT NULL);

INSERT INTO changes BY NAME
SELECT
    url, change, seen_at, run, page_id,
    CASE WHEN differs THEN markdown END AS previous_markdown, CASE WHEN differs THEN title END AS previous_title
FROM noticed LEFT JOIN (SELECT page_id, markdown, title FROM earlier) USING (page_id), this_run
WHERE change IS NOT NULL AND (refreshed OR changed_at IS NOT NULL)
UNION ALL BY NAME
SELECT url, 'gone' AS change, seen_at, run, page_id FROM noticed, this_run WHERE deleted AND gone_at IS NULL;

UPDATE documents SET
    changed_at = CASE WHEN change IS NULL THEN noticed.changed_at ELSE seen_at END,
    gone_at = CASE WHEN deleted THEN coalesce(noticed.gone_at, seen_at) END
FROM noticed, this_run WHERE documents.page_id = noticed.page_id;

DELETE FROM earlier;
