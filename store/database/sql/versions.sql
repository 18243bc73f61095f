-- The pages among $ids that have a document, as rows of `earlier`.
WITH
    wanted AS (SELECT unnest($ids::BIGINT[]) AS page_id),
    all_nodes AS (
        SELECT
            page_id,
            -- An image's hash leaves out the parts of its URL that vary.
            list({value: CASE WHEN text = '' THEN hash::VARCHAR ELSE text END, kept: kept} ORDER BY node_id) AS nodes
        FROM nodes SEMI JOIN wanted USING (page_id) GROUP BY page_id
    )
SELECT
    page_id, fetched_at, hash, markdown, changed_at, gone_at,
    documents.title, coalesce(all_nodes.nodes, []) AS nodes, opt_out
FROM documents SEMI JOIN wanted USING (page_id) JOIN pages USING (page_id)
LEFT JOIN all_nodes USING (page_id)
