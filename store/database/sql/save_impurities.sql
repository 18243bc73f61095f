DELETE FROM impurities WHERE site IN (FROM new_pending_sites);
DELETE FROM node_hashes WHERE site IN (FROM new_pending_sites);
DELETE FROM pending_sites WHERE site IN (FROM new_pending_sites);
INSERT INTO impurities BY NAME
SELECT new_findings.* EXCLUDE (page_id, node_id), kind, coalesce(nullif(image, ''), text) AS text
FROM new_findings JOIN nodes USING (page_id, node_id)
ORDER BY new_findings.site, new_findings.hash;
INSERT INTO node_hashes BY NAME FROM new_node_hashes;

UPDATE ledger SET removals = wanted.removals, settled = false
FROM (
    SELECT page_id, new_removals.removals
    FROM pages LEFT JOIN new_removals USING (page_id)
    WHERE site IN (FROM new_pending_sites)
) AS wanted
WHERE ledger.page_id = wanted.page_id AND ledger.removals IS DISTINCT FROM wanted.removals;
