-- What each of the latest runs that found any change recorded.
SELECT
    run,
    strftime(make_timestamp(epoch_us(max(seen_at))), '%Y-%m-%d %H:%M'),
    count(*) FILTER (change = 'added'),
    count(*) FILTER (change = 'changed'),
    count(*) FILTER (change = 'gone')
FROM changes GROUP BY run ORDER BY run DESC LIMIT $runs
