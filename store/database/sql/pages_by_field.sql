SELECT site, field.key, list(page_id) FILTER (field.type <> 'NULL'), list(page_id) FILTER (field.type = 'NULL')
FROM documents, json_each(documents.fields) AS field
WHERE documents.fields IS NOT NULL AND gone_at IS NULL
GROUP BY ALL
