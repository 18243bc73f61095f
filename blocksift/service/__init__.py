"""The HTTP service and the MCP server: one warm extractor for callers who are not trusted."""
