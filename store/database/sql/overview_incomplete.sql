-- Each reason why documents may lack text, as `overview_statuses` gives causes. A document can have several.
WITH
    reasons AS (SELECT page_id, unnest(string_split(incomplete, '; ')) AS reason FROM measured),
    causes AS (
        SELECT
            split_part(reason, ': ', 1) AS kind,
            regexp_replace(regexp_extract(reason, ': (.*)', 1), '\w+://\S+', '…', 'g') AS cause,
            count(DISTINCT page_id) AS pages,
            min(url, $examples) AS urls
        FROM reasons JOIN pages USING (page_id) GROUP BY ALL
    )
SELECT kind, sum(pages) OVER (PARTITION BY kind)::BIGINT AS total, left(cause, $characters), pages, urls
FROM causes
QUALIFY row_number() OVER (PARTITION BY kind ORDER BY pages DESC, cause) <= $causes
ORDER BY total DESC, kind, pages DESC, cause
