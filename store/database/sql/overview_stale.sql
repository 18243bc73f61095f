-- Each reason why the latest refresh could not confirm a document, as `overview_statuses` gives causes.
WITH causes AS (
    SELECT
        split_part(stale, ': ', 1) AS kind,
        regexp_replace(regexp_extract(stale, ': (.*)', 1), '\w+://\S+', '…', 'g') AS cause,
        count(*) AS pages,
        min(url, $examples) AS urls
    FROM documents WHERE stale IS NOT NULL GROUP BY ALL
)
SELECT kind, sum(pages) OVER (PARTITION BY kind)::BIGINT AS total, left(cause, $characters), pages, urls
FROM causes
QUALIFY row_number() OVER (PARTITION BY kind ORDER BY pages DESC, cause) <= $causes
ORDER BY total DESC, kind, pages DESC, cause
