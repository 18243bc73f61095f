-- The least confident documents.
WITH least_sure AS (FROM measured ORDER BY confidence, page_id LIMIT $documents)
SELECT page_id, url, least_sure.site, left(title, $characters), page_type, characters, confidence, incomplete
FROM least_sure JOIN pages USING (page_id) ORDER BY confidence, url
