-- The pages among $ids with a content node that none of the $holders of the same site has.
SELECT DISTINCT url
FROM (FROM nodes WHERE role = 'content' AND page_id IN (SELECT unnest($ids::BIGINT[])))
ANTI JOIN (SELECT site, hash FROM nodes WHERE page_id IN (SELECT unnest($holders::BIGINT[]))) USING (site, hash)
