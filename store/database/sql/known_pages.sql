-- Each page's id, and its KnownPage as JSON: few of them will be looked at, so none is made in Python.
SELECT page_id, to_json(known)::VARCHAR FROM (
    SELECT
        page_id, pages.status, grouped_as, round, ledger.incomplete, pages.url,
        strftime(make_timestamp(epoch_us(pages.fetched_at)), '%Y-%m-%dT%H:%M:%S.%fZ') AS fetched_at,
        coalesce(source, {unrecorded_source}) AS source,
        captures.source IS NOT NULL AS has_links,
        ledger.validators, checks.stale
    FROM pages JOIN ledger USING (page_id) JOIN captures USING (page_id) LEFT JOIN checks USING (page_id)
) AS known
ORDER BY page_id
