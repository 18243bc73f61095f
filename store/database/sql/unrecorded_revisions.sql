-- The pages whose `digests` are not what `revisions` says, each with whether it has a row there.
SELECT page_id, digests.digest, revisions.page_id IS NOT NULL AS is_known
FROM digests FULL JOIN revisions USING (page_id)
WHERE digests.digest IS DISTINCT FROM revisions.digest
