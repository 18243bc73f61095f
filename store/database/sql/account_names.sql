-- The commonest name of each account on a shared host, whose site may be no more than an id.
SELECT site, first(site_name ORDER BY documents DESC, site_name)
FROM (
    SELECT site, site_name, count(*) AS documents FROM documents
    WHERE contains(site, '/') AND NOT starts_with(site, 'file:') AND site_name IS NOT NULL
    GROUP BY ALL
)
GROUP BY site
