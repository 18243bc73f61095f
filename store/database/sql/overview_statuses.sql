-- Each cause of each status, with a few pages that had it. Causes that differ only in a URL or a line number are one.
WITH causes AS (
    SELECT
        status,
        CASE WHEN status <> 'ok' THEN
            concat_ws(
                ': ',
                CASE WHEN http_status >= 400 AND NOT contains(coalesce(error, ''), http_status::VARCHAR)
                    THEN 'HTTP ' || http_status END,
                regexp_replace(regexp_replace(error, '\w+://\S+', '…', 'g'), '\bline \d+', 'line …', 'g')
            )
        END AS cause,
        count(*) AS pages,
        min(url, $examples) AS urls
    FROM pages GROUP BY ALL
)
SELECT status, sum(pages) OVER (PARTITION BY status)::BIGINT AS total, left(cause, $characters), pages, urls
FROM causes
QUALIFY row_number() OVER (PARTITION BY status ORDER BY pages DESC, cause) <= $causes
ORDER BY status <> 'ok', total DESC, status, pages DESC, cause
