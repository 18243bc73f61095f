-- `pages` says what the site last answered, although the page keeps its earlier capture.
UPDATE pages SET
    status = deletions.status, error = deletions.error,
    final_url = deletions.final_url, http_status = deletions.http_status
FROM deletions WHERE pages.page_id = deletions.page_id AND pages.status IN ('ok', 'joined', 'empty')
