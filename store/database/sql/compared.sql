-- Each page of `latest`, with its earlier and its present Version.
SELECT
    page_id,
    {title: earlier.title, nodes: earlier.nodes, markdown: earlier.markdown, opt_out: earlier.opt_out},
    {title: latest.title, nodes: latest.nodes, markdown: latest.markdown, opt_out: latest.opt_out}
FROM latest JOIN earlier USING (page_id)
