-- See `compaction.MERGE_PAGES`.
SET max_vacuum_tasks = 0;
-- By default only columns of far longer strings may get zstd, and the fields of a struct cannot ask for it.
SET zstd_min_string_length = 200;
-- Every connection ends in a checkpoint. With this, a large commit goes straight to it, and not to the log first.
SET checkpoint_threshold = '100KB';
