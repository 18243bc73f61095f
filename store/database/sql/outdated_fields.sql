-- Of the ledger's outdated `entries`, the documents in which only the fields are out of date.
SELECT page_id, documents.site
FROM entries JOIN documents USING (page_id)
WHERE settled AND NOT changed
ORDER BY serial
