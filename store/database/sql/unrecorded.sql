-- A row if any change has yet to be recorded.
SELECT page_id FROM earlier UNION ALL
SELECT page_id FROM documents WHERE changed_at IS NULL OR (page_id IN (SELECT page_id FROM deletions)) <> (gone_at IS NOT NULL)
LIMIT 1
