"""Sources in, snapshots out: the browser, network policy, pacing, URL lists and archives."""
