-- How the file's blocks are used. A table's estimated size includes its deleted rows.
WITH counted(table_name, live) AS (
    VALUES
        ('captures', (SELECT count(*) FROM captures)),
        ('documents', (SELECT count(*) FROM documents)),
        ('nodes', (SELECT count(*) FROM nodes))
)
SELECT
    block_size, used_blocks, free_blocks,
    (
        SELECT avg((live + 1) / (estimated_size + 1)) FROM duckdb_tables() JOIN counted USING (table_name)
        WHERE database_name = 'store' AND schema_name = if(table_name = 'captures', 'blocksift_internal', 'main')
    ),
    (SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('store.blocksift_internal.ledger')),
    (SELECT count(*) FROM ledger)
FROM pragma_database_size() WHERE database_name = 'store'
