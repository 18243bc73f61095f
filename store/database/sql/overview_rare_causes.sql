-- The causes of one kind beyond its commonest count as one.
UPDATE notes SET cause = 'rarer causes'
FROM (
    SELECT topic, kind, cause FROM notes WHERE topic <> 'changes' AND cause IS NOT NULL GROUP BY topic, kind, cause
    QUALIFY row_number() OVER (PARTITION BY topic, kind ORDER BY count(*) DESC, cause) > $causes
) AS rare
WHERE (notes.topic, notes.kind, notes.cause) = (rare.topic, rare.kind, rare.cause)
