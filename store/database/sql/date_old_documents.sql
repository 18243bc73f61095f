-- Schema 1 did not record when a document changed.
UPDATE documents SET changed_at = date::TIMESTAMPTZ WHERE hash IS NULL AND changed_at IS NULL
