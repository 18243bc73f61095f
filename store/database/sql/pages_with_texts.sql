-- The documents of earlier runs that have one of these digests of a text, or whose page has shown one instead.
SELECT page_id FROM documents JOIN ledger USING (page_id) LEFT JOIN checks USING (page_id)
WHERE changed_at IS NOT NULL AND coalesce(found, (gist ->> 0)::BIGINT) IN (SELECT unnest($texts::BIGINT[]))
