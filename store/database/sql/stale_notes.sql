-- A row if a quarter of the notes in the file are deleted ones, which a table's estimated size includes.
FROM duckdb_tables()
WHERE database_name = 'store' AND schema_name = 'blocksift_internal' AND table_name = 'notes'
    AND 3 * estimated_size > 4 * (SELECT count(*) FROM notes)
