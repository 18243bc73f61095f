-- The selected nodes of the `site_pages` that meet a condition: each one's turn, and the fields of an Item.
SELECT turn, node_id, kind, hash, coalesce(nullif(image, ''), text) AS text, linked, coalesce(look, '') AS look
FROM nodes JOIN (SELECT turn, page_id FROM site_pages WHERE {condition}) USING (page_id)
WHERE selected
ORDER BY turn, node_id
