-- Each page of `latest`, with its earlier and its present Version.
SELECT
    page_id,
    {title: earlier.title, nodes: earlier.nodes, links: earlier.links},
    {title: latest.title, nodes: latest.nodes, links: latest.links}
FROM latest JOIN earlier USING (page_id)
