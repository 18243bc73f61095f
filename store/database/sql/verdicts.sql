-- One page's nodes, as the fields of a Verdict.
SELECT
    score, role, selected, kept, reason, impurity,
    impurity IS NOT NULL OR reason LIKE '%--drop' OR reason LIKE '%of impurities' AS thrown_out
FROM nodes WHERE page_id = ? ORDER BY node_id
