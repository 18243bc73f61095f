-- The worst first, so that a bound cuts only the sites that are in order.
FROM site_totals ORDER BY failed + incomplete DESC, confidence, pages DESC, site LIMIT $sites
