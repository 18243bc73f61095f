-- The pages of the ledger's `entries`. Removals refer to the cached analysis, so both are dropped if it is stale.
SELECT
    url, status, fetched_at, final_url, http_status, error, grouped_as, elapsed_ms, snapshots,
    captures.incomplete, opt_out, links, source, captures.validators, captures.scripts, round, changed,
    CASE analyser WHEN $analyser THEN analysis END,
    CASE analyser WHEN $analyser THEN removals END,
    part_of
FROM captures JOIN entries USING (page_id)
