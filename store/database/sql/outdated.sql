-- The ledger's entries for the pages that must be decided again, each with whether its site must then be learned again.
SELECT
    ledger.* EXCLUDE (outline, profile),
    analyser <> $analyser OR choices IS DISTINCT FROM $choices OR ledger.rule IS DISTINCT FROM wanted.rule AS changed
FROM ledger JOIN pages USING (page_id)
LEFT JOIN (
    SELECT unnest($sites::VARCHAR[]) AS site, unnest($rules::VARCHAR[]) AS rule, unnest($fields::VARCHAR[]) AS fields
) AS wanted USING (site)
WHERE changed OR NOT settled OR site_fields IS DISTINCT FROM wanted.fields
