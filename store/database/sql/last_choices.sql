-- The choices of the page that was written last, and those of the last run that finished.
SELECT (SELECT arg_max(choices, rowid) FROM store.main.ledger), (SELECT arg_max(choices, finished_at) FROM runs)
