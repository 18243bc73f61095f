-- Each page's id, and the fields of a KnownPage.
SELECT
    page_id, pages.status, grouped_as, round, ledger.incomplete, pages.fetched_at, pages.url,
    -- Schema 1 did not record the source. An archived page was not fetched during a run.
    coalesce(source, CASE
        WHEN NOT starts_with(pages.url, 'http') THEN 'saved'
        WHEN pages.status = 'refused' THEN 'named'
        WHEN EXISTS (FROM runs WHERE pages.fetched_at BETWEEN started_at AND finished_at) THEN 'listed'
    END),
    source IS NOT NULL,
    ledger.validators, pages.scripts, pages.needs_scripts
FROM pages JOIN ledger USING (page_id) JOIN captures USING (page_id)
