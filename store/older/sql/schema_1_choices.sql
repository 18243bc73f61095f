-- The row that `meta` lacks. Schema 1 recorded a run's choices at its end, so those of an interrupted run are only in
-- the rows that it wrote, and in the mode of the last site pass.
SELECT 'choices' AS key, CASE
    WHEN basis IS NULL THEN coalesce(last_run, '{}')
    ELSE json_object(
        'method', basis -> 1, 'keep', basis -> 2, 'drop', basis -> 3,
        'impurity', coalesce(split_part(learner, ' ', -1), 'guarded')
    )::VARCHAR
END AS value
FROM (
    SELECT
        (SELECT arg_max(choices, rowid) FROM store.main.ledger)::JSON AS basis,
        (SELECT arg_max(choices, finished_at) FROM store.main.runs) AS last_run,
        (SELECT value FROM store.main.meta WHERE key = 'learner') AS learner
)
