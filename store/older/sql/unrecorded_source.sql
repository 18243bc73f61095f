-- The source of a row of `pages`, which schema 1 did not record. An archived page was not fetched during a run.
CASE
    WHEN NOT starts_with(pages.url, 'http') THEN 'saved'
    WHEN pages.status = 'refused' THEN 'named'
    WHEN EXISTS (FROM runs WHERE pages.fetched_at BETWEEN started_at AND finished_at) THEN 'listed'
END
