-- The least confident documents.
WITH least_sure AS (FROM measured ORDER BY confidence, page_id LIMIT $documents)
SELECT url, left(title, $characters), page_type, characters, confidence
FROM least_sure JOIN pages USING (page_id) ORDER BY confidence, url
