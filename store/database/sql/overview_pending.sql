SELECT count(*) FROM pending_sites
