-- What each of the latest runs that found any change recorded.
CREATE TEMP TABLE latest_runs AS
SELECT
    run,
    strftime(make_timestamp(epoch_us(max(seen_at))), '%Y-%m-%d %H:%M') AS seen_utc,
    count(*) FILTER (change = 'added') AS added,
    count(*) FILTER (change = 'changed') AS changed,
    count(*) FILTER (change = 'gone') AS gone
FROM changes GROUP BY run ORDER BY run DESC LIMIT $runs
