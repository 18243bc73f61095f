UPDATE ledger SET grouped_as = listed.site, choices = NULL, removals = NULL
FROM (SELECT unnest($ids::BIGINT[]) AS page_id, unnest($sites::VARCHAR[]) AS site) AS listed
WHERE ledger.page_id = listed.page_id;
