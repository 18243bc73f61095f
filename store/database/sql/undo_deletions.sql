UPDATE ledger SET settled = false
FROM pages
WHERE ledger.page_id = pages.page_id AND pages.page_id IN (SELECT unnest($ids::BIGINT[]))
    AND status IN ('gone', 'redirected') AND merit > 0
