-- For each page, its slot of $size places in the order of writing, and a number that changes whenever its rows do.
-- Beside the serial, that takes what is updated in place, and what could differ in a copy of the database.
CREATE TABLE memory.versions AS
SELECT
    page_id,
    serial // $size AS slot,
    hash(serial, pages, changed_at, gone_at, analyser, choices, rule, removals, teaches) AS version
FROM ledger LEFT JOIN pages USING (page_id) LEFT JOIN (SELECT page_id, changed_at, gone_at FROM documents) USING (page_id)
