-- The pages whose document came, changed or went at or after $since. One that is `unrecorded` may have at any time.
SELECT page_id FROM revisions WHERE revised_at >= $since
UNION SELECT page_id FROM forgotten WHERE forgotten_at >= $since
UNION SELECT page_id FROM unrecorded WHERE is_known
UNION SELECT page_id FROM documents ANTI JOIN revisions USING (page_id)
WHERE greatest(coalesce(changed_at, 'infinity'), gone_at) >= $since
