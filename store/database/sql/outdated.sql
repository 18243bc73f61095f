-- The ledger's entries for the pages that must be decided again.
FROM ledger WHERE NOT settled OR analyser <> $analyser OR choices IS DISTINCT FROM $choices
