"""What may be fetched, and how fast: the address rule, the proxy, robots.txt, pacing and downloads."""
