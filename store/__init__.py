"""The DuckDB schema, writes, views and exports."""
