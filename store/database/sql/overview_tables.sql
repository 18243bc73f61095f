-- The documents' text is the costly column: it is read here, once.
CREATE TEMP TABLE measured AS SELECT page_id, site, length(text) AS characters, confidence FROM documents;

CREATE TEMP TABLE site_totals AS
WITH
    visited AS (
        SELECT site, count(*) AS pages, count(*) FILTER (status NOT IN ('ok', 'joined')) AS failed,
            median(elapsed_ms) AS elapsed_ms
        FROM pages WHERE site IS NOT NULL GROUP BY site
    ),
    written AS (SELECT site, median(characters) AS characters, avg(confidence) AS confidence FROM measured GROUP BY site),
    learned AS (SELECT site, count(*) AS impurities FROM impurities GROUP BY site)
SELECT site, visited.pages, failed, characters, confidence, elapsed_ms, coalesce(learned.impurities, 0) AS impurities
FROM visited LEFT JOIN written USING (site) LEFT JOIN learned USING (site);
