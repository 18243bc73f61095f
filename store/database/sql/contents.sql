-- Whatever someone has put into the attached file.
SELECT table_name FROM duckdb_tables() WHERE database_name = 'store'
UNION ALL SELECT view_name FROM duckdb_views() WHERE database_name = 'store' AND NOT internal
UNION ALL SELECT function_name FROM duckdb_functions() WHERE database_name = 'store';
