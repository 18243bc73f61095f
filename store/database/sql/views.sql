-- These read only the exported tables, so that they serve a Parquet folder too.

CREATE OR REPLACE VIEW block_stats AS
SELECT
    pages.site,
    blocks.role,
    blocks.kept,
    count(*) AS blocks,
    count(DISTINCT blocks.page_id) AS pages,
    sum(blocks.text_length)::BIGINT AS text_length,
    avg(blocks.text_density) AS avg_text_density,
    avg(blocks.punct_density) AS avg_punct_density,
    avg(blocks.link_density) AS avg_link_density,
    avg(blocks.com_density) AS avg_com_density,
    avg(blocks.font_size) AS avg_font_size,
    avg(blocks.score) AS avg_score
FROM blocks JOIN pages USING (page_id)
GROUP BY ALL;

COMMENT ON VIEW block_stats IS 'Blocks summed up by site, role and verdict';
COMMENT ON COLUMN block_stats.site IS 'The site of their pages';
COMMENT ON COLUMN block_stats.role IS 'Their role';
COMMENT ON COLUMN block_stats.kept IS 'Whether they were kept';
COMMENT ON COLUMN block_stats.blocks IS 'How many blocks there are';
COMMENT ON COLUMN block_stats.pages IS 'The pages that have one';
COMMENT ON COLUMN block_stats.text_length IS 'Their total text_length';
COMMENT ON COLUMN block_stats.avg_text_density IS 'Their mean text_density';
COMMENT ON COLUMN block_stats.avg_punct_density IS 'Their mean punct_density';
COMMENT ON COLUMN block_stats.avg_link_density IS 'Their mean link_density';
COMMENT ON COLUMN block_stats.avg_com_density IS 'Their mean com_density';
COMMENT ON COLUMN block_stats.avg_font_size IS 'Their mean font_size';
COMMENT ON COLUMN block_stats.avg_score IS 'Their mean score';

CREATE OR REPLACE VIEW site_stats AS
WITH
    visited AS (
        SELECT
            site, count(*) AS pages, count(*) FILTER (status NOT IN ('ok', 'joined', 'redirected')) AS failed,
            avg(elapsed_ms) AS avg_elapsed_ms
        FROM pages GROUP BY site
    ),
    written AS (
        SELECT
            site, count(*) AS documents, count(incomplete) AS incomplete,
            avg(length(text)) AS avg_characters, avg(confidence) AS avg_confidence
        FROM documents GROUP BY site
    ),
    learned AS (SELECT site, count(*) AS impurities FROM impurities GROUP BY site),
    removed AS (
        SELECT site, count(*) AS nodes_removed FROM nodes
        WHERE impurity IS NOT NULL OR reason LIKE '%of impurities' GROUP BY site
    )
SELECT
    site,
    visited.pages,
    coalesce(written.documents, 0) AS documents,
    visited.failed,
    coalesce(learned.impurities, 0) AS impurities,
    coalesce(removed.nodes_removed, 0) AS nodes_removed,
    written.avg_characters,
    written.avg_confidence,
    visited.avg_elapsed_ms,
    coalesce(written.incomplete, 0) AS incomplete
FROM visited LEFT JOIN written USING (site) LEFT JOIN learned USING (site) LEFT JOIN removed USING (site);

COMMENT ON VIEW site_stats IS 'One row for each site';
COMMENT ON COLUMN site_stats.site IS 'The site; NULL for lines that are no URL';
COMMENT ON COLUMN site_stats.pages IS 'Its pages, whatever their status';
COMMENT ON COLUMN site_stats.documents IS 'Its pages that have a document';
COMMENT ON COLUMN site_stats.failed IS 'Its pages with any other status than ok, joined or redirected';
COMMENT ON COLUMN site_stats.impurities IS 'The impurities that were learned';
COMMENT ON COLUMN site_stats.nodes_removed IS 'The nodes that were removed as impurities';
COMMENT ON COLUMN site_stats.avg_characters IS 'The mean length of its documents'' text';
COMMENT ON COLUMN site_stats.avg_confidence IS 'The mean confidence of its documents';
COMMENT ON COLUMN site_stats.avg_elapsed_ms IS 'The mean time that the browser took over a page';
COMMENT ON COLUMN site_stats.incomplete IS 'Its documents that may lack some text';

CREATE OR REPLACE VIEW node_stats AS
SELECT
    site,
    path,
    hash,
    min(kind) AS kind,
    min(coalesce(nullif(image, ''), text)) AS text,
    count(DISTINCT page_id) AS pages,
    count(DISTINCT page_id) FILTER (selected) AS selected,
    count(DISTINCT page_id) FILTER (kept) AS kept
FROM nodes
GROUP BY site, path, hash;

COMMENT ON VIEW node_stats IS 'Each text or image at each path of a site, in its content or outside it';
COMMENT ON COLUMN node_stats.site IS 'The site';
COMMENT ON COLUMN node_stats.path IS 'As in nodes';
COMMENT ON COLUMN node_stats.hash IS 'As in nodes';
COMMENT ON COLUMN node_stats.kind IS 'As in nodes';
COMMENT ON COLUMN node_stats.text IS 'Its text, or an image''s URL';
COMMENT ON COLUMN node_stats.pages IS 'The pages that have it there, copies included';
COMMENT ON COLUMN node_stats.selected IS 'Those on which it was chosen as content';
COMMENT ON COLUMN node_stats.kept IS 'Those on which it is in the document';
