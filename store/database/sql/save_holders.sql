UPDATE ledger SET part_of = found.url, choices = NULL, removals = NULL
FROM (SELECT unnest($ids::BIGINT[]) AS page_id, unnest($urls::VARCHAR[]) AS url) AS found
WHERE ledger.page_id = found.page_id;
