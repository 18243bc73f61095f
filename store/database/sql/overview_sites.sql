FROM site_totals ORDER BY pages DESC, site LIMIT $sites
