"""What the user names, as targets: URL lists, sitemaps and feeds, archives and saved pages."""
