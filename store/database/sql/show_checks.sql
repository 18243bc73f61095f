UPDATE documents SET stale = new_checks.stale, checked_at = new_checks.checked_at
FROM new_checks WHERE documents.page_id = new_checks.page_id
