-- The documents' text is the costly column: it is read here, once.
CREATE TEMP TABLE measured AS
SELECT page_id, site, length(text) AS characters, confidence, incomplete, stale, skip_reason, duplicate_of FROM documents;

CREATE TEMP MACRO is_failure(status) AS status NOT IN ('ok', 'joined', 'redirected');

CREATE TEMP TABLE site_totals AS
WITH
    visited AS (
        SELECT site, count(*) AS pages, count(*) FILTER (is_failure(status)) AS failed, median(elapsed_ms) AS elapsed_ms
        FROM pages WHERE site IS NOT NULL GROUP BY site
    ),
    written AS (
        SELECT site, count(incomplete) AS incomplete, median(characters) AS characters, avg(confidence) AS confidence
        FROM measured GROUP BY site
    ),
    learned AS (SELECT site, count(*) AS impurities FROM impurities GROUP BY site)
SELECT
    site, visited.pages, failed, coalesce(written.incomplete, 0) AS incomplete, characters, confidence, elapsed_ms,
    coalesce(learned.impurities, 0) AS impurities
FROM visited LEFT JOIN written USING (site) LEFT JOIN learned USING (site);
