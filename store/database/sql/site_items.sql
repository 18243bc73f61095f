SELECT turn, node_id, kind, hash, coalesce(nullif(image, ''), text), linked, coalesce(look, '')
FROM nodes JOIN site_pages USING (page_id)
WHERE selected
ORDER BY turn, node_id;
