FROM pending_sites SELECT 1 UNION ALL FROM ledger SELECT 1 WHERE NOT settled OR choices IS NULL LIMIT 1;
