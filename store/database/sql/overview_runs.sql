SELECT strftime(make_timestamp(epoch_us(started_at)), '%Y-%m-%d %H:%M'), epoch(finished_at) - epoch(started_at), fetched
FROM runs ORDER BY started_at DESC LIMIT $runs
