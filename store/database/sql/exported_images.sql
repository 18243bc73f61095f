-- The `exported` documents that may show an image, each with the addresses of its own and of its items' images.
SELECT
    exported.url,
    coalesce(final_url, exported.url),
    markdown,
    list_concat([image.url FOR image IN images], [item.image FOR item IN items])
FROM exported LEFT JOIN pages USING (page_id)
WHERE contains(markdown, '![')
ORDER BY exported.url
