DELETE FROM impurities WHERE site IN (FROM new_pending_sites);
DELETE FROM node_hashes WHERE site IN (FROM new_pending_sites);
DELETE FROM pending_sites WHERE site IN (FROM new_pending_sites);
DELETE FROM notes WHERE site IN (FROM new_pending_sites) AND (site, name) NOT IN (SELECT site, name FROM new_kept_notes);
INSERT INTO notes FROM new_notes;
INSERT INTO impurities FROM new_impurities;
INSERT INTO node_hashes FROM new_node_hashes;

UPDATE ledger SET removals = wanted.removals, settled = false
FROM (
    SELECT page_id, new_removals.removals
    FROM pages LEFT JOIN new_removals USING (page_id)
    WHERE site IN (FROM new_pending_sites)
) AS wanted
WHERE ledger.page_id = wanted.page_id AND ledger.removals IS DISTINCT FROM wanted.removals;
