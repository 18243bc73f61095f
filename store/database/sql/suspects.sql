-- The pages that were fetched again, and whose documents are not simply equal.
SELECT page_id FROM earlier JOIN documents USING (page_id) JOIN pages USING (page_id)
WHERE (earlier.hash IS DISTINCT FROM documents.hash OR earlier.opt_out IS DISTINCT FROM documents.opt_out)
    AND earlier.fetched_at <> pages.fetched_at
