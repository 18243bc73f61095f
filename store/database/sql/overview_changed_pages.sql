-- The pages of the latest run that found any change, the deleted ones first.
SELECT change, changes.url, left(title, $characters)
FROM changes LEFT JOIN pages USING (page_id)
WHERE run = (SELECT max(run) FROM changes)
ORDER BY change DESC, changes.url LIMIT $pages
