-- Each of these pages with its capture, and with the plain columns of its document if it has one.
SELECT
    p.url, p.status, p.fetched_at, p.final_url, p.http_status, p.error, c.snapshots, c.incomplete, c.links,
    CASE WHEN d.id IS NOT NULL THEN struct_pack(
        d.id, d.url, d.text, d.date, d.markdown, d.html, d.title, d.author, d.published, d.language, d.canonical_url,
        d.next_page, d.site, d.site_name, d.page_type, d.images, d.comments, d.confidence, d.incomplete, d.media_type
    ) END
FROM pages p JOIN captures c USING (page_id) LEFT JOIN documents d USING (page_id)
WHERE page_id IN (SELECT unnest($ids))
ORDER BY p.fetched_at, p.url
