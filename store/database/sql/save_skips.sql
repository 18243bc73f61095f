UPDATE documents SET skip_reason = wanted.skip_reason, duplicate_of = wanted.duplicate_of
FROM (
    SELECT page_id, new_skips.skip_reason, new_skips.duplicate_of
    FROM documents LEFT JOIN new_skips USING (page_id)
    WHERE site IN (SELECT unnest($sites))
        AND (documents.skip_reason, documents.duplicate_of) IS DISTINCT FROM (new_skips.skip_reason, new_skips.duplicate_of)
) AS wanted
WHERE documents.page_id = wanted.page_id
