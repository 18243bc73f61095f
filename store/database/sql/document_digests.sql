-- A digest of each document's row. It leaves out only the times of visits, so a new column counts by itself.
SELECT page_id, (hash(*COLUMNS(lambda name: name NOT IN ('date', 'checked_at'))) >> 1)::BIGINT AS digest FROM documents
