"""The DuckDB file: connections, the spool, writes and queries."""
