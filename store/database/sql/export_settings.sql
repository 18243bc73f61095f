SET preserve_insertion_order = false;
-- From its statistics DuckDB would declare each column that happens to have no NULL as required, and the schemas of
-- two exports would differ.
SET disabled_optimizers = 'statistics_propagation';
