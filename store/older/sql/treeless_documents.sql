-- The `exported` documents that were stored before schema 4, each with its page's nodes and their verdicts.
SELECT url, html, snapshots, analysis, nodes
FROM (FROM exported WHERE tree IS NULL AND gone_at IS NULL) AS documents
JOIN (
    SELECT
        page_id,
        list(
            (kind, if(kept, text, ''), if(kept, image, NULL), kept, reason = 'matched by --keep',
            reason IN ('matched by --drop', 'an impurity of the site', 'inside a header or footer of impurities'))
            ORDER BY node_id
        ) AS nodes
    FROM nodes SEMI JOIN (FROM exported WHERE tree IS NULL) USING (page_id) GROUP BY page_id
) USING (page_id)
LEFT JOIN (SELECT page_id, snapshots, analysis FROM analyses) USING (page_id)
